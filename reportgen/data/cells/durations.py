"""Lengths of time, such as 25:30 and 1h 30m, as numbers."""

import re
from dataclasses import dataclass

import numpy as np

from reportgen.core.days import MINUTES_IN_A_DAY, SECONDS_IN_A_DAY
from reportgen.core.reading import DurationFields
from reportgen.core.table import Floats
from reportgen.data.cells.distinct import ZERO, Shapes
from reportgen.data.cells.quantities import Quantities
from reportgen.data.cells.request import Request

COLONS = re.compile(
    r"(?P<sign>-)?(?P<first>[09]{1,6}):(?P<second>[09]9)(?::(?P<third>[09]9))?(?:[.,](?P<f>[09]+))?"
)
WORDS = re.compile(
    r"(?i)(?:(?P<d>[09]+) ?(?:d|days?|일),? ?)?(?:(?P<h>[09]+) ?(?:h|hrs?|hours?|시간),? ?)?"
    r"(?:(?P<m>[09]+) ?(?:m|mins?|minutes?|분),? ?)?(?:(?P<s>[09]+) ?(?:s|secs?|seconds?|초))?"
)
SECONDS = {"d": SECONDS_IN_A_DAY, "h": 3600, "m": 60, "s": 1}
LENGTH_NAME = re.compile(r"(?i)duration|elapsed|length|run ?time|dauer|소요|재생 ?시간")
MINUTES_NAME = re.compile(r"(?i)(?<![a-z])(min(ute)?s?|mp|pace|lap|mm?:ss)(?![a-z])|\(분\)")


@dataclass(frozen=True)
class _Written:
    """The distinct texts of one shape, with the number in each of its fields."""

    texts: np.ndarray
    fields: dict[str, Floats]
    sign: int


def read_durations(shapes: Shapes, request: Request) -> Quantities | None:
    """None where the column holds something else, which may be clock times."""
    forms = shapes.judge(_form_of)
    cells = int(shapes.counts[shapes.filled].sum())
    if request.kind == "date" or not forms or 2 * shapes.cells_in(list(forms)) <= cells:
        return None
    written = [_lift(forms[s], texts, digits) for s, texts, digits in shapes.digits(list(forms))]
    if not _are_lengths(shapes, written, request):
        return None
    pair = _meaning_of_pairs(written, request)
    unit = "m" if pair == "m:s" else "h"
    values = np.full(len(shapes.ids), np.nan)
    for each in written:
        values[each.texts] = each.sign * _seconds(each.fields, pair) / SECONDS[unit]
    read = int(shapes.distinct.counts[~np.isnan(values)].sum())
    if 2 * read <= cells:
        return None
    by_row = shapes.distinct.spread(values, np.nan)
    symbol = "min" if unit == "m" else "h"
    return Quantities(by_row, symbol=symbol, strays=cells - read, notes={"duration": pair})


def _form_of(shape: str) -> re.Match[str] | None:
    shape = shape.strip()
    if not shape.startswith(("0", "9", "-")):
        return None
    return COLONS.fullmatch(shape) or WORDS.fullmatch(shape)


def _lift(form: re.Match[str], texts: np.ndarray, digits: np.ndarray) -> _Written:
    fields, start = {}, 0
    for name, field in form.groupdict().items():
        if field and name != "sign":
            places = 10.0 ** np.arange(len(field))[::-1]
            fields[name] = (digits[:, start : start + len(field)] - ZERO) @ places
            start += len(field)
    if "f" in fields:
        fields["f"] = fields["f"] / 10.0 ** len(form["f"])
    return _Written(texts, fields, -1 if form.groupdict().get("sign") else 1)


def _are_lengths(shapes: Shapes, written: list[_Written], request: Request) -> bool:
    if request.trained and request.trained.duration:
        return True
    with_colons = [each for each in written if "first" in each.fields]
    if not with_colons:  # 45m alone may be metres
        return any(len(each.fields) > 1 for each in written)
    if request.kind == "number" or LENGTH_NAME.search(request.name):
        return request.trained is None
    counts, impossible = shapes.distinct.counts, 0
    for each in with_colons:
        minutes = 60 * each.fields["first"] + each.fields["second"]
        is_no_clock = (minutes > MINUTES_IN_A_DAY) | (each.sign < 0) | _has_split_seconds(each)
        impossible += counts[each.texts[is_no_clock & (each.fields["second"] < 60)]].sum()
    # One cell that no clock shows is a slip, unless the column is very short.
    return bool(impossible > 1 or 10 * impossible > counts.sum())


def _has_split_seconds(each: _Written) -> bool:
    return "f" in each.fields and "third" not in each.fields


def _meaning_of_pairs(written: list[_Written], request: Request) -> DurationFields:
    """Whether 25:30 is hours and minutes, or minutes and seconds."""
    if request.trained and request.trained.duration:
        return request.trained.duration
    pairs = [each for each in written if "first" in each.fields and "third" not in each.fields]
    # 59:30 beside 1:02:03 is minutes. Excel's own 25:30:00 beside 23:10 is no such sign.
    has_seconds = any(each.fields["third"].any() for each in written if "third" in each.fields)
    if pairs and (has_seconds or any(map(_has_split_seconds, pairs))):
        return "m:s"
    return "m:s" if MINUTES_NAME.search(request.name) else "h:m"


def _seconds(fields: dict[str, Floats], pair: DurationFields) -> Floats:
    if "first" not in fields:
        return np.sum([values * SECONDS[name] for name, values in fields.items()], axis=0)
    first, second, fraction = fields["first"], fields["second"], fields.get("f", 0)
    if "third" in fields:
        seconds = 3600 * first + 60 * second + fields["third"] + fraction
        return np.where((second < 60) & (fields["third"] < 60), seconds, np.nan)
    seconds = (60 * first + second + fraction) * SECONDS[pair[-1]]
    return np.where(second < 60, seconds, np.nan)
