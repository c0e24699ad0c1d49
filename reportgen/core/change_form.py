"""Whether a target's changes, gaps and errors are shares of a figure, or differences from it."""

import re
from typing import Literal, get_args

from reportgen.core.forecast import Scale
from reportgen.core.result import Result
from reportgen.core.segments import Overview

# `points` is a difference between percentages.
ChangeForm = Literal["relative", "difference", "points"]

_PERCENT = re.compile(r"%|(?<![a-z])(per ?cent(age)?|pct)(?![a-z])|퍼센트|백분율")
_RATE = re.compile(r"(?<![a-z])(rate|ratio|growth|inflation)s?(?![a-z])|[율률](?![가-힣])")
_WORD_BREAK = re.compile("(?<=[a-z])(?=[A-Z])")
_DEGREES = ("°C", "°F", "℃", "℉")


def scale_of(record: Result | Overview) -> Scale:
    """An overview has the first in `Scale` that any of its segments has."""
    if isinstance(record, Overview):
        found = (own.scale for _, own in record.forecasts)
        return min(found, key=get_args(Scale).index, default="plain")
    if record.structure.target_kind == "share":
        return "percent" if record.structure.upper == 100 else "fraction"
    return "signed" if record.data.column(record.data.target).min < 0 else "plain"


def change_form(record: Result | Overview, label: str, unit: str) -> ChangeForm:
    """Not stored, since the target's `label` and `unit` can be edited before a new rendering."""
    scale = scale_of(record)
    # A unit overrules the names: a `rate` in dollars is no percentage.
    names = _WORD_BREAK.sub(" ", unit or f"{record.data.target} {label}").lower()
    if scale in ("percent", "fraction") and not unit:
        return "points" if scale == "percent" else "difference"
    if _PERCENT.search(names):
        return "points"
    # A rate may be a percentage, beside which a relative change would be read as points.
    # A temperature's or a balance's zero is only a point on its scale.
    has_no_ratios = scale == "signed" or unit in _DEGREES or _RATE.search(names)
    is_an_average = record.forecast is None or record.forecast.combine == "mean"
    return "difference" if has_no_ratios and is_an_average else "relative"
