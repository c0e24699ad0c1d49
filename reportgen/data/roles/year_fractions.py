"""A year with a fraction, as R writes a monthly series, turned into the date that it is."""

import numpy as np

from reportgen.config.schema import Config
from reportgen.core.table import Arrangement, Column, Columns
from reportgen.data.cells.days import YEAR_FRACTION, days_of_year_fractions, months_of
from reportgen.data.roles.given import is_automatic
from reportgen.data.roles.years import FIRST_YEAR, LAST_YEAR

LEAST_YEARS = 2  # under which there is no season to gain


def as_date(config: Config, columns: Columns, found: Arrangement, stepped: bool) -> Column | None:
    """Only where the config leaves the models, and that column, to reportgen.

    `stepped` says that `where` or `derive` computes with it.
    """
    column = columns.get(found.time or "")
    if column is None or column.kind != "number" or found.time_parts or stepped:
        return None
    options = config.columns.get(column.name)
    is_taken = (options and options.kind) or column.name == config.focus
    if is_taken or config.by or config.forecast or not is_automatic(config):
        return None
    years = column.values[~column.missing()]
    months, are_exact = months_of(years)
    is_monthly = are_exact.all() and len(np.unique(months % 12)) in (4, 12)
    are_years = years.min() >= FIRST_YEAR and years.max() <= LAST_YEAR
    if not (is_monthly and are_years) or np.ptp(years) < LEAST_YEARS:
        return None
    reading = column.reading.model_copy(update={"kind": "date", "date_format": YEAR_FRACTION})
    return Column(reading, days_of_year_fractions(column.values))
