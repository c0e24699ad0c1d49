"""`predict --explain`, against Shapley values from every order of the columns."""

import itertools
import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import reportgen
from reportgen.cli import main
from reportgen.core.errors import ConfigError
from reportgen.models import boosting_fit
from reportgen.models.blend import BlendFit
from reportgen.models.fit import Fit
from reportgen.models.middle_row import middle_value
from reportgen.models.mixes import Mixes
from reportgen.models.shapley import shapley_values
from tests.nightly import test_old_models as format_1
from tests.nightly import test_stored_fits as format_2
from tests.people import purchases
from tests.support import linear_table, predict_to_frame, study_of, write_job

HTML = {"formats": ["html"]}
CASES = {
    **{name: {"models": [model]} for name, model in format_2.MODELS.items()},
    "logged": {"models": [{"type": "linear", "formula": "log(y) ~ size * age | kind"}]},
    "polynomial": {"models": [{"type": "polynomial", "params": {"degree": 3}}]},
    "forest": {"models": [{"type": "random_forest", "params": {"n_estimators": 5}}]},
    "quantile": {"models": [{"type": "quantile", "params": {"quantile": 0.9}}]},
    "curve": {"models": [{"type": "curve", "formula": "a + b * size * exp(c * age / 50)"}]},
    "exposure": {"models": ["poisson"], "exposure": "size"},
    "clipped": {"models": ["linear"], "target_kind": "share"},
}


def model_of(frame, **config):
    return study_of(frame, **config)[0].predictor


def effects_by_column(found):
    effects = pd.DataFrame(index=found.index)
    for reason in found.filter(regex=r"^reason_\d+$"):
        names = found[reason].fillna("").str.split(" = ").str[0]
        for name in set(names) - {""}:
            effects.loc[names == name, name] = found[f"{reason}_effect"]
    return effects.fillna(0)


def assert_adds_up(found):
    total = found.typical_prediction + found.filter(regex="_effect$").sum(axis=1, skipna=False)
    np.testing.assert_allclose(total, found.prediction, rtol=1e-11, atol=1e-13)


def by_every_order(model, rows):
    middle = {each.reading.name: middle_value(each) for each in model.inputs}
    orders, effects = list(itertools.permutations(middle)), dict.fromkeys(middle, 0)

    def predicted(own):
        others = {name: value for name, value in middle.items() if name not in own}
        return predict_to_frame(model, rows.assign(**others)).prediction

    for order in orders:
        for at, name in enumerate(order):
            effects[name] += (predicted(order[: at + 1]) - predicted(order[:at])) / len(orders)
    return pd.DataFrame(effects)


@pytest.mark.parametrize("name", CASES)
def test_every_kind_of_fit_gets_its_shapley_values_alone_or_in_a_batch(name):
    frame, rows = format_2.table(name), format_2.NEW_ROWS
    if name in ("exposure", "clipped"):
        frame["y"] = (frame.y * frame["size"]).round() if name == "exposure" else frame.y / 80
    model = model_of(frame, **CASES[name])
    found = predict_to_frame(model, rows, reasons=3)
    assert_adds_up(found)
    expected = by_every_order(model, rows).loc[found.prediction.notna()]
    assert len(expected) > 7
    effects = effects_by_column(found).reindex_like(expected).fillna(0)
    np.testing.assert_allclose(effects, expected, atol=1e-8)
    plain = predict_to_frame(model, rows)
    pd.testing.assert_frame_equal(found[plain.columns], plain)
    alone = predict_to_frame(model, rows.iloc[[2]], reasons=3)
    pd.testing.assert_frame_equal(alone, found.iloc[[2]], rtol=1e-9)


def test_a_wide_linear_model_gives_slope_times_distance_from_the_median():
    frame = linear_table(weights=np.linspace(-3, 3, 30))
    x = frame.drop(columns="y")
    slopes = np.linalg.lstsq(x.assign(one=1), frame.y)[0][:-1]
    expected = ((x - x.median()) * slopes).to_numpy()
    found = predict_to_frame(model_of(frame, models=["linear"]), x, reasons=2)
    assert_adds_up(found)
    first = np.abs(expected).argmax(axis=1)
    np.testing.assert_allclose(found.reason_1_effect, expected[np.arange(len(x)), first])
    top = x.iloc[:, first[0]]
    assert found.reason_1[0] == f"{top.name} = {top[0]:.7g} (typical: {top.median():.7g})"


