"""How much each column matters to a model. A category or a date counts as one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from reportgen.analysis.sampling import spread_out
from reportgen.analysis.variants import predict_variants
from reportgen.core.drivers import Driver
from reportgen.core.table import Columns
from reportgen.features.response import Response
from reportgen.features.sample import Sample
from reportgen.models.fit import Fit, WeightedSum
from reportgen.models.refits import Refits

PERMUTED_ROWS = 2000  # per column: all the held-out rows a few times, or this many once
SCREENING_ROWS, COLUMNS_MEASURED_WELL = 300, 12
MAX_REPEATS = 10
CLEAR_ERRORS = 2
MIN_EXPLAINED, NEARLY_AS_WELL = 0.1, 0.7
MIN_RISE = 0.002  # of the RMSE


@dataclass(frozen=True)
class Importance:
    method: Literal["loss", "permutation"]
    by_column: dict[str, float]
    sets: list[list[str]]  # of columns that overlap; the first has the importance of them all
    followers: dict[str, list[str]]
    p_values: dict[str, float]  # of each column's loss, were the rows independent
    set_p_values: dict[str, float]
    shown_on_unseen_rows: set[str]
    response: Response  # what the columns matter for
    lacks_a_row: bool = False

    @cached_property
    def ranked(self) -> list[str]:
        members = {name for each in self.sets for name in each[1:]}
        return sorted(self.by_column, key=lambda name: (-self.by_column[name], name in members))

    def driver(self, name: str) -> Driver:
        overlaps = next((each[1:] for each in self.sets if each[0] == name), [])
        return Driver(column=name, importance=self.by_column[name], overlaps=overlaps)


def straight_weights(fit: Fit) -> WeightedSum | None:
    """Where the fit gives each encoded column one weight, and has no other terms."""
    weights = fit.weighted_sum()
    return weights if weights and fit.shape == "linear" else None


def importance_of(refits: Refits, winner_explains: float, features: list[str]) -> Importance:
    """Shuffling is for a winner that sees much more than a regression with curves can."""
    worth = refits.readable.worth
    method: Literal["loss", "permutation"] = "loss"
    by_column, shown = dict.fromkeys(features, 0.0) | worth.losses, set[str]()
    sees_more = winner_explains > max(MIN_EXPLAINED, worth.explained / NEARLY_AS_WELL)
    if sees_more and refits.final.shape == "flexible":
        held, fit = refits.unseen_by
        method, (by_column, shown) = "permutation", permutation_importance(fit, held, worth.sets)
    return Importance(
        method,
        by_column,
        worth.sets,
        worth.followers,
        worth.p_values,
        worth.set_p_values,
        shown,
        refits.final.response,
        worth.lacks_a_row and method == "loss",
    )


def permutation_importance(
    fit: Fit, held: Sample, sets: list[list[str]]
) -> tuple[dict[str, float], set[str]]:
    """How much the RMSE on held-out rows rises when a column is shuffled.

    The first of an overlapping set is shuffled along with the others, which would stand in for it.
    Of many columns, only those that matter most on a few rows are measured on more.
    """
    leading = {name: [name] for name in fit.inputs}
    leading |= {each[0]: [name for name in each if name in fit.inputs] for each in sets}
    rough: dict[str, float] = {}
    if len(leading) > COLUMNS_MEASURED_WELL:
        rough, _ = _shuffle(fit, held, leading, SCREENING_ROWS)
        best = sorted(rough, key=lambda name: -rough[name])[:COLUMNS_MEASURED_WELL]
        leading = {name: leading[name] for name in best}
    rises, clear = _shuffle(fit, held, leading, PERMUTED_ROWS)
    rises = rough | rises
    for first, *others in sets:
        # Shuffled alone, a member makes rows that cannot occur, and may seem to outweigh its set.
        rises |= {name: min(rises.get(name, 0.0), rises[first]) for name in others}
        clear -= set(others)
    return rises, clear


def _shuffle(
    fit: Fit, held: Sample, shuffled_with: dict[str, list[str]], budget: int
) -> tuple[dict[str, float], set[str]]:
    """Each column's rise in RMSE, and the columns whose rise is beyond noise."""
    rows = held.ascending()[spread_out(len(held), budget)]
    table: Columns = {name: held.columns[name].take(rows) for name in fit.needs}
    actual = fit.response.actual(held.columns, rows)
    random = np.random.default_rng(0)
    repeats = int(np.clip(budget // len(rows), 1, MAX_REPEATS))
    orders = [random.permutation(len(rows)) for _ in range(repeats)]
    names = list(shuffled_with)
    variants = [
        {each: table[each].values[order] for each in shuffled_with[name]}
        for name in names
        for order in orders
    ]
    shuffled = np.square(predict_variants(fit, table, variants) - actual)
    shuffled = shuffled.reshape(len(names), repeats, len(rows))
    squares = np.square(fit.predict(table, len(rows)) - actual)
    rmse = np.sqrt(squares.mean())
    rises = np.nan_to_num(np.sqrt(shuffled.mean(axis=2)).mean(axis=1) - rmse)
    by_row = shuffled.mean(axis=1) - squares
    is_beyond_noise = by_row.mean(axis=1) > CLEAR_ERRORS * by_row.std(axis=1) / np.sqrt(len(rows))
    is_clear = is_beyond_noise & (rises > MIN_RISE * rmse)
    clear = {name for name, is_so in zip(names, is_clear, strict=True) if is_so}
    return dict(zip(names, rises.tolist(), strict=True)), clear
