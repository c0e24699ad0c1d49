"""`by` with `forecast`: what the segments' forecasts share, and their one table."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from reportgen.config.forecast import ONE_SERIES
from reportgen.config.schema import Config
from reportgen.core.dated import DatedRows, Nature
from reportgen.core.result import Structure
from reportgen.core.segments import Coming, Overview, SegmentFigures
from reportgen.core.table import Column
from reportgen.data.arrays import from_numpy
from reportgen.data.roles.dataset import give_roles
from reportgen.data.roles.dated import ADDED_COLUMNS
from reportgen.data.typed import TypedTable
from reportgen.forecast.panel import FEWEST_PERIODS
from reportgen.workflows.forecast_files import as_csv, as_frame, key_cells
from reportgen.workflows.forecast_limits import limits_of_rows

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Shared:
    """What the whole table settles, so that the segments' forecasts can be set side by side."""

    until: float | None  # the day that most segments reach
    nature: Nature
    limits: Structure

    def given_to(self, dated: DatedRows) -> DatedRows:
        return replace(dated, until=self.until, nature=self.nature, limits=self.limits)


def with_shared_series(config: Config, typed: TypedTable, labels: Column) -> tuple[Config, Shared]:
    """With the time and the series as found in the whole table."""
    by, ahead = config.by, config.forecast
    assert by
    assert ahead
    dated = give_roles(config, typed).dated
    assert dated
    if by.column in (dated.time, *dated.time_parts):
        problem = f"'{by.column}' is part of the forecast's time. Segment by another column."
        raise config.document.error([(("by",), problem)])
    if by.column in ADDED_COLUMNS:
        problem = f"forecast.csv has its own '{by.column}'. Rename the column."
        raise config.document.error([(("by",), problem)])
    per = ahead.per
    if dated.per:  # else the table may have more keys than are sought, and a segment few enough
        per = [each.name for each in dated.per if each.name != by.column] or [ONE_SERIES]
    if "min_rows" not in by.model_fields_set:
        by = by.model_copy(update={"min_rows": FEWEST_PERIODS})
    ahead = ahead.model_copy(update={"time": dated.time, "per": per})
    shared = Shared(_reached(dated, labels), dated.nature, limits_of_rows(config, dated))
    return config.model_copy(update={"by": by, "forecast": ahead}), shared


def _reached(dated: DatedRows, labels: Column) -> float | None:
    """The median, which one segment's mistyped year cannot move."""
    seen = np.isfinite(dated.days) & ~dated.target.missing()
    latest = np.full(len(labels.levels), -np.inf)
    np.maximum.at(latest, labels.values[seen], dated.days[seen])
    known = np.sort(latest[np.isfinite(latest)])
    return float(known[len(known) // 2]) if len(known) else None


def shared_periods(reported: Iterable[SegmentFigures]) -> Coming | None:
    """Those that most of the sound segments forecast; of equals, the latest."""
    owned = [(each.is_sound, each.forecast.coming) for each in reported if each.forecast]
    candidates = [own for is_sound, own in owned if is_sound] or [own for _, own in owned]
    counts = Counter(tuple(own.periods) for own in candidates)
    return max(candidates, key=lambda own: (counts[tuple(own.periods)], own.periods), default=None)


def combined_csv(overview: Overview) -> bytes:
    assert overview.forecast
    rows, names = list(overview.forecast_rows()), [overview.by.name, *overview.per]
    columns = [key_cells([row[0][at] for row in rows]) for at in range(len(names))]
    columns.append(key_cells([row[1] for row in rows]))
    numbers = np.array([row[2:] for row in rows], float).reshape(-1, len(ADDED_COLUMNS))
    columns += [from_numpy(each.copy()) for each in numbers.T]
    return as_csv([*names, overview.forecast.time, *ADDED_COLUMNS], columns)


def combined_frame(overview: Overview) -> "pd.DataFrame":
    assert overview.forecast
    names = [overview.by.name, *overview.per]
    return as_frame(names, overview.forecast.time, overview.forecast_rows())
