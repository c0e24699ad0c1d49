"""Reading a column of text as dates, in one order throughout."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.table import Floats
from reportgen.data.cells.date_forms import MONTHS, ZONES, DateForm, date_form_of
from reportgen.data.cells.days import SECONDS, Dates, civil_days, with_seconds
from reportgen.data.cells.distinct import ZERO, Shapes
from reportgen.data.cells.request import AmbiguousError, CellError, Request, are_few

Fields = dict[str, NDArray[np.int64]]

ORDERS = ("dmy", "mdy", "ymd", "HMS")  # the last for clock times written as 18.00.00
CENTURY_PIVOT = 69  # as strptime has it
MONTH_OF_DAYS = 28
FEW_WORDS = 3


def read_dates(shapes: Shapes, request: Request) -> Dates | None:
    """None where the column is not one of dates."""
    forms = shapes.judge(date_form_of)
    clocks = [shape for shape, form in forms.items() if form.is_clock]
    is_clock = 2 * shapes.cells_in(clocks) > shapes.cells_in(list(forms))
    forms = {shape: form for shape, form in forms.items() if form.is_clock == is_clock}
    cells, shaped = int(shapes.counts[shapes.filled].sum()), shapes.cells_in(list(forms))
    spellings = (shapes.filled[shapes.ids] & ~shapes.texts_in(list(forms))).sum()
    is_dated = 5 * shaped >= 4 * cells or (2 * shaped > cells and spellings <= FEW_WORDS)
    if not forms or not (is_dated or request.kind == "date"):
        return None
    readings = _readings(shapes, forms)
    counts = shapes.distinct.counts
    readable = np.any([~np.isnan(days) for days in readings.values()], axis=0)
    if request.kind is None and not are_few(shaped - int(counts[readable].sum()), shaped):
        return None  # versions, codes or durations that only look like dates
    usual = forms[max(forms, key=lambda shape: int(shapes.counts[shape]))]
    if request.kind is None and usual.may_lack_year and not _are_months(readings[ORDERS[0]]):
        return None
    _check_one_style(shapes, forms)
    order = _choose_order(shapes, readings, usual, request)
    days = readings[order]
    strays = cells - int(counts[~np.isnan(days)].sum())
    date_format = usual.format(_field_names(usual, order) or {})
    values = shapes.distinct.spread(days, np.nan)
    return Dates(values, date_format, is_clock or order == "HMS", strays)


def read_formatted(shapes: Shapes, date_format: str) -> Dates:
    """Dates in the strptime format that the config gives."""
    is_clock = not any(f"%{letter}" in date_format for letter in "YyGcx")
    days = np.full(len(shapes.ids), np.nan)
    for index, text in enumerate(shapes.distinct.texts.to_pylist()):
        with suppress(ValueError, OverflowError):
            moment = datetime.strptime(text.strip(), date_format)
            seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
            days[index] = with_seconds(0, seconds % SECONDS if is_clock else seconds)
    unread = shapes.filled[shapes.ids] & np.isnan(days)
    strays = int(shapes.distinct.counts[unread].sum())
    return Dates(shapes.distinct.spread(days, np.nan), date_format, is_clock, strays)


def _readings(shapes: Shapes, forms: dict[int, DateForm]) -> dict[str, Floats]:
    """Each distinct text's value under each order that might apply."""
    orders = ORDERS if any(form.needs_order for form in forms.values()) else ORDERS[:1]
    readings = {order: np.full(len(shapes.ids), np.nan) for order in orders}
    for shape, texts, digits in shapes.digits(list(forms)):
        form, fields = forms[shape], {}
        for name, span in form.digit_fields().items():
            powers = 10 ** np.arange(span.stop - span.start, dtype=np.int64)[::-1]
            fields[name] = (digits[:, span] - ZERO) @ powers
        for order in orders:
            if (names := _field_names(form, order)) is not None:
                named = {names.get(name, name): values for name, values in fields.items()}
                readings[order][texts] = _days(named, form)
    return readings


def _field_names(form: DateForm, order: str) -> dict[str, str] | None:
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


def _days(fields: Fields, form: DateForm) -> Floats:
    days: Any = 0.0
    if "y" in fields:
        fields["Y"] = fields["y"] + np.where(fields["y"] < CENTURY_PIVOT, 2000, 1900)
    if "Y" in fields:
        month = (
            3 * fields["q"] - 2 if "q" in fields else fields.get("m", MONTHS.get(form.word("b")))
        )
        days = civil_days(fields["Y"], month, fields.get("d", 1))
    if "H" not in fields:
        return days
    hour, minute, second = fields["H"], fields.get("M", 0), fields.get("S", 0)
    exists = (minute < 60) & (second <= 60) & ((hour < 24) | (hour + minute + second == 24))
    if half := form.word("p") or form.word("ko"):
        exists &= hour <= 12
        hour = hour % 12 + (12 if half.startswith(("p", "오후")) else 0)
    offset = 60 * fields.get("zH", 0) + fields.get("zM", 0)
    minutes = 60 * hour + minute + (offset if form.word("sign") == "-" else -offset)
    if not form.word("sign"):
        minutes = minutes - 60 * ZONES.get(form.word("Z"), 0)
    fraction = fields.get("f", 0) / 10 ** len(form.word("f"))
    return np.where(exists, with_seconds(days, 60 * minutes + second + fraction), np.nan)


def _check_one_style(shapes: Shapes, forms: dict[int, DateForm]) -> None:
    """A mix is what a spreadsheet leaves when it has swapped day and month wherever it could."""
    open_shapes = [shape for shape, form in forms.items() if form.needs_order]
    if 0 < len(open_shapes) < len(forms):
        styles = sorted([open_shapes, list(forms.keys() - set(open_shapes))], key=shapes.cells_in)
        raise _mixed(shapes, *(shapes.texts_in(style) for style in styles))


def _mixed(shapes: Shapes, odd: Any, usual: Any) -> CellError:
    (row, text), (_, other) = shapes.distinct.example(odd), shapes.distinct.example(usual)
    problem = f"'{text}' and '{other}' are dates in different formats. Write them all one way."
    return CellError(row, problem, "date")


def _choose_order(
    shapes: Shapes, readings: dict[str, Floats], usual: DateForm, request: Request
) -> str:
    counts = shapes.distinct.counts
    valid = {order: ~np.isnan(days) for order, days in readings.items()}
    weights = {order: int(counts[valid[order]].sum()) for order in readings}
    # Almost any dotted date is also a clock time, so times need cells that cannot be dates.
    as_times = weights.pop("HMS", 0)
    if 5 * max(weights.values()) < 4 * as_times:
        return "HMS"
    tied = [order for order in weights if weights[order] == max(weights.values())]
    best = tied[0]
    for rival in weights:
        odd, proof = valid[rival] & ~valid[best], valid[best] & ~valid[rival]
        if counts[odd].sum() > counts[proof].sum() // 50:
            raise _mixed(shapes, odd, proof)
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
    choices = " or ".join(f"'{usual.format(_field_names(usual, order) or {})}'" for order in tied)
    raise AmbiguousError(
        row,
        f"'{text}' is ambiguous: no date in the column shows which part is the day.",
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


def _are_months(days: Floats) -> bool:
    """Whether nearly all follow the month or quarter before. Days taken for years would not."""
    months = _calendar(days).astype("datetime64[M]").astype(int)
    steps, years = np.diff(months), len(np.unique(months // 12))
    if len(months) < 5 or years >= MONTH_OF_DAYS:
        return False
    return bool(steps.max() <= 12 and np.mean(steps <= 3) > 0.9)