def wide_table(seed):
    frame, random = linear_table(seed, 300, weights=range(1, 7)), np.random.default_rng(seed)
    frame["kind"] = random.choice(list("abcdef" if seed else "abcde"), 300)
    frame["day"] = pd.date_range("2024-01-01", periods=300)
    frame["y"] += 9 * frame.kind.isin(["b", "d"]) * frame.x0 + 5 * (frame.day.dt.day_of_week == 2)
    frame.loc[::7, "x4"], frame.loc[::5, "x3"] = np.nan, 0
    frame.loc[: 20 * seed - 1, "x5"] = np.nan  # new rows have a gap and a level that are unknown
    return frame


@pytest.mark.parametrize("is_blend", [False, True])
def test_walking_the_trees_gives_what_lightgbm_predicts_for_each_mix(is_blend, monkeypatch):
    frame, rows = wide_table(0), wide_table(1)[:60]
    if is_blend:
        frame["y"] = (frame.y > 20).astype(int)
    model = model_of(frame, models=[{"type": "lightgbm", "params": {"n_estimators": 30}}])
    if is_blend:
        members = [model.fit, model_of(frame, models=["logistic"]).fit]
        mean = model.fit.response.plain
        blend = BlendFit(response=mean, members=members, weights=np.array([0.7, 0.3]))
        model = replace(model, fit=blend)
    monkeypatch.setattr(boosting_fit, "WORTH_A_WALK", 0)
    monkeypatch.setattr(boosting_fit.MatrixFit, "along", only_for_linear_fits)
    found = predict_to_frame(model, rows, reasons=8)
    monkeypatch.setattr(Mixes, "_walk", lambda *_: None)
    pd.testing.assert_frame_equal(found, predict_to_frame(model, rows, reasons=8), atol=1e-10)
    assert found.reason_3_effect.any()


def only_for_linear_fits(fit, *arguments):
    assert not isinstance(fit, boosting_fit.BoostingFit)
    return Fit.along(fit, *arguments)


def test_sampled_orders_are_exact_for_pairs_and_near_beyond():
    def worth(coalition):
        has = [coalition >> at & 1 for at in range(12)]
        pairs = 2 * has[0] + 6 * has[1] * has[7] - 4 * has[7] * has[11]
        return np.array([pairs, np.exp(sum(has[:6]) / 4)])

    exact, sampled = shapley_values(worth, 12, 2**12), shapley_values(worth, 12, 64)
    np.testing.assert_allclose(sampled[:, 0], [2, 3, 0, 0, 0, 0, 0, 1, 0, 0, 0, -2], atol=1e-12)
    np.testing.assert_allclose(sampled[:, 1], exact[:, 1], rtol=0.1, atol=1e-12)


def test_the_typical_row_is_neither_the_commonest_level_nor_the_latest_peak():
    days = pd.date_range("2022-01-01", "2024-12-31", freq="3D")
    frame = linear_table(rows=len(days), weights=(1,)).assign(day=days.strftime("%F"))
    frame["shop"] = np.random.default_rng(1).choice(list("aabcde"), len(days))
    frame["y"] += frame.shop.map({"a": 50, "b": 0, "c": 10, "d": 20, "e": 30})
    frame["y"] += 20 * np.cos(2 * np.pi * days.day_of_year / 365)
    found = predict_to_frame(model_of(frame, models=["linear"]), frame, reasons=3)
    assert 0.3 < (found.prediction > found.typical_prediction).mean() < 0.7
    assert found.reason_1.str.fullmatch(r"day = 20\S{8} \(typical: 20\S{8}\)").any()


