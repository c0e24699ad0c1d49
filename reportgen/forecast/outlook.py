"""From the trials to the stored forecast: each series, their total, and last year's."""

import numpy as np

from reportgen.core.forecast import (
    LAST_SEASON,
    LAST_VALUE,
    Backtest,
    Outlook,
    Path,
    SeriesForecast,
    StepScore,
)
from reportgen.core.table import Floats
from reportgen.forecast.backtest import Trials
from reportgen.forecast.gaps import carried_forward, known_mean, or_zero
from reportgen.forecast.panel import Panel, places_of
from reportgen.forecast.totals import SERIES, STEPS, Sums, summed

SERIES_WITH_A_PAST = 12
LEAST_SHOWN, MOST_SHOWN = 30, 400


def shown_periods(panel: Panel) -> int:
    horizon, season = len(panel.numbers) - panel.periods, panel.calendar.rhythm.season
    seasons = 8 if panel.calendar.week else 2 if panel.calendar.base == "D" else 3
    return min(panel.periods, MOST_SHOWN, max(LEAST_SHOWN, seasons * season, 4 * horizon))


def total_past(panel: Panel) -> Floats:
    """In a gap, a series counts with its last known value."""
    filled = carried_forward(panel.values)
    return known_mean(filled, axis=0) if panel.combine == "mean" else or_zero(filled).sum(axis=0)


def paths(panel: Panel, trials: Trials, level: float) -> tuple[Path, list[SeriesForecast]]:
    """All the series together, and each one."""
    chosen, shown = trials.chosen[-1], shown_periods(panel)
    coming = panel.numbers[panel.periods :]
    at = places_of(panel.calendar.a_year_before(coming), panel.numbers[: panel.periods])
    last_year = np.where(at >= 0, panel.values[:, at], np.nan)

    def over(axes: tuple[int, ...]) -> dict[str, Floats]:
        parts = int(np.prod([trials.chosen.shape[axis] for axis in axes]))
        sums = Sums(chosen, trials.lower[-1], trials.upper[-1])
        if axes:
            sums = summed(trials, axes, level)
        divisor = parts if panel.combine == "mean" else 1
        found = {name: each / divisor for name, each in vars(sums).items()}
        return found | _on_last_year(chosen, last_year, axes, panel)

    cells, by_series = over(()), over((STEPS,))
    series = [
        SeriesForecast(
            key=key,
            **{name: cells[name][row].tolist() for name in ("prediction", "lower", "upper")},
            past=panel.values[row, -shown:].tolist() if row < SERIES_WITH_A_PAST else [],
            total=Outlook(**{name: each[row].item() for name, each in by_series.items()}),
        )
        for row, key in enumerate(panel.keys)
    ]
    by_step = over((SERIES,))
    overall = Path(
        **{name: each.tolist() for name, each in by_step.items()},
        past=total_past(panel)[-shown:].tolist(),
        total=Outlook(**{name: each.item() for name, each in over((SERIES, STEPS)).items()}),
    )
    return overall, series


def _on_last_year(
    chosen: Floats, last_year: Floats, axes: tuple[int, ...], panel: Panel
) -> dict[str, Floats]:
    """Like for like: over the series and periods that have a value for last year."""
    both = np.isfinite(last_year)[None]
    now, before, count = (or_zero(each * both).sum(axes)[0] for each in (chosen, last_year, 1.0))
    has_shares = (before > 0) & (now >= 0)
    divisor = np.where(count > 0, count if panel.combine == "mean" else 1, np.nan)
    return {
        "last_year": before / divisor,
        "change": now / np.where(has_shares, before, np.nan) - 1,
        "is_partial": count < np.ones_like(both).sum(axes)[0],
    }


def backtest_summary(panel: Panel, trials: Trials) -> Backtest:
    actual = trials.actual
    naive = LAST_SEASON if LAST_SEASON in trials.forecasts else LAST_VALUE
    misses = {name: np.abs(each - actual) for name, each in trials.forecasts.items()}
    inside = np.where(np.isfinite(actual), trials.inside, np.nan)
    by_step = (
        known_mean(each, axis=(0, 1)) for each in (misses[trials.best], misses[naive], inside)
    )
    total_misses = np.abs(or_zero(trials.chosen - actual).sum(axis=(1, 2)))
    steps_tested = np.isfinite(actual).any(axis=1).sum(axis=1)
    whole = steps_tested == steps_tested.max()
    size = or_zero(np.abs(actual)).sum(axis=(1, 2))
    parts = np.isfinite(actual[whole]).sum(axis=(1, 2)) if panel.combine == "mean" else 1
    return Backtest(
        origins=panel.calendar.names(panel.numbers[trials.origins[:-1]]),
        naive=naive,
        weights={name: each.mean() for name, each in trials.weights.items()},
        steps=[
            StepScore(mae=mae, naive_mae=naive_mae, coverage=coverage)
            for mae, naive_mae, coverage in zip(*by_step, strict=True)
        ],
        share_missed=or_zero(misses[trials.best]).sum() / (size.sum() or np.nan),
        total_share_missed=total_misses[whole].sum() / (size[whole].sum() or np.nan),
        total_mae=(total_misses[whole] / parts).mean(),
    )
