"""Structure that a table has but does not declare."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from reportgen.checks.conclusions import conclude
from reportgen.render.figures.over_time import _course_over_time
from reportgen.render.figures.subject import page_one_figures
from reportgen.render.wording.basis import basis
from reportgen.render.wording.claims import effect_sentence
from reportgen.render.wording.focus import answer
from tests.analysis.test_possible_rows import driver
from tests.render.test_page_one_told import page_of
from tests.support import alarms, finding, linear_table, result_of


@pytest.mark.parametrize("keys", [{}, {"focus": "soil"}])
def test_a_category_of_combinations_hides_neither_factor(keys):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"soil": random.choice(["clay", "sand"], 120), "sky": random.choice(["dry", "wet"], 120)}
    )
    frame["setting"] = frame.soil + "/" + frame.sky
    frame["y"] = 2.0 * (frame.soil == "sand") + 5 * (frame.sky == "wet") + random.normal(size=120)
    result, direct = result_of(frame, models=["linear"], **keys), smf.ols("y ~ soil + sky", frame)
    told = [abs(driver(result, name).effect) for name in ("soil", "sky")]
    assert told == pytest.approx(direct.fit().params.iloc[1:].tolist())
    assert driver(result, "soil").moves_with == ["setting"]


def test_a_trend_that_comes_late_is_not_called_no_link():
    random, months = np.random.default_rng(0), np.arange(200)
    frame = pd.DataFrame({"day": pd.date_range("2000-01", periods=200, freq="MS")})
    frame["x"] = random.normal(size=200)
    frame["y"] = frame.x + 0.2 * np.maximum(months - 160, 0) + random.normal(size=200)
    day = driver(result_of(frame, models=["linear"]), "day")
    line = smf.ols("y ~ x + months", frame.assign(months=months)).fit()
    gain = line.rsquared - smf.ols("y ~ x", frame).fit().rsquared
    assert day.importance == pytest.approx(gain, abs=0.03)
    assert day.doubt != "chance"


def test_a_wandering_series_is_titled_by_its_course():
    walk = np.random.default_rng(29).normal(0.1, 1, 120).cumsum()
    page = page_of(pd.DataFrame({"year": np.arange(1900, 2020), "y": walk}), "y ~ year")
    assert not page.conclusions.stated_drivers
    assert page.conclusions.lead != "fault"
    assert "No clear link" not in page_one_figures(page)[0].title


def test_a_series_that_is_back_at_its_peak_has_not_peaked():
    course = np.interp(np.arange(120), [0, 60, 80, 100, 109, 110], [0, 10, 10, 4, 4, 10])
    assert _course_over_time(course.tolist())[0] == "rises"


def test_a_ratio_kept_in_single_precision_is_a_leak():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"pay": random.integers(9000, 40000, 200)})
    frame["hours"] = random.integers(900, 2500, 200)
    frame.insert(0, "per_hour", 5000 / frame.hours)
    frame["y"] = (frame.pay / frame.hours).round(2).astype(np.float32).astype(float)
    for at in range(12):
        frame[f"guess{at}"] = frame.y + random.normal(size=200)
    leak = finding(result_of(frame, models=["linear"]), "leak")
    assert leak.values["expression"] == "pay ÷ hours"


@pytest.mark.parametrize(("noise", "leaks"), [(0, True), (0.01, False)])
def test_an_amount_at_each_currencys_rate_is_a_leak(noise, leaks):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"local": random.uniform(10, 900, 200).round(2)})
    frame["currency"] = random.choice(["EUR", "GBP", "CAD"], 200)
    rates = frame.currency.map({"EUR": 1.0831, "GBP": 1.2719, "CAD": 0.7342})
    frame["y"] = (frame.local * rates * random.normal(1, noise, 200)).round(2)
    assert ("leak" in alarms(result_of(frame, models=["linear"]))) == leaks


def panel_without_its_key():
    random, person = np.random.default_rng(0), np.repeat(np.arange(100), 5)
    frame = pd.DataFrame({"height": random.normal(size=100)[person], "x": random.normal(size=500)})
    errors = 1.5 * random.normal(size=100)[person] + random.normal(size=500)
    return frame.assign(y=frame.height + frame.x + errors), person


def test_a_panel_without_its_key_gets_clustered_errors():
    frame, person = panel_without_its_key()
    direct = smf.ols("y ~ height + x", frame).fit(cov_type="cluster", cov_kwds={"groups": person})
    told = driver(result_of(frame, models=["linear"]), "height")
    assert (told.high - told.low) / 2 == pytest.approx(2 * direct.bse["height"], rel=0.03)


def test_a_table_sorted_by_its_target_has_no_hidden_groups():
    frame = linear_table(noise=4).assign(flag=lambda table: (table.x0 > 1).astype(int))
    result = result_of(frame.sort_values("y", ignore_index=True), models=["linear"])
    assert result.main_table.robust == "HC3"


def test_a_difference_that_fades_is_told_with_what_takes_it_up():
    frame = linear_table(weights=(0, 1)).assign(arm=np.resize(["drug", "placebo"], 200))
    frame["symptom"] = frame.x0 + 2 * (frame.arm == "drug")
    frame["y"] += 2 * frame.symptom
    page = page_of(frame.drop(columns="x0"), "y ~ arm + x1 + symptom", focus="arm")
    assert "clearly linked with y, but most of that goes with symptom," in answer(
        page, page.result.focus
    )


def test_columns_that_restate_each_other_are_not_blamed_for_a_difference():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"sex": np.resize(["f", "m"], 400), "born": random.normal(size=400)})
    frame["born"] += 0.3 * (frame.sex == "f")
    frame["age"] = -frame.born + random.normal(0, 0.01, 400)
    frame["grade"] = random.normal(size=400) + (frame.sex == "m")
    frame["y"] = 2 * frame.grade + 30 * (frame.age + frame.born) + random.normal(size=400)
    result = page_of(frame, "y ~ sex + born + age + grade", focus="sex").result
    raw, left = (smf.ols(f"y ~ sex{more}", frame).fit().params.iloc[1] for more in ("", " + grade"))
    assert left < raw / 2
    assert result.focus.taken_up_by == ["grade"]


def test_a_mark_that_misses_one_of_another_set_is_not_its_rival():
    random = np.random.default_rng(0)
    branch = random.integers(4, size=800)
    frame = pd.DataFrame({f"branch{at}": (branch == at).astype(int) for at in range(3)})
    frame["chair"] = ((random.random(800) < 0.08) & (branch > 0)).astype(int)
    frame["y"] = 3 * frame.chair + 2 * frame.branch0 + random.normal(size=800)
    result = result_of(frame, models=["linear"])
    assert driver(result, "chair").rivals == []
    assert driver(result, "branch0").rivals == ["branch1", "branch2"]


def test_a_common_mark_stays_a_rival_though_it_misses_another_too():
    random = np.random.default_rng(0)
    schooling = random.integers(3, size=1500)
    frame = pd.DataFrame({"school": 1 * (schooling == 1), "college": 1 * (schooling == 2)})
    frame["manual"] = 1 * ((schooling < 2) & (random.random(1500) < 0.7))
    frame["y"] = 2 * frame.school + 8 * frame.college - frame.manual + random.normal(size=1500)
    assert driver(result_of(frame, models=["linear"]), "school").rivals == ["college"]


@pytest.mark.parametrize(("rows", "shape"), [(3, "matters"), (6, "extremes")])
def test_the_average_of_a_few_rows_is_not_told_by_its_key(rows, shape):
    random, shop = np.random.default_rng(0), np.repeat(np.arange(120), rows)
    frame = pd.DataFrame(
        {"shop": [f"S{each}" for each in shop], "x": random.normal(size=len(shop))}
    )
    frame["y"] = 3 * random.normal(size=120)[shop] + frame.x + random.normal(size=len(shop))
    assert driver(result_of(frame, models=["linear"]), "shop").shape == shape


def test_levels_that_tie_for_an_extreme_are_counted():
    random, shop = np.random.default_rng(0), np.repeat(np.arange(120), 6)
    busy = (shop % 3 > 0) * (random.uniform(5, 9, 120)[shop] + random.normal(size=720))
    frame = pd.DataFrame({"shop": [f"s{each}" for each in shop], "y": busy})
    page = page_of(frame.assign(x=random.normal(size=720)), "y ~ shop + x")
    assert "or 39 others (0)" in effect_sentence(page, driver(page.result, "shop"))


def test_closely_needs_a_small_typical_miss_too():
    result = result_of(linear_table(noise=0.5), models=["linear"])
    assert conclude(result).strength == "closely"
    wide = result.headline.model_copy(update={"mae": 0.75 * result.headline.rule_mae})
    assert conclude(result.model_copy(update={"headline": wide})).strength == "partly"


def test_an_input_that_settles_many_outcomes_is_told_and_inflates_no_curve():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"treated": np.resize(["no", "yes"], 3000), "x": random.normal(size=3000)})
    chance = np.where(frame.treated == "no", 1, 1 / (1 + np.exp(2 - frame.x)))
    frame["y"] = 1 * (random.random(3000) < chance)
    page = page_of(frame, "y ~ treated + x", kind="logistic")
    treated = frame[frame.treated == "yes"]
    told = driver(page.result, "treated")
    assert (told.level, told.end, told.start) == ("no", 1, pytest.approx(treated.y.mean()))
    [curve] = page.charts.effects
    direct = smf.logit("y ~ x", treated).fit(disp=0).predict(pd.DataFrame({"x": curve.x}))
    assert curve.y == pytest.approx(direct.tolist(), rel=0.001)
    assert "settled by treated" in basis(page)[-1]


def test_a_level_that_another_columns_levels_add_up_to_is_not_compared():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"status": random.choice(["full", "part"], 400), "town": random.choice(list("ABCD"), 400)}
    )
    frame.loc[:39, "status"], frame.loc[:39, "town"] = "hired", ["E", "F"] * 20
    frame["y"] = 9 * (frame.town > "D") + (frame.status == "part") + random.normal(size=400)
    told = driver(page_of(frame, "y ~ status + town").result, "status")
    direct = smf.ols("y ~ status + town", frame[40:]).fit().params["status[T.part]"]
    assert ({told.level, told.reference}, abs(told.effect)) == (
        {"full", "part"},
        pytest.approx(direct),
    )


@pytest.mark.parametrize("is_banded", [True, False])
def test_a_step_between_ranges_of_an_input_is_not_told_as_a_plain_difference(is_banded):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"dose": random.uniform(0, 20, 300)})
    frame["tier"] = np.where(frame.dose + random.normal(0, 4, 300) * (not is_banded) > 10, "b", "a")
    frame["y"] = frame.dose - 4 * (frame.tier == "b") + random.normal(size=300)
    page = page_of(frame, "y ~ dose + tier")
    sentence = effect_sentence(page, driver(page.result, "tier"))
    assert ("beyond the trend in dose" in sentence) == is_banded
    assert ("other things equal" in sentence) != is_banded


def test_one_huge_row_does_not_rank_the_inputs():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(150, 2)), columns=["size", "postage"])
    frame["y"] = 2 * frame["size"] + random.normal(size=150)
    frame.loc[0, ["postage", "y"]] = 15, 100
    result = result_of(frame, models=["linear"])
    full, rest = (smf.ols(f"y ~ postage{more}", frame[1:]).fit() for more in (" + size", ""))
    assert result.importance_lacks_a_row
    assert result.drivers[0].column == "size"
    assert result.drivers[0].importance == pytest.approx(full.rsquared - rest.rsquared, abs=0.01)
