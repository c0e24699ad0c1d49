import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from tests.support import result_of

ROWS = 900


def patients():
    """Severity drives both the treatment and the cost. The treatment does nothing."""
    random = np.random.default_rng(0)
    severity = random.normal(size=ROWS)
    treated = (severity + random.normal(size=ROWS) > 0).astype(int)
    y = 50 + 10 * severity + random.normal(0, 5, ROWS)
    site = random.choice(["A", "B", "C"], ROWS)
    return pd.DataFrame({"severity": severity, "treated": treated, "site": site, "y": y})


def blanked(values, share, seed=1):
    return np.where(np.random.default_rng(seed).random(len(values)) < share, np.nan, values)


def treated_in(result):
    return next(each for each in result.inference[0].terms if each.name == "treated")


def hopeless():
    """Twelve confounders, and no row that has them all."""
    random = np.random.default_rng(0)
    x = random.normal(size=(ROWS, 12))
    frame = pd.DataFrame(np.where(random.random(x.shape) < 0.4, np.nan, x)).add_prefix("x")
    treated = (x.sum(axis=1) + random.normal(size=ROWS) > 0).astype(int)
    return frame.assign(treated=treated, y=50 + 3 * x.sum(axis=1) + random.normal(size=ROWS))


@pytest.mark.parametrize("where", ["anywhere", "at one site"])
def test_a_confounder_with_gaps_lends_no_effect(where):
    frame = patients()
    at_one_site = frame.severity.mask(frame.site == "C")
    frame["severity"] = blanked(frame.severity, 0.3) if where == "anywhere" else at_one_site
    result = result_of(frame, models=["linear"], focus="treated")
    theirs = smf.ols("y ~ severity + treated + site", frame.dropna()).fit()
    assert (result.inference[0].missing, result.focus.rows) == ("complete_rows", theirs.nobs)
    assert treated_in(result).estimate == pytest.approx(theirs.params["treated"])
    assert [each.column for each in result.drivers if each.stated] == ["severity"]


def test_rows_that_have_no_such_thing_stay_and_those_that_lack_a_record_go():
    frame = patients()
    has_none = frame.site == "C"
    frame["y"] -= 10 * frame.severity * has_none
    frame["severity"] = pd.Series(blanked(frame.severity, 0.2)).mask(has_none)
    result = result_of(frame, models=["linear"])
    kept = frame[has_none | frame.severity.notna()].fillna(0)
    theirs = smf.ols("y ~ severity + treated + site", kept).fit()
    assert (result.inference[0].missing, result.inference[0].rows) == ("mixed", len(kept))
    assert treated_in(result).estimate == pytest.approx(theirs.params["treated"])


def test_where_every_row_has_a_gap_only_the_harmless_ones_are_filled():
    frame = patients()
    frame["severity"] = blanked(frame.severity, 0.3)
    for at, noise in enumerate(np.random.default_rng(2).normal(size=(20, ROWS))):
        frame[f"x{at}"] = blanked(noise, 0.3, seed=10 + at)
    result = result_of(frame, models=["linear"])
    assert result.inference[0].rows == frame.severity.count()
    assert treated_in(result).ci_low < 0 < treated_in(result).ci_high


def test_the_focus_is_not_said_to_allow_for_a_confounder_that_had_to_be_filled():
    focus = result_of(hopeless(), models=["linear"], focus="treated").focus
    assert focus.inseparable
    assert not focus.is_clear
    assert not set(focus.inseparable) & set(focus.allowed_for)


def test_no_arm_of_the_focus_is_lost_with_its_gaps():
    frame = patients()
    frame["severity"] = frame.severity.mask(frame.site == "C")
    focus = result_of(frame, models=["linear"], focus="site").focus
    assert sorted(each.level for each in focus.means) == ["A", "B", "C"]


def test_no_figure_is_given_for_an_effect_that_filled_gaps_misstate():
    result = result_of(hopeless(), models=["linear"])
    assert "treated" in result.inference[0].entangled
    assert not result.inference[0].constant_terms
    assert not next(each for each in result.drivers if each.column == "treated").stated


def test_a_scenario_has_no_mean_for_a_level_that_left_with_its_gaps():
    frame = patients()
    frame["severity"] = frame.severity.mask(frame.site == "C")
    result = result_of(frame, models=["linear"], scenarios={"At C": {"site": "C"}})
    assert result.scenarios[0].mean is None