def test_a_row_that_cannot_be_mixed_says_so_and_still_adds_up():
    frame = linear_table(weights=(0, 0), noise=0.1).assign(x1=lambda d: d.x0 + 1 + d.x1.abs())
    frame["y"] += np.log(frame.x1 - frame.x0)
    model = model_of(frame, models=[{"type": "linear", "formula": "y ~ log(x1 - x0)"}])
    found = predict_to_frame(model, pd.DataFrame({"x0": [0, 5], "x1": [3, 7]}), reasons=3)
    assert_adds_up(found)
    assert [bool(each) for each in found.reason_1] == [True, False]
    assert "no reasons" in found.caution[1]


def test_the_average_has_no_reasons_and_no_rows_need_none():
    frame = linear_table(weights=(0,))
    found = predict_to_frame(model := model_of(frame, models=["linear"]), frame, reasons=1)
    assert (model.name, set(found.reason_1)) == ("baseline", {""})
    assert_adds_up(found)
    assert list(predict_to_frame(model, frame.head(0), reasons=1)) == list(found)


def test_a_private_column_is_named_without_any_value():
    frame = purchases(300, 20)
    model = model_of(frame, models=["linear"])
    found = predict_to_frame(model, frame, reasons=3)
    assert_adds_up(found)
    assert {text for text in found.filter(regex=r"_\d$").stack() if "buyer" in text} == {"buyer"}
    assert next(each for each in model.save().inputs if each.reading.private).middle is None


def test_segments_and_derived_columns_in_a_file_and_in_python(tmp_path):
    frame = linear_table().rename(columns={"x0": "=x0"}).assign(part=["a", "b"] * 100)
    frame["y"] += 50 * (frame.part == "b")
    config = {"by": "part", "derive": {"twice": "2 * x1"}, "exclude": ["x1"], "output": HTML}
    job = write_job(tmp_path, frame, models=["linear"], **config)
    report, rows = reportgen.run(job), frame.head(20).assign(part=["a", "b"] * 9 + ["c", "a"])
    rows.to_csv(tmp_path / "new.csv", index=False)
    words = ["predict", job, tmp_path / "new.csv", "-o", tmp_path / "out.csv", "--reasons", 2]
    format_1.invoke(*words)
    written, found = pd.read_csv(tmp_path / "out.csv"), report.predict(rows, explain=2)
    assert_adds_up(written)
    np.testing.assert_allclose(written.reason_2_effect, found.reason_2_effect)
    assert written.typical_prediction.round(-1).tolist()[16:18] == [20, 70]
    assert np.isnan(written.typical_prediction[18])
    assert set(effects_by_column(written)) == {"'=x0", "twice", "x2"}
    refused = CliRunner().invoke(main, [*map(str, words), "--inverse"])
    assert refused.exit_code
    assert "no reasons to tell apart" in refused.output
    with pytest.raises(ConfigError, match="from 1 to 100"):
        report.predict(rows, explain=-1)


@pytest.mark.parametrize("name", [*format_1.NAMES, *(f"2/{name}" for name in format_2.MODELS)])
def test_models_of_older_releases_are_explained(tmp_path, name):
    if name.startswith("2/"):
        stored, job = format_2.STORED / name[2:], format_2.job_for(tmp_path, name[2:])
        shutil.copytree(stored, tmp_path / "reports" / name[2:] / "runs" / format_2.RUN_ID)
        assert "middle" not in json.loads((stored / "model.json").read_text())["inputs"][0]
    elif format_1.can_load(name):
        stored, job = format_1.STORED / name, format_1.restore(tmp_path, name)
    else:
        pytest.skip("stored by another release of scikit-learn")
    expected = pd.read_csv(stored / "predicted.csv")
    expected.drop(columns=format_1.ADDED).to_csv(tmp_path / "new.csv", index=False)
    format_1.invoke("predict", job, tmp_path / "new.csv", "-o", tmp_path / "out.csv", "--explain")
    found = pd.read_csv(tmp_path / "out.csv")
    pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=1e-10)
    assert_adds_up(found)
    assert found.reason_1.notna().mean() > 0.7
