"""Which field of 01/02/03 is the day, by the weight of a column's evidence."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.table import Floats
from reportgen.data.cells.date_forms import DateForm
from reportgen.data.cells.distinct import Shapes
from reportgen.data.cells.request import AmbiguousError, CellError, Request

ORDERS = ("dmy", "mdy", "ymd", "HMS")  # the last for clock times written as 18.00.00
OUTWEIGHING = 20  # against so many cells, one proves nothing
MONTH_OF_DAYS = 28


def field_names(form: DateForm, order: str) -> dict[str, str] | None:
    """What the open fields are under an order, or None where the form rules the order out."""
    if not form.needs_order:
        return {}
    first, second, third = (len(form.word(name)) for name in ("first", "second", "third"))
    if order == "ymd" and (first, third) != (2, 2):
        return None
    if order == "HMS" and ((second, third) != (2, 2) or form.word("sep") != "." or form.word("H")):
        return None
    letters = order.replace("y", "Y") if third == 4 else order
    return dict(zip(("first", "second", "third"), letters, strict=True))


def is_lone_slip(odd_cells: int, cells: int) -> bool:
    return odd_cells == 1 and cells > OUTWEIGHING


def mixed_formats(shapes: Shapes, odd: Any, usual: Any) -> CellError:
    (row, text), (_, other) = shapes.distinct.example(odd), shapes.distinct.example(usual)
    problem = f"'{text}' and '{other}' are dates in different formats. Write them all one way."
    return CellError(row, problem, "date")


def choose_order(
    shapes: Shapes, readings: dict[str, Floats], usual: DateForm, request: Request
) -> str:
    counts = shapes.distinct.counts
    valid = {order: ~np.isnan(days) for order, days in readings.items()}
    weights = {order: int(counts[valid[order]].sum()) for order in readings}
    # Almost any dotted date is also a clock time, so times need cells that cannot be dates.
    as_times = weights.pop("HMS", 0)
    if 5 * max(weights.values()) < 4 * as_times:
        return "HMS"
    best = max(weights, key=lambda order: weights[order])
    for rival in weights:
        odd, proof = valid[rival] & ~valid[best], valid[best] & ~valid[rival]
        odd_cells, proof_cells = int(counts[odd].sum()), int(counts[proof].sum())
        if odd_cells > proof_cells // 50 and not (odd_cells == 1 and proof_cells >= 10):
            raise mixed_formats(shapes, odd, proof)
    leads = {order: weights[best] - weight for order, weight in weights.items()}
    tied = [each for each, lead in leads.items() if not lead or is_lone_slip(lead, weights[best])]
    differs = np.any([readings[order] != readings[best] for order in tied], axis=0) & valid[best]
    if len(tied) == 1:
        return best
    if len(likely := _likely_orders(tied, readings, usual)) == 1:
        return likely[0]
    if request.conventions.order in tied:
        return request.conventions.order
    if not differs.any() and request.conventions.is_informed:
        return best
    row, text = shapes.distinct.example(differs if differs.any() else valid[best])
    choices = " or ".join(f"'{usual.format(field_names(usual, order) or {})}'" for order in tied)
    raise AmbiguousError(
        row,
        f"'{text}' is ambiguous: too few dates in the column show which part is the day.",
        "date",
        f"Set columns.{request.name}.date_format to {choices}.",
    )


def _likely_orders(tied: list[str], readings: dict[str, Floats], usual: DateForm) -> list[str]:
    """The orders that remain once custom and the calendar have had their say."""
    dates = {order: _calendar(readings[order]) for order in tied}
    if usual.word("sep") == "." and "dmy" in tied:  # month-first dates are not written with dots
        tied = [order for order in tied if order != "mdy"]
    # A field that takes every value from 1 to 28 is a day of the month, not a two-digit year.
    if "ymd" in tied:
        years = {order: len(np.unique(dates[order].astype("datetime64[Y]"))) for order in tied}
        tied = [order for order in tied if years[order] < MONTH_OF_DAYS] or tied
    return [order for order in tied if _is_regular(dates[order])] or tied


def _calendar(days: Floats) -> NDArray[Any]:
    return np.unique(np.floor(days[~np.isnan(days)]).astype(np.int64)).astype("datetime64[D]")


def _is_regular(dates: NDArray[Any]) -> bool:
    """Whether the dates step evenly, by days or by months."""
    steps = [np.unique(np.diff(dates.astype(f"datetime64[{unit}]")).astype(int)) for unit in "DM"]
    return len(dates) > 4 and any(len(step) == 1 and step[0] > 0 for step in steps)


def are_months(days: Floats) -> bool:
    """Whether nearly all follow the month or quarter before. Days taken for years would not."""
    months = _calendar(days).astype("datetime64[M]").astype(int)
    steps, years = np.diff(months), len(np.unique(months // 12))
    if len(months) < 5 or years >= MONTH_OF_DAYS:
        return False
    return bool(steps.max() <= 12 and np.mean(steps <= 3) > 0.9)
