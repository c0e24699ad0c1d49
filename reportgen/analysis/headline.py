"""The accuracy that page one gives, beside the simplest rules that knew as much as the model."""

from collections.abc import Iterator

import numpy as np

from reportgen.analysis.beyond_limits import true_bounds
from reportgen.analysis.held_out import HeldOut
from reportgen.analysis.working_range import working_range
from reportgen.core.days import YEAR, YEAR_OF_WEEKS
from reportgen.core.headline import Headline, SimpleRule, WeightedTarget
from reportgen.core.table import Dataset, Floats, Rows
from reportgen.features.sample import Fold
from reportgen.metrics import area_under_curve, variance_of
from reportgen.models.plan import Plan
from reportgen.models.refits import Refits
from reportgen.models.retest import Retest

CLEARLY = 0.98  # of the average's error, for another rule to take its place
SEASONS_IN_DAYS = (YEAR, 7.0, 1.0)
MIN_SEASON_STEPS = 3.5


def headline_of(
    model: HeldOut, baseline: HeldOut, refits: Refits, dataset: Dataset, plan: Plan
) -> Headline:
    split, structure, y = plan.partition, plan.structure, dataset.y
    folds = [Fold(split.train, split.test)] if split.test else split.folds
    tried = refits.repeated or Retest(folds, model.reported.values, baseline.reported.values)
    rows, is_binary = tried.rows, structure.target_kind == "binary"

    def mean_miss(predicted: Floats, rows: Rows, power: int = 1) -> float:
        misses = np.abs(np.clip(predicted, structure.lower, structure.upper) - y[rows])
        return float(np.average(misses**power, weights=dataset.weights(rows)))

    def auc(retest: Retest | None) -> float:
        if retest is None or not is_binary:
            return np.nan
        return area_under_curve(y[retest.rows], retest.values, dataset.weights(retest.rows))

    by_rule: dict[SimpleRule, list[Floats]] = {"average": [tried.guessed]}
    for fold in [] if is_binary or refits.final.response.quantile else tried.folds:
        for rule, guesses in _Rules(dataset, plan, fold).guesses():
            by_rule.setdefault(rule, []).append(guesses)
    guessed = {rule: np.concatenate(parts) for rule, parts in by_rule.items()}
    sizes = {rule: mean_miss(each, rows) for rule, each in guessed.items()}
    best = min(sizes, key=lambda rule: sizes[rule] * (CLEARLY if rule == "average" else 1))
    squared, new, count = mean_miss(tried.values, rows, 2), refits.new_groups, len(np.unique(rows))
    return Headline(
        basis="repeated" if refits.repeated else "test" if split.test else "cv",
        rows=count,
        repeats=round(len(rows) / count),
        mae=mean_miss(tried.values, rows),
        rmse=np.sqrt(squared),
        r2=1 - squared / (variance_of(y[rows], dataset.weights(rows)) or np.nan),
        auc=auc(tried),
        rule=best,
        rule_mae=sizes[best],
        rule_rmse=np.sqrt(mean_miss(guessed[best], rows, 2)),
        new_groups_mae=mean_miss(new.values, new.rows) if new else np.nan,
        new_groups_auc=auc(new),
        weighted_target=_weighted_target(dataset),
        working_range=working_range(refits.final, dataset, plan),
        true_bounds=true_bounds(dataset, structure, tried.values, rows),
    )


def _weighted_target(dataset: Dataset) -> WeightedTarget | None:
    if (weights := dataset.weights(slice(None))) is None:
        return None
    q1, q3 = np.quantile(dataset.y, [0.25, 0.75], weights=weights, method="inverted_cdf")
    return WeightedTarget(mean=np.average(dataset.y, weights=weights), q1=q1, q3=q3)


class _Rules:
    """Guesses for a fold's held rows, from its training rows alone."""

    def __init__(self, dataset: Dataset, plan: Plan, fold: Fold) -> None:
        self.dataset, self.times, self.response = dataset, plan.partition.times, plan.response
        self.known, self.held = fold.train.ascending(), fold.held.ascending()

    def guesses(self) -> Iterator[tuple[SimpleRule, Floats]]:
        exposures = self.response.exposures(self.dataset.columns, self.held)
        return ((rule, rates * exposures) for rule, rates in self._rates())

    def _rates(self) -> Iterator[tuple[SimpleRule, Floats]]:
        groups = self.dataset.arrangement.group_codes
        if groups is None and self.times is None:
            return
        series = np.zeros(len(self.dataset.y), np.intp)
        average = self._means(series, self.known, series[self.held], np.zeros(len(self.held)))
        if groups is not None:
            series = groups
            yield "group_average", self._means(series, self.known, series[self.held], average)
        if self.times is None:
            return
        series = self._finest(series)
        latest = np.full(series.max() + 1, -np.inf)
        np.maximum.at(latest, series[self.known], self.times[self.known])
        last_rows = self.known[self.times[self.known] == latest[series[self.known]]]
        last = self._means(series, last_rows, series[self.held], average)
        yield "last_value", last
        yield "last_season", self._last_season(series, self.times, last)

    def _finest(self, groups: Rows) -> Rows:
        """A series may take two columns to name."""
        for name in self.dataset.arrangement.series:
            if name != self.dataset.arrangement.groups and name in self.dataset.columns:
                own = np.unique(self.dataset.columns[name].values, return_inverse=True)[1]
                groups = np.unique(groups * (own.max() + 1) + own, return_inverse=True)[1]
        return groups

    def _means(self, codes: Rows, rows: Rows, wanted: Rows, otherwise: Floats) -> Floats:
        """Of `rows` by their codes, for each wanted code."""
        columns = self.dataset.columns
        y, weights = self.response.scaled(columns, rows), self.response.fit_weights(columns, rows)
        seen, places = np.unique(codes[rows], return_inverse=True)
        totals = np.bincount(places, y if weights is None else y * weights)
        at = np.minimum(seen.searchsorted(wanted), len(seen) - 1)
        return np.where(seen[at] == wanted, (totals / np.bincount(places, weights))[at], otherwise)

    def _last_season(self, series: Rows, times: Floats, otherwise: Floats) -> Floats:
        """The latest known value at the same time of the year, or else of the week or the day."""
        stamps = np.unique(times[self.known])
        stamps = stamps[np.isfinite(stamps)]
        if len(stamps) < 2:
            return otherwise
        step, span = np.median(np.diff(stamps)), np.ptp(stamps)
        in_days = self.dataset.columns[str(self.dataset.arrangement.time)].kind == "date"
        seasons = [YEAR_OF_WEEKS if step <= 7 else YEAR, *SEASONS_IN_DAYS[1:]] if in_days else [1.0]
        season = next((s for s in seasons if MIN_SEASON_STEPS * step <= s <= span + step), None)
        if season is None:
            return otherwise
        ahead = times[self.held] - stamps[-1]
        back = times[self.held] - season * np.ceil((ahead - step / 2) / season)
        wanted = np.minimum(stamps.searchsorted(back - step / 2), len(stamps) - 1)
        cells = series * (len(stamps) + 1) + stamps.searchsorted(times)
        return self._means(
            cells, self.known, series[self.held] * (len(stamps) + 1) + wanted, otherwise
        )
