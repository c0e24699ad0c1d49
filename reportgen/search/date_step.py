"""The day on which the training rows moved to a new level, which no trend should carry on."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from reportgen.core.days import YEAR
from reportgen.core.table import Floats, Rows
from reportgen.features.compact import cross_fitted_means
from reportgen.features.encodings import span_in_days
from reportgen.features.level_breaks import (
    FEWEST_ON_A_SIDE,
    FEWEST_PERIODS,
    SIGNIFICANCE,
    periods_behind_a_step,
)
from reportgen.features.sample import Fold, Partition
from reportgen.models.plan import Plan
from reportgen.search.stepwise import ROWS_PER_TERM, Stepwise

MOST_ROWS, MOST_TERMS, MOST_CELLS = 20_000, 300, 1_000_000
OWN_PERIODS = 2  # that set a step apart from every other term, such as a flag from about that day
SUDDEN = 4  # times the usual move from one stretch to the next
ROUNDING = 1e-12
PERIODS_TO_LEARN, FEWEST_HELD = 3, 2


def find_step(plan: Plan, date: str, times: Floats) -> float | None:
    """Beside a line, or else alone; and always beside the other inputs, which may explain it."""
    train, parts = plan.partition.train, plan.structure.time_parts
    columns = train.columns
    # A time in numbers would bring its own line, which a step must be free to do without.
    lines = [name for name in (date, *parts) if columns[name].kind == "number"]
    recipe = plan.recipe.only(tuple(name for name in plan.recipe.features if name not in lines))
    if (encoder := train.encoder(recipe)).width > min(MOST_TERMS, len(train) / ROWS_PER_TERM):
        encoder = train.encoder(recipe.only(() if lines else (date,)))
    rows = train.thinned(min(MOST_ROWS, MOST_CELLS // (encoder.width + 1))).ascending()
    rows = rows[np.isfinite(times[rows])]
    rows = rows[np.argsort(times[rows], kind="stable")]
    periods, starts = np.unique(times[rows], return_index=True)
    if len(periods) < FEWEST_PERIODS:
        return None
    y, weights = plan.response.scaled(columns, rows), plan.response.fit_weights(columns, rows)
    levels = [cross_fitted_means(each.read(columns), rows, y) for each in encoder.absorbed]
    waves = _yearly_waves(times[rows]) if parts else []
    terms = np.column_stack([encoder.encode(columns, rows), *levels, *waves])
    roots = np.ones(len(rows)) if weights is None else np.sqrt(weights)
    elapsed = (times[rows] - periods.mean()) / np.ptp(periods)
    scatter = float(np.square(roots * (y - y.mean())).sum())
    flat, line, parabola, cubic = (
        _Series(Stepwise(np.column_stack([terms, smooth]), y, roots), starts, scatter)
        for smooth in (np.vander(elapsed, powers) for powers in (1, 2, 3, 4))
    )
    at = line.step(rival=cubic) or flat.step(rival=parabola)
    if at is None:
        return None
    # Thinning may have left out the first days of the new level.
    every = np.unique(times[train.ascending()])
    between = every[(periods[at - 1] < every) & (every <= periods[at])]
    return float(between[len(between) // 2])


def _yearly_waves(years: Floats) -> list[Floats]:
    """Those that a date would have."""
    if span_in_days(years * YEAR) < 2 * YEAR * 0.995:
        return []
    angles = [2 * np.pi * turns * (years % 1) for turns in (1, 2)]
    return [wave(angle).round(8) for angle in angles for wave in (np.sin, np.cos)]


@dataclass(frozen=True, eq=False)
class _Series:
    """A regression's rows in time order."""

    fit: Stepwise
    starts: Rows  # of the periods
    scatter: float  # the target's squares about its mean

    def step(self, rival: "_Series") -> int | None:
        """The first period of the later level."""
        if (at := self._best_break()) is None:
            return None
        roots, basis = self.fit.roots[:, 0], self.fit.basis
        own = roots * (np.arange(len(roots)) >= self.starts[at])
        own -= basis @ (basis.T @ own)
        size = own @ self.fit.residuals / (own @ own)
        residuals = self.fit.residuals - size * own
        left = self._by_period(residuals)
        curved = float(np.square(self._by_period(rival.fit.residuals)).sum())
        if left @ left <= ROUNDING * self.scatter:  # an exact fit leaves nothing to test by
            return at if curved > ROUNDING * self.scatter else None
        if (independent := periods_behind_a_step(left, curved)) is None:
            return None
        if not _is_sudden(left / self._by_period(roots) + size * (np.arange(len(left)) >= at), at):
            return None
        # Each side goes by its own scatter, or one wild period near an end would pass for a step.
        pulls = self._by_period(own) / (own @ own)
        sides = slice(None, at), slice(at, None)
        variance = sum(pulls[side] @ pulls[side] * left[side].var(ddof=1) for side in sides)
        variance *= len(left) / independent * len(own) / (len(own) - basis.shape[1] + 1)
        chance = 2 * special.stdtr(independent, -abs(size) / np.sqrt(variance))
        return at if len(left) * chance < SIGNIFICANCE else None

    def _best_break(self) -> int | None:
        """Each place's gain from running totals (Frisch and Waugh), without a fit for each."""
        roots = self.fit.roots
        by_row = roots * np.column_stack([self.fit.residuals, roots, self.fit.basis])
        later = np.cumsum(np.add.reduceat(by_row, self.starts)[::-1], axis=0)[::-1]
        own = later[:, 1] - np.square(later[:, 2:]).sum(axis=1)
        places = np.arange(FEWEST_ON_A_SIDE, len(later) - FEWEST_ON_A_SIDE + 1)
        places = places[own[places] > OWN_PERIODS * later[0, 1] / len(later)]
        gains = np.square(later[places, 0]) / own[places]
        return int(places[gains.argmax()]) if len(places) else None

    def _by_period(self, values: Floats) -> Floats:
        """Means, scaled so that fuller periods vary no less."""
        roots = self.fit.roots[:, 0]
        totals, weights = np.add.reduceat([values * roots, roots**2], self.starts, axis=1)
        return np.asarray(totals / np.sqrt(weights))


def _is_sudden(course: Floats, at: int) -> bool:
    """Whether the move there dwarfs those between other stretches. Under much noise, a level that
    wanders passes every other test."""
    window = math.isqrt(len(course))
    sides = course[:at], course[at:]
    jump = sides[1][:window].mean() - sides[0][-window:].mean()
    later_less_earlier = np.repeat([1, -1], window) / window
    long = [side for side in sides if len(side) >= 2 * window]
    moves = np.concatenate([np.convolve(side, later_less_earlier, "valid") for side in long])
    return bool(abs(jump) > SUDDEN * moves.std())


def folds_around(step: float, split: Partition, days: Floats) -> Partition:
    """No model can foresee the step. Scored across it, all would seem alike, and every range
    would be as wide as the step. So its fold stops before it, or starts just after."""
    later = np.unique(days[split.train.ascending()])
    learnt = later[later >= step][PERIODS_TO_LEARN]

    def around(fold: Fold) -> Fold:
        rows = fold.held.ascending()
        before, after = rows[days[rows] < step], rows[days[rows] >= learnt]
        if len(rows) in (len(before), len(after)) or max(len(before), len(after)) < FEWEST_HELD:
            return fold
        if len(before) >= len(after):
            return Fold(fold.train, fold.held.of(before))
        seen = fold.held.of(rows[days[rows] < learnt])
        return Fold(fold.train.of([fold.train, seen]), fold.held.of(after))

    return replace(split, folds=list(map(around, split.folds)))
