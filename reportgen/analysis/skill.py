"""How far the chosen model is ahead of a constant guess, on all the rows it did not see."""

import numpy as np

from reportgen.analysis.covariance import lag_correlation
from reportgen.analysis.held_out import HeldOut, Predicted
from reportgen.core.measurements import Skill
from reportgen.core.table import Floats
from reportgen.features.sample import Partition
from reportgen.metrics import SQUARED, effective_rows, loss_of
from reportgen.models.plan import Plan
from reportgen.models.retest import Retest

MOST_ROWS, FEWEST_ROWS = 0.75, 30
INFLATED, INFLATED_ERRORS = 2, 4.5  # times the outcomes' mean; standard errors


def measure_skill(
    model: HeldOut,
    baseline: HeldOut,
    y: Floats,
    plan: Plan,
    repeated: Retest | None,
) -> Skill:
    split, response = plan.partition, plan.baseline.setup.response
    unseen, guessed = model.pooled, baseline.pooled.values
    actual, loss = y[unseen.rows], loss_of(plan.metric, response.quantile)
    weights = response.row_weights(split.train.columns, unseen.rows)
    rivals = {loss if response.quantile else SQUARED: guessed}
    if loss not in rivals:
        # A model chosen for another loss may give up squared error. But any median beats the
        # mean on that loss, so there it must beat the best constant.
        columns, rows = split.train.columns, split.train.ascending()
        rates, counted = response.plain.scaled(columns, rows), response.fit_weights(columns, rows)
        constant = loss.best_constant(rates, counted) * response.exposures(columns, unseen.rows)
        rivals[loss] = np.broadcast_to(constant, len(actual))

    def left(part: slice) -> float:
        shares, counted = [], None if weights is None else weights[part]
        for each, rival in rivals.items():
            own = each.mean(actual[part], unseen.values[part], counted)
            other = each.mean(actual[part], rival[part], counted)
            shares.append(np.divide(own, other) ** (2 / each.power))
        return float(np.nanmin(shares))

    on_all, on_test, shortfall = left(slice(None)), np.nan, np.nan
    if repeated and len(rivals) == 1:
        counted = response.row_weights(split.train.columns, repeated.rows)
        own = loss.mean(y[repeated.rows], repeated.values, counted)
        other = loss.mean(y[repeated.rows], repeated.guessed, counted)
        on_all = float(np.divide(own, other) ** (2 / loss.power))
    if split.test and not repeated:
        test, plain = slice(-len(split.test), None), next(iter(rivals))
        gaps = (plain.per_row(actual, unseen.values) - plain.per_row(actual, guessed))[test]
        gaps = gaps if weights is None else gaps * weights[test]
        on_test, shortfall = left(test), gaps.mean() / gaps.std() * np.sqrt(len(gaps) - 1)
    count = len(actual) if weights is None else effective_rows(weights)
    # Where many outcomes are nil, any prediction is many times as much.
    is_an_amount = y.min() > 0 and not response.quantile
    return Skill(
        left=on_all,
        left_on_test=on_test,
        shortfall_on_test=shortfall,
        independent_rows=count / _dependence(unseen, actual, guessed, split),
        inflated=_inflated(unseen.values, actual, weights) if is_an_amount else None,
    )


def _inflated(
    predicted: Floats, actual: Floats, weights: Floats | None
) -> tuple[float, float] | None:
    """A few huge rows decide every average miss, so a model can win and be far off for the rest."""
    most = predicted <= np.quantile(predicted, MOST_ROWS)
    if np.count_nonzero(most) < FEWEST_ROWS:
        return None
    counted = np.ones(np.count_nonzero(most)) if weights is None else weights[most]
    given, came = (float(np.average(each[most], weights=counted)) for each in (predicted, actual))
    noise = (predicted - actual)[most].std() / np.sqrt(effective_rows(counted))
    is_far = given > INFLATED * came and given - came > INFLATED_ERRORS * noise
    return (given, came) if is_far else None


def _dependence(unseen: Predicted, actual: Floats, guessed: Floats, split: Partition) -> float:
    """How many rows it takes to count as one, where neighbours share errors and predictions."""
    labels = split.times if split.times is not None else split.groups
    if labels is None:
        return 1.0
    order = np.argsort(labels[unseen.rows], kind="stable")

    def persistence(series: Floats) -> float:
        return float(np.clip(np.nan_to_num(lag_correlation(series[order])), 0, 0.999))

    shared = persistence(actual - unseen.values) * persistence(unseen.values - guessed)
    if split.times is not None:
        return (1 + shared) / (1 - shared)
    return 1 + (len(labels) / (labels.max() + 1) - 1) * shared
