"""Effects are said to differ where they do, and only there."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.multitest import multipletests

from benchmarks.simulate_segments import rate
from reportgen.analysis.comparable import estimates_of
from reportgen.analysis.heterogeneity import compare_effects, holm, same_in_all
from tests.segments.regions import sales
from tests.support import result_of


def compared(table, **config):
    tables = {}
    for value, rows in table.groupby("region"):
        result = result_of(rows.drop(columns="region"), **{"models": ["linear"]} | config)
        tables[value] = estimates_of(value, result)
    return {each.term.name: each for each in compare_effects(tables)[1]}


def test_two_segments_get_welchs_t_test():
    expected = stats.ttest_ind_from_stats(1, 0.3 * 12**0.5, 12, 2.1, 0.5 * 40**0.5, 40, False)
    assert same_in_all(*np.array([[1, 2.1], [0.3, 0.5], [11, 39]])) == pytest.approx(
        expected.pvalue
    )


def test_holms_rule_is_that_of_statsmodels():
    p_values = np.random.default_rng(0).uniform(size=9) ** 3
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize("kind", ["even errors", "uneven errors, skewed inputs"])
def test_noise_is_seldom_called_a_difference(kind):
    assert rate(kind, segments=30, rows=25, tries=60) <= 0.05


def test_the_one_odd_slope_is_found_with_the_estimates_of_statsmodels():
    table = sales({"a": -2, "b": -2, "c": -3, "d": -2, "e": -2})
    found = compared(table)
    assert {name: each.differs for name, each in found.items()} == {"price": True, "staff": False}
    assert [each.segment for each in found["price"].effects if each.stands_out] == ["c"]
    assert found["price"].adjusted_p_value == pytest.approx(2 * found["price"].p_value)
    for effect in found["price"].effects:
        fit = smf.ols("y ~ price + staff", table[table.region == effect.segment]).fit()
        assert effect.estimate == pytest.approx(fit.params["price"])
        assert 1 - 1e-9 < effect.std_error / fit.HC3_se["price"] < 1.3


def test_opposite_reference_levels_are_no_difference():
    table = sales({"a": -2, "b": -2})
    is_sale = table.index % 10 < np.where(table.region == "a", 3, 7)
    table = table.assign(day=np.where(is_sale, "sale", "plain"), y=table.y + 9 * is_sale)
    (contrast,) = (each for each in compared(table).values() if each.term.kind == "level")
    assert [each.estimate for each in contrast.effects] == pytest.approx([9, 9], abs=0.7)
    assert (contrast.term.part, contrast.versus, contrast.differs) == ("sale", "plain", False)


def test_estimates_on_different_scales_are_never_compared():
    table = sales({"a": -2}).drop(columns="region")
    logged = [{"type": "linear", "target_transform": "log"}]
    tables = {
        "a": estimates_of("a", result_of(table, models=["linear"])),
        "b": estimates_of("b", result_of(table, models=logged)),
    }
    assert compare_effects(tables) == (None, [])
