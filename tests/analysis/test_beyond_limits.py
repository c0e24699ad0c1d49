"""Ranges and effects of a censored target, against the values that the limits hide."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from reportgen.checks.verdicts import verdicts_of
from reportgen.models.tobit import Bounded, Tobit, fit_tobit
from reportgen.models.tobit_doubts import is_doubtful
from tests.analysis.test_censored import scores, written
from tests.support import finding, predict_to_frame, result_of, study_of


def pay(rows=2000, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": random.normal(size=rows), "z": random.choice(["a", "b"], rows)})
    return frame, np.exp(2.8 + 0.3 * frame.x + 0.2 * (frame.z == "b") + random.normal(0, 0.5, rows))


@pytest.mark.parametrize(("limit", "side"), [({"above": 35}, "higher"), ({"below": 10}, "lower")])
def test_ranges_hold_the_true_values_and_say_where_they_pass_the_limit(limit, side):
    frame, y = pay()
    found, _ = study_of(frame.assign(y=written(y, **limit)), models=["additive"])
    frame, y = pay(10_000, seed=1)
    answer = predict_to_frame(found.predictor, frame)
    held = y.between(answer.lower, answer.upper)
    near = frame.x > 1 if side == "higher" else frame.x < -1
    assert held[near].mean() == pytest.approx(0.9, abs=0.04)
    passes = answer.upper >= 35 if side == "higher" else answer.lower <= 10
    assert (answer.caution.str.contains(f"may be {side}") == passes).all()
    accuracy, verdicts = found.result.accuracy, verdicts_of(found.result)
    assert accuracy.coverage - accuracy.coverage_unknown < held.mean() < accuracy.coverage + 0.02
    assert (verdicts.ranges, verdicts.reasons["ranges"]) == ("with_care", "limits")


def test_skewed_pay_is_read_on_the_log_scale_whatever_predicts_best():
    frame, y = pay()
    result = result_of(frame.assign(y=written(y, 25)), models=["ridge"], focus="z")
    gap = result.focus.headline.adjusted
    assert result.effects_model.transform == "log"
    assert gap.percent
    assert gap.low < 100 * np.expm1(0.2 if gap.level == "b" else -0.2) < gap.high
    assert finding(result, "censored").variant == "allowed_for"


def test_normal_errors_keep_the_plain_scale():
    frame, y = scores()
    result = result_of(frame.assign(y=written(y, 90)), models=["ridge"])
    assert result.effects_model.transform is None


def test_a_listed_scale_is_kept_and_its_failure_is_told():
    frame, y = pay()
    result = result_of(frame.assign(y=written(y, 50)), models=["linear"])
    assert result.effects_model.transform is None
    assert finding(result, "censored").variant == "doubtful"


def test_a_count_that_ends_in_a_limit_is_no_rating_scale():
    random = np.random.default_rng(0)
    x = random.normal(size=400)
    cells = ["5+" if each >= 5 else str(each) for each in random.poisson(np.exp(1.2 + x / 3))]
    assert result_of(pd.DataFrame({"x": x, "y": cells}), models=["linear"]).structure.upper is None


@pytest.mark.parametrize(("low", "high"), [(1, np.inf), (-np.inf, -0.5), (0, 1), (12, np.inf)])
def test_draws_follow_the_truncated_normal(low, high):
    ones = np.ones(2000)
    drawn = Tobit(Bounded(ones, low * ones, high * ones, ones), 0 * ones, 1.0).drawn()
    assert stats.kstest(drawn, stats.truncnorm(low, high).cdf).pvalue > 0.01


def doubted_share(errors, rows, runs):
    def is_doubted(random):
        terms = np.column_stack([np.ones(rows), random.normal(size=(rows, 3))])
        y = terms[:, 1] + errors(random, terms[:, 2])
        limit = np.quantile(y, 0.8)
        recorded = np.minimum(y, limit)

        def project(values, weights):
            weighted = terms.T * weights
            return terms @ np.linalg.solve(weighted @ terms, weighted @ values)

        bounded = Bounded(recorded, recorded, np.where(y > limit, np.inf, y), np.ones(rows))
        return is_doubtful(fit_tobit(bounded, project), np.ones(rows, bool), project, 4)

    return np.mean([is_doubted(np.random.default_rng(seed + 1)) for seed in range(runs)])


@pytest.mark.parametrize("rows", [40, 400])
def test_normal_even_errors_are_seldom_doubted(rows):
    assert doubted_share(lambda random, z: random.normal(size=len(z)), rows, 100) <= 0.03


@pytest.mark.parametrize(
    "errors",
    [
        lambda random, z: random.exponential(size=len(z)),
        lambda random, z: random.standard_t(3, len(z)),
        lambda random, z: random.normal(size=len(z)) * np.where(z > 0, 2, 1),
    ],
    ids=["skewed", "heavy", "uneven"],
)
def test_other_errors_are_doubted(errors):
    assert doubted_share(errors, 1000, 10) >= 0.9
