"""The accuracy that page one gives, beside the simplest rules that knew as much as the model."""

from collections.abc import Iterator

import numpy as np

from reportgen.analysis.held_out import HeldOut
from reportgen.core.headline import Headline, SimpleRule
from reportgen.core.result import Structure
from reportgen.core.table import Dataset, Floats, Rows
from reportgen.features.encodings import YEAR
from reportgen.features.sample import Fold, Partition
from reportgen.metrics import rightly_ordered
from reportgen.models.refits import Refits
from reportgen.models.retest import Retest

CLEARLY = 0.98  # of the average's error, for another rule to take its place
SEASONS_IN_DAYS = (YEAR, 7.0, 1.0)
MIN_SEASON_STEPS = 3.5


def headline_of(
    model: HeldOut, refits: Refits, dataset: Dataset, split: Partition, structure: Structure
) -> Headline:
    if split.test and model.tested:
        tried = Retest([Fold(split.train, split.test)], model.tested.values)
    else:
        tried = Retest(split.folds, model.folded.values)
    tried = refits.repeated or tried
    actual, is_binary = dataset.y[tried.rows], structure.target_kind == "binary"

    def misses(retest: Retest) -> Floats:
        return np.clip(retest.values, structure.lower, structure.upper) - dataset.y[retest.rows]

    def auc(retest: Retest | None) -> float:
        if retest is None or not is_binary:
            return np.nan
        return float(rightly_ordered(dataset.y[retest.rows], retest.values).mean())

    by_rule: dict[SimpleRule, list[Floats]] = {}
    for fold in tried.folds:
        for rule, guesses in _Rules(dataset, split, fold).guesses():
            by_rule.setdefault(rule, []).append(guesses)
    errors = {rule: np.concatenate(parts) - actual for rule, parts in by_rule.items()}
    sizes = {rule: np.abs(each).mean() for rule, each in errors.items()}
    best = min(sizes, key=lambda rule: sizes[rule] * (CLEARLY if rule == "average" else 1))
    own, rows = misses(tried), len(np.unique(tried.rows))
    best = "average" if is_binary else best
    return Headline(
        basis="repeated" if refits.repeated else "test" if split.test else "cv",
        rows=rows,
        repeats=round(len(actual) / rows),
        mae=np.abs(own).mean(),
        rmse=np.sqrt(np.square(own).mean()),
        r2=1 - np.square(own).mean() / (actual.var() or np.nan),
        auc=auc(tried),
        rule=best,
        rule_mae=sizes[best],
        rule_rmse=np.sqrt(np.square(errors[best]).mean()),
        new_groups_mae=np.abs(misses(refits.new_groups)).mean() if refits.new_groups else np.nan,
        new_groups_auc=auc(refits.new_groups),
    )


class _Rules:
    """Guesses for a fold's held rows, from its training rows alone."""

    def __init__(self, dataset: Dataset, split: Partition, fold: Fold) -> None:
        self.dataset, self.times = dataset, split.times
        self.known, self.held = fold.train.ascending(), fold.held.ascending()
        self.average = float(dataset.y[self.known].mean())

    def guesses(self) -> Iterator[tuple[SimpleRule, Floats]]:
        yield "average", np.full(len(self.held), self.average)
        arrangement, y = self.dataset.arrangement, self.dataset.y
        series = np.zeros(len(y), np.intp)
        if arrangement.group_codes is not None:
            series = arrangement.group_codes
            yield "group_average", self._means(series, self.known, series[self.held])
        if self.times is None:
            return
        series = self._finest(series)
        latest = np.full(series.max() + 1, -np.inf)
        np.maximum.at(latest, series[self.known], self.times[self.known])
        last_rows = self.known[self.times[self.known] == latest[series[self.known]]]
        last = self._means(series, last_rows, series[self.held])
        yield "last_value", last
        yield "last_season", self._last_season(series, self.times, last)

    def _finest(self, groups: Rows) -> Rows:
        """A series may take two columns to name."""
        for name in self.dataset.arrangement.series:
            if name != self.dataset.arrangement.groups and name in self.dataset.columns:
                own = np.unique(self.dataset.columns[name].values, return_inverse=True)[1]
                groups = groups * (own.max() + 1) + own
        return groups

    def _means(self, codes: Rows, rows: Rows, wanted: Rows, others: Floats | None = None) -> Floats:
        """Of `rows` by their codes, for each wanted code."""
        seen, places = np.unique(codes[rows], return_inverse=True)
        means = np.bincount(places, self.dataset.y[rows]) / np.bincount(places)
        at = np.minimum(seen.searchsorted(wanted), len(seen) - 1)
        return np.where(seen[at] == wanted, means[at], self.average if others is None else others)

    def _last_season(self, series: Rows, times: Floats, otherwise: Floats) -> Floats:
        """The latest known value at the same time of the year, or else of the week or the day."""
        stamps = np.unique(times[self.known])
        stamps = stamps[np.isfinite(stamps)]
        if len(stamps) < 2:
            return otherwise
        step, span = np.median(np.diff(stamps)), np.ptp(stamps)
        in_days = self.dataset.columns[str(self.dataset.arrangement.time)].kind == "date"
        seasons = [364.0 if step <= 7 else YEAR, *SEASONS_IN_DAYS[1:]] if in_days else [1.0]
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
