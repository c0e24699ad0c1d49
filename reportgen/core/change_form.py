"""Whether a target's changes, gaps and errors are shares of a figure, or differences from it."""

import re
from typing import Literal, get_args

from reportgen.core.forecast import Scale
from reportgen.core.result import Result
from reportgen.core.segments import Overview
from reportgen.core.units import description, says_percent, says_share

# `points` is a difference between percentages.
ChangeForm = Literal["relative", "difference", "points"]

_RATE = re.compile(r"(?<![a-z])(rate|ratio|growth|inflation)s?(?![a-z])|[율률](?![가-힣])")
_DEGREES = ("°C", "°F", "℃", "℉")
LARGEST_PERCENTAGE = 1000


def scale_of(record: Result | Overview) -> Scale:
    """An overview has the first in `Scale` that any of its segments has."""
    if isinstance(record, Overview):
        found = (own.scale for _, own in record.forecasts)
        return min(found, key=get_args(Scale).index, default="plain")
    if record.structure.target_kind == "share":
        return "percent" if record.structure.upper == 100 else "fraction"
    return "signed" if record.data.column(record.data.target).min < 0 else "plain"


def change_form(
    record: Result | Overview, label: str, unit: str, is_a_share: bool = False
) -> ChangeForm:
    """Not stored, since the target's `label` and `unit` can be edited before a new rendering.

    `is_a_share` is the config's word for it. Rows that crowd against 100 may as well be rooms.
    """
    if record.forecast and record.forecast.combine == "sum":
        return "relative"
    scale, words = scale_of(record), description(record.data.target, label, unit)
    if says_percent(words):
        # Under a name alone, 0.45 may be 45%, and 50,000 is no percentage.
        return "points" if unit or 1 < _size(record) <= LARGEST_PERCENTAGE else "difference"
    if scale in ("percent", "fraction") and not unit:
        is_percent = scale == "percent" and (is_a_share or says_share(words))
        return "points" if is_percent else "difference"
    # A rate may be a percentage, beside which a relative change would be read as points.
    # A temperature's or a balance's zero is only a point on its scale.
    has_no_ratios = scale == "signed" or unit in _DEGREES or _RATE.search(words)
    return "difference" if has_no_ratios else "relative"


def _size(record: Result | Overview) -> float:
    """How far the target gets from zero. An overview has only its segments' means."""
    if isinstance(record, Overview):
        return max((abs(each.figures.mean) for each in record.segments if each.figures), default=0)
    target = record.data.column(record.data.target)
    return max(-target.min, target.max)
