import numpy as np
import pandas as pd
import pytest

from benchmarks.simulate_checks import stores, walks
from reportgen.workflows.init import write_config
from tests.support import linear_table, predict_to_frame, prepared_for, study_of


def found_in(frame, **config):
    structure = prepared_for(frame, **config).plan.structure
    return structure.time, structure.groups


def panel(series=12, years=8, **columns):
    frame = linear_table(rows=series * years)
    frame["year"] = np.tile(2000 + np.arange(years), series)
    return frame.assign(**{name: np.repeat(values, years) for name, values in columns.items()})


def test_a_numbered_key_is_a_label_that_groups_the_rows():
    frame = stores(np.random.default_rng(0))
    found, _ = study_of(frame, models=["linear"])
    result = found.result
    assert (result.structure.groups, result.structure.nested) == ("store_id", ["promotion"])
    assert "store_id" not in result.winner.coefficients
    assert result.main_table.robust == "cluster"
    assert result.headline.new_groups_mae > 1.15 * result.headline.mae
    new = predict_to_frame(found.predictor, frame[:2].assign(store_id=[100.0, 999]))
    assert new.caution.tolist() == ["", "unseen level: store_id"]


@pytest.mark.parametrize(
    "name", ["store_id", "StoreID", "store no.", "storeid", "매장번호", "firm"]
)
def test_keys_are_known_however_they_are_spelled_or_sorted(name):
    frame = stores(np.random.default_rng(0)).rename(columns={"store_id": name})
    assert found_in(frame.sample(frac=1, random_state=0)) == (None, name)


def test_a_key_with_no_telling_name_shows_in_its_rows():
    frame = stores(np.random.default_rng(0)).rename(columns={"store_id": "mare"})
    assert found_in(frame.drop(columns="promotion")) == (None, "mare")


@pytest.mark.parametrize("name", ["school", "dose", "city"])
def test_a_sorted_quantity_keeps_its_slope(name):
    frame = linear_table(rows=300).assign(**{name: np.repeat(np.arange(6, 21), 20)})
    frame["y"] += 2 * frame[name]
    prepared = prepared_for(frame)
    assert prepared.dataset.columns[name].kind == "number"
    assert prepared.plan.structure.groups is None


def test_rows_repeat_by_a_key_that_is_no_feature():
    frame = stores(np.random.default_rng(0))
    assert found_in(frame, exclude=["store_id"]) == (None, "store_id")
    assert found_in(frame, features=["price"]) == (None, "store_id")


def test_the_config_overrules_what_is_found():
    frame = panel(firm=np.arange(12), kind=list("abcdef") * 2)
    assert found_in(frame) == ("year", "firm")
    assert found_in(frame, groups="none") == (None, None)
    assert found_in(frame, split={"method": "random"}) == (None, "firm")
    assert found_in(frame, groups="KIND") == ("year", "kind")
    kept = prepared_for(frame, columns={"firm": {"kind": "number"}})
    assert kept.dataset.columns["firm"].kind == "number"


def test_a_year_that_indexes_the_rows_is_time():
    frame = walks(np.random.default_rng(0)).sample(frac=1, random_state=0)
    split = prepared_for(frame).plan.partition
    assert (split.summary.method, split.summary.test_from) == ("time", 2008)


@pytest.mark.parametrize(
    ("name", "periods"),
    [("month", range(1, 13)), ("Quarter", ["Q1", "Q2", "Q3", "Q4"]), ("월", ["1월", "2월", "3월"])],
)
def test_a_year_with_its_period_is_time(name, periods):
    periods = list(periods) if name != "월" else [f"{month}월" for month in range(1, 13)]
    frame = linear_table(rows=6 * len(periods))
    frame["year"], frame[name] = np.repeat(np.arange(2015, 2021), len(periods)), periods * 6
    prepared = prepared_for(frame[::-1])
    assert prepared.plan.structure.time_parts == [name]
    assert (np.diff(prepared.plan.partition.times) < 0).all()


@pytest.mark.parametrize("name", ["year_built", "year"])
def test_a_houses_year_is_not_time(name):
    random = np.random.default_rng(0)
    frame = linear_table(rows=300).assign(**{name: random.integers(1950, 2020, 300)})
    assert found_in(frame.assign(area=random.choice(list("abcd"), 300))) == (None, None)


def test_a_date_of_birth_is_not_time():
    born = pd.Timestamp("1960-01-01") + pd.to_timedelta(np.arange(200) * 53, "D")
    assert found_in(linear_table().assign(birth_date=born)) == (None, None)


def test_init_says_what_it_found(tmp_path):
    panel(firm=np.arange(12)).to_csv(tmp_path / "t.csv", index=False)
    text = write_config(
        {"path": str(tmp_path / "t.csv")}, "y", "en", tmp_path / "t.yaml"
    ).read_text()
    assert "follow time by year" in text
    assert "repeat by firm, in 12 groups" in text


def test_a_count_is_no_key_whatever_its_name():
    stays = np.random.default_rng(0).geometric(0.6, 2000) - 1
    assert (
        prepared_for(linear_table(rows=2000).assign(hospital=stays))
        .dataset.columns["hospital"]
        .kind
        == "number"
    )


def test_numbered_arms_of_whole_groups_are_labels():
    frame = panel(subject=np.arange(12), diet=[1, 2, 3, 4] * 3)
    assert prepared_for(frame).dataset.columns["diet"].levels == ("1", "2", "3", "4")


@pytest.mark.parametrize(
    ("terms", "kind"),
    [
        ("price | store_id", "category"),
        ("price + C(store_id, ref=103)", "category"),
        ("price + store_id", "number"),
        ("price + C(store_id > 110)", "number"),
    ],
)
def test_a_key_stays_a_number_only_where_a_formula_computes_with_it(terms, kind):
    models = [{"type": "linear", "formula": f"y ~ {terms}"}, "ridge"]
    found, _ = study_of(stores(np.random.default_rng(0)), models=models)
    assert found.result.data.column("store_id").kind == kind
    assert ("store_id" in found.result.model("ridge").coefficients) == (kind == "number")


@pytest.mark.parametrize(
    ("name", "step", "kind"),
    [
        ("zip", 1, "category"),
        ("home_postcode", 1, "category"),
        ("occ10", 130, "category"),
        ("industry", 1, "number"),
        ("income_zip", 130, "number"),
    ],
)
def test_codes_are_labels_even_where_neighbours_are_alike(name, step, kind):
    frame = linear_table(rows=300).assign(**{name: 20 + step * (np.arange(300) % 30)})
    frame["y"] += frame[name] / step
    assert prepared_for(frame).dataset.columns[name].kind == kind
