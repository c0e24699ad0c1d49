"""An earlier forecast against what has happened since, and the loads that look wrong beside it."""

from collections.abc import Iterator

import numpy as np

from reportgen.core.findings import LoadFault
from reportgen.core.forecast import Forecast, Review
from reportgen.core.result import Result
from reportgen.core.table import Floats
from reportgen.forecast.gaps import known_mean, or_zero
from reportgen.forecast.outlook import total_past
from reportgen.forecast.panel import Panel, places_of

WORSE, WORSE_OUTSIDE = 2.0, 0.5  # times the expected error, and the share outside their ranges
FAR_REACHES, FAR_RATIO = 3.0, 1.5  # a total is far when it is both
FAR_REACHES_OF_ONE, SHARE_OF_THE_TOTAL = 6.0, 0.1
LIKE_LAST_YEAR = 0.3
RESTATED = 0.2


def is_of_the_same_series(before: Forecast, now: Forecast) -> bool:
    names = ("time", "per", "unit", "stride")
    return all(getattr(before, name) == getattr(now, name) for name in names)


class Hindsight:
    """Arrays are the earlier forecast's series × those of its periods that have finished."""

    def __init__(self, earlier: Result, panel: Panel) -> None:
        assert earlier.forecast is not None
        self.earlier, self.before, self.panel = earlier, earlier.forecast, panel
        names = panel.calendar.names(panel.numbers[: panel.periods])
        self.places = {name: at for at, name in enumerate(names)}
        self.steps = [step for step, name in enumerate(self.before.periods) if name in self.places]
        self.at = [self.places[self.before.periods[step]] for step in self.steps]
        rows = {tuple(key): row for row, key in enumerate(panel.keys)}
        self.rows = np.array([rows.get(tuple(each.key), -1) for each in self.before.series])
        self.actual = np.where(self.rows[:, None] >= 0, panel.values[:, self.at][self.rows], np.nan)
        self.prediction, self.lower, self.upper = (
            np.array([getattr(each, name) for each in self.before.series])[:, self.steps]
            for name in ("prediction", "lower", "upper")
        )
        self.known = np.isfinite(self.actual)

    def _together(self, values: Floats) -> Floats:
        values = np.where(self.known, values, np.nan)
        return known_mean(values, axis=0) * (
            1 if self.before.combine == "mean" else self.known.sum(0)
        )

    def _overall(self, name: str) -> Floats:
        return np.array(getattr(self.before.overall, name))[self.steps]

    def review(self) -> Review | None:
        """Where nothing has finished since, the earlier run's own review still stands."""
        if not self.known.any():
            return self.before.review and self.before.review.model_copy(update={"is_new": False})
        inside = int(((self.actual >= self.lower) & (self.actual <= self.upper)).sum())
        values, whole = int(self.known.sum()), self.known.all(axis=0)
        mae = float(known_mean(np.abs(self.actual - self.prediction), axis=None))
        expected = known_mean(np.array([self.before.backtest.steps[at].mae for at in self.steps]))
        return Review(
            run_id=self.earlier.run_id,
            created=self.earlier.created,
            periods=[self.before.periods[step] for step in self.steps],
            actual=self._together(self.actual).tolist(),
            prediction=self._together(self.prediction).tolist(),
            lower=np.where(whole, self._overall("lower"), np.nan).tolist(),
            upper=np.where(whole, self._overall("upper"), np.nan).tolist(),
            values=values,
            inside=inside,
            mae=mae,
            expected_mae=float(expected),
            worse=bool(
                mae > WORSE * expected and inside < (1 - WORSE_OUTSIDE) * values and values > 2
            ),
        )

    def faults(self) -> list[LoadFault]:
        return [*self._restated()] or [*self._far()][:1] or [*self._collapsed()]

    def _finished_values(self) -> Floats:
        """In the largest series, those that both runs have: as they were, and as they are."""
        pairs = [
            (old, self.panel.values[row, self.places[name]])
            for series, row in zip(self.before.series, self.rows, strict=True)
            for name, old in zip(self.before.past_periods, series.past, strict=False)
            if row >= 0 and name in self.places
        ]
        both = np.array(pairs).reshape(-1, 2)
        return both[np.isfinite(both).all(axis=1)].T

    def shares_its_past(self) -> bool:
        was, now = self._finished_values()
        return bool(np.isclose(was, now).sum() > len(was) / 2)

    def keeps_its_past(self) -> bool:
        """Every value of it, as when a new `where` only leaves out whole series or early years."""
        was, now = self._finished_values()
        return len(was) > 0 and np.allclose(was, now)

    def _restated(self) -> Iterator[LoadFault]:
        """Periods that were already finished now hold something else."""
        was, now = self._finished_values()
        if np.abs(now - was).sum() > RESTATED * np.abs(was).sum():
            yield LoadFault(kind="restated", values={"actual": now.mean(), "predicted": was.mean()})

    def _far(self) -> Iterator[LoadFault]:
        """A new period that neither the forecast nor the same time last year accounts for."""
        panel = self.panel
        actual, predicted = self._together(self.actual), self._together(self.prediction)
        overall = [self._overall(name) for name in ("prediction", "lower", "upper")]
        is_far = _reaches(actual - predicted, *overall) > FAR_REACHES
        is_far &= np.maximum(actual, predicted) > FAR_RATIO * np.minimum(actual, predicted)
        misses = self.actual - self.prediction
        one_is_far = _reaches(misses, self.prediction, self.lower, self.upper) > FAR_REACHES_OF_ONE
        one_is_far &= np.abs(misses) > SHARE_OF_THE_TOTAL * np.abs(self.prediction).sum(axis=0)
        one_is_far &= np.maximum(self.actual, self.prediction) > 2 * FAR_RATIO * np.minimum(
            self.actual, self.prediction
        )
        for step in np.flatnonzero(is_far | one_is_far.any(axis=0)):
            if not self._is_like_last_year(self.at[step]):
                period = panel.calendar.names(panel.numbers[self.at[step], None])[0]
                values = {"actual": actual[step].item(), "predicted": predicted[step].item()}
                yield LoadFault(kind="period", values={"period": period, **values})

    def _collapsed(self) -> Iterator[LoadFault]:
        """The newest period was left out for being too low or too empty, which is new tonight."""
        now, before = self.panel.handling, self.before.handling
        if now.unfinished in ("low", "series") and before.unfinished is None:
            yield LoadFault(kind="partial", values={"period": now.unfinished_period})

    def _is_like_last_year(self, at: int) -> bool:
        """A feast falls on the same weekday or on the same date."""
        calendar, totals = self.panel.calendar, total_past(self.panel)
        days = np.arange(3) * (calendar.week // 7 or int(calendar.week > 0))
        then = calendar.a_year_before(self.panel.numbers[at, None]) - days
        places = places_of(then, self.panel.numbers[: self.panel.periods])
        usual = np.abs(or_zero(totals)).mean()
        gaps = np.abs(totals[places[places >= 0]] - totals[at])
        return bool((gaps <= LIKE_LAST_YEAR * max(abs(totals[at]), 0.1 * usual)).any())


def _reaches(misses: Floats, prediction: Floats, lower: Floats, upper: Floats) -> Floats:
    """A miss in units of the way from the forecast to the end of its range on that side."""
    reach = np.where(misses < 0, prediction - lower, upper - prediction)
    return np.abs(misses) / np.maximum(reach, 1e-12)
