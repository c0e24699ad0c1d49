"""`forecast.csv`, and the backtests' own forecasts."""

import codecs
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from reportgen.core.charts import Charts, Histogram, Points
from reportgen.core.forecast import Forecast, ForecastRow
from reportgen.core.result import Result
from reportgen.core.table import Floats, Rows
from reportgen.core.terms import MISSING_LEVEL
from reportgen.data.arrays import Cells, from_numpy, from_texts
from reportgen.data.output.delimited import delimited_lines
from reportgen.data.roles.dated import ADDED_COLUMNS
from reportgen.forecast.backtest import Trials
from reportgen.forecast.panel import Panel
from reportgen.store.names import FORECAST, TEST_PREDICTIONS

if TYPE_CHECKING:
    import pandas as pd

MOST_TEST_ROWS = 200_000  # the largest series come first
# A forecast's figures are drawn from its result.
NO_CHARTS = Charts(
    target=Histogram(edges=[], counts=[]),
    features=[],
    correlations=None,
    paths=[],
    standardised={},
    losses=[],
    effects=[],
    predicted=Points(x=[], y=[]),
    residuals=Histogram(edges=[], counts=[]),
    quantiles=Points(x=[], y=[]),
    leverage=None,
    learning=None,
    timeline=None,
    fitted=None,
    surface=None,
)


def forecast_files(result: Result, panel: Panel, trials: Trials) -> dict[str, bytes]:
    forecast = result.forecast
    assert forecast is not None
    periods = from_texts(panel.calendar.names(panel.numbers))
    keys = list(map(key_cells, zip(*panel.keys, strict=True)))
    ranged = {"prediction": trials.chosen, "lower": trials.lower, "upper": trials.upper}

    def table(cells: tuple[Rows, ...], numbers: dict[str, Floats], with_origin: bool) -> bytes:
        series, trial, step = cells
        origin = trials.origins[trial]
        header = [*forecast.per, forecast.time, *(["origin"] if with_origin else []), *numbers]
        columns = [each.take(from_numpy(series)) for each in keys]
        columns.append(periods.take(from_numpy(origin + step)))
        if with_origin:
            columns.append(periods.take(from_numpy(origin)))
        columns += [from_numpy(each[trial, series, step]) for each in numbers.values()]
        return as_csv(header, columns)

    def cells_of(wanted: np.ndarray, most: int | None = None) -> tuple[Rows, ...]:
        return tuple(each[:most].copy() for each in np.nonzero(wanted.transpose(1, 0, 2)))

    is_present = np.zeros(trials.actual.shape, bool)
    is_present[-1] = True
    tested = cells_of(np.isfinite(trials.actual), MOST_TEST_ROWS)
    return {
        FORECAST: table(cells_of(is_present), ranged, with_origin=False),
        TEST_PREDICTIONS: table(tested, {"actual": trials.actual} | ranged, with_origin=True),
    }


def key_cells(levels: Sequence[str]) -> Cells:
    return from_texts(["" if level == MISSING_LEVEL else level for level in levels])


def as_csv(header: list[str], columns: list[Cells]) -> bytes:
    content = b"".join(delimited_lines(header, [columns], ","))
    return content if content.isascii() else codecs.BOM_UTF8 + content  # for Excel


def forecast_frame(forecast: Forecast) -> "pd.DataFrame":
    rows = (
        (series.key, *cells)
        for series in forecast.series
        for cells in zip(
            forecast.periods, series.prediction, series.lower, series.upper, strict=True
        )
    )
    return as_frame(forecast.per, forecast.time, rows)


def as_frame(per: list[str], time: str, rows: Iterable[ForecastRow]) -> "pd.DataFrame":
    import pandas as pd

    flat = [
        (*(None if level == MISSING_LEVEL else level for level in key), *cells)
        for key, *cells in rows
    ]
    frame = pd.DataFrame(flat, columns=[*per, time, *ADDED_COLUMNS])
    frame[time] = pd.to_datetime(frame[time], format="ISO8601")
    return frame
