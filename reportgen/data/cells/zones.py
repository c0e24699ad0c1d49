"""Times that say where their clock is. A row keeps its local time, with the instant beside it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.core.days import MINUTES_IN_A_DAY, SECONDS_IN_A_DAY
from reportgen.core.reading import ColumnReading
from reportgen.core.table import Floats
from reportgen.data.arrays import from_numpy
from reportgen.data.cells.days import Dates, native_dates
from reportgen.data.cells.request import CellError

SEVERAL = "several"
NEAR_UTC = 60  # minutes: such a clock may show UTC itself in another season


def clock_of(dates: Dates) -> dict[str, Any]:
    """The fields of its reading that say which clock a column is on."""
    offsets = _offsets(dates)
    zone = None
    if offsets.any() and dates.zone:
        zone = dates.zone
    elif len(offsets) and np.abs(offsets).min() > NEAR_UTC:
        hours, minutes = divmod(abs(int(offsets[0])), 60)
        zone = f"{'-' if offsets[0] < 0 else '+'}{hours:02}:{minutes:02}"
        zone = SEVERAL if np.ptp(offsets) else zone
    return {"local_time": not _is_utc(offsets), "zone": zone}


def on_trained_clock(dates: Dates, trained: ColumnReading) -> Dates:
    """New rows' times, as the model learnt them."""
    if dates.instants is None:
        return dates
    if not trained.local_time:
        return replace(dates, values=dates.instants)
    if trained.zone is None or not _is_utc(_offsets(dates)):
        return dates
    if trained.zone == SEVERAL:
        raise CellError(
            int(np.isnan(dates.values).argmin()),
            "its times are in UTC, but the model learnt from local times with several offsets. "
            "Write them in local time.",
        )
    ticks = from_numpy(np.round(dates.instants * SECONDS_IN_A_DAY * 1e3)).cast(pa.int64())
    return replace(dates, values=native_dates(ticks.cast(pa.timestamp("ms", trained.zone))).values)


def _offsets(dates: Dates) -> Floats:
    if dates.instants is None:
        return np.empty(0)
    minutes = np.round((dates.values - dates.instants) * MINUTES_IN_A_DAY)
    return minutes[~np.isnan(minutes)]


def _is_utc(offsets: Floats) -> bool:
    return len(offsets) > 0 and not offsets.any()
