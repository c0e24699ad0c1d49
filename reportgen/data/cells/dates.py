"""Reading a column of text as dates, in one order throughout."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.days import SECONDS_IN_A_DAY
from reportgen.core.table import Floats
from reportgen.data.arrays import Mask
from reportgen.data.cells.centuries import STRPTIME_LAST_YEAR, choose_last_year, ending_in
from reportgen.data.cells.date_forms import MONTHS, ZONES, DateForm, date_form_of
from reportgen.data.cells.date_order import (
    ORDERS,
    are_months,
    choose_order,
    field_names,
    is_lone_slip,
    mixed_formats,
)
from reportgen.data.cells.days import Dates, civil_days, with_seconds
from reportgen.data.cells.distinct import ZERO, Shapes
from reportgen.data.cells.request import Request, are_few

Fields = dict[str, NDArray[np.int64]]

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
    odd_style = _odd_style(shapes, forms)
    if is_lone_slip(shapes.cells_in(odd_style), shaped):
        forms = {shape: form for shape, form in forms.items() if shape not in odd_style}
    readings = _readings(shapes, forms)
    short_years = shapes.texts_in([shape for shape, form in forms.items() if form.has_short_year])
    last_years = {
        order: _settle_century(days, short_years, request)
        for order, days in readings.items()
        if order != "HMS"
    }
    counts = shapes.distinct.counts
    readable = np.any([~np.isnan(days) for days in readings.values()], axis=0)
    if request.kind is None and not are_few(shaped - int(counts[readable].sum()), shaped):
        return None  # versions, codes or durations that only look like dates
    usual = forms[max(forms, key=lambda shape: int(shapes.counts[shape]))]
    if request.kind is None and usual.may_lack_year and not are_months(readings[ORDERS[0]]):
        return None
    if odd_style := _odd_style(shapes, forms):
        others = list(forms.keys() - set(odd_style))
        raise mixed_formats(shapes, shapes.texts_in(odd_style), shapes.texts_in(others))
    order = choose_order(shapes, readings, usual, request)
    days = readings[order]
    strays = cells - int(counts[~np.isnan(days)].sum())
    date_format = usual.format(field_names(usual, order) or {})
    values = shapes.distinct.spread(days, np.nan)
    last_year, instants = last_years.get(order), None
    if any(form.has_zone for form in forms.values()):
        in_utc = _readings(shapes, forms, in_utc=True)[order]
        if last_year:
            in_utc[short_years] = ending_in(in_utc[short_years], last_year)
        instants = shapes.distinct.spread(in_utc, np.nan)
    return Dates(values, date_format, is_clock or order == "HMS", strays, last_year, instants)


def read_formatted(shapes: Shapes, date_format: str, request: Request) -> Dates:
    """Dates in the strptime format that the config gives."""
    is_clock = not any(f"%{letter}" in date_format for letter in "YyGcx")
    days, in_utc = np.full((2, len(shapes.ids)), np.nan)
    for index, text in enumerate(shapes.distinct.texts.to_pylist()):
        with suppress(ValueError, OverflowError):
            moment = datetime.strptime(text.strip(), date_format)
            for found, zone in ((days, UTC), (in_utc, moment.tzinfo or UTC)):
                seconds = moment.replace(tzinfo=zone).timestamp()
                found[index] = with_seconds(0, seconds % SECONDS_IN_A_DAY if is_clock else seconds)
    unread = shapes.filled[shapes.ids] & np.isnan(days)
    strays = int(shapes.distinct.counts[unread].sum())
    last_year = _settle_century(days, np.full(len(days), "%y" in date_format), request)
    instants = None
    if "%z" in date_format or date_format.endswith("Z"):
        in_utc = ending_in(in_utc, last_year) if last_year else in_utc
        instants = shapes.distinct.spread(in_utc, np.nan)
    values = shapes.distinct.spread(days, np.nan)
    return Dates(values, date_format, is_clock, strays, last_year, instants)


def _settle_century(days: Floats, short_years: Mask, request: Request) -> int | None:
    """Moves the dates that have two-digit years, and returns the last year that they may have."""
    if not short_years.any():
        return None
    trained = request.trained
    if trained and trained.last_year:
        last_year = trained.last_year
    elif trained and "%y" in (trained.date_format or ""):  # stored before centuries were chosen
        last_year = STRPTIME_LAST_YEAR
    else:
        last_year = choose_last_year(days[short_years])
    days[short_years] = ending_in(days[short_years], last_year)
    return last_year


def _readings(
    shapes: Shapes, forms: dict[int, DateForm], in_utc: bool = False
) -> dict[str, Floats]:
    """Each distinct text's value under each order that might apply."""
    orders = ORDERS if any(form.needs_order for form in forms.values()) else ORDERS[:1]
    readings = {order: np.full(len(shapes.ids), np.nan) for order in orders}
    for shape, texts, digits in shapes.digits(list(forms)):
        form, fields = forms[shape], {}
        for name, span in form.digit_fields().items():
            powers = 10 ** np.arange(span.stop - span.start, dtype=np.int64)[::-1]
            fields[name] = (digits[:, span] - ZERO) @ powers
        for order in orders:
            if (names := field_names(form, order)) is not None:
                named = {names.get(name, name): values for name, values in fields.items()}
                readings[order][texts] = _days(named, form, in_utc)
    return readings


def _days(fields: Fields, form: DateForm, in_utc: bool) -> Floats:
    days: Any = 0.0
    if "y" in fields:
        fields["Y"] = 2000 + fields["y"]  # until the whole column settles the century
    if "Y" in fields:
        month = fields.get("m", MONTHS.get(form.word("b")))
        if "q" in fields:
            month = 3 * fields["q"] - 2
        days = civil_days(fields["Y"], month, fields.get("d", 1))
    if "H" not in fields:
        return days
    hour, minute, second = fields["H"], fields.get("M", 0), fields.get("S", 0)
    exists = (minute < 60) & (second <= 60) & ((hour < 24) | (hour + minute + second == 24))
    if half := form.word("p") or form.word("ko"):
        exists &= hour <= 12
        hour = hour % 12 + (12 if half.startswith(("p", "오후")) else 0)
    minutes = 60 * hour + minute - (_minutes_ahead(fields, form) if in_utc else 0)
    fraction = fields.get("f", 0) / 10 ** len(form.word("f"))
    return np.where(exists, with_seconds(days, 60 * minutes + second + fraction), np.nan)


def _minutes_ahead(fields: Fields, form: DateForm) -> Any:
    if not form.word("sign"):
        return 60 * ZONES.get(form.word("Z"), 0)
    offset = 60 * fields.get("zH", 0) + fields.get("zM", 0)
    return -offset if form.word("sign") == "-" else offset


def _odd_style(shapes: Shapes, forms: dict[int, DateForm]) -> list[int]:
    """The rarer shapes, where some leave their order open and some do not.

    A mix is what a spreadsheet leaves when it has swapped day and month wherever it could.
    """
    open_shapes = [shape for shape, form in forms.items() if form.needs_order]
    closed_shapes = [shape for shape, form in forms.items() if not form.needs_order]
    return min(open_shapes, closed_shapes, key=shapes.cells_in)
