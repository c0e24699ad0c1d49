"""The limits that a forecast keeps to: those of a share, or the ends of a rating scale."""

import numpy as np

from reportgen.config.schema import Config
from reportgen.core.dated import DatedRows
from reportgen.core.result import Structure
from reportgen.core.table import Floats
from reportgen.forecast.panel import Panel
from reportgen.search.target import kind_of_quantity

EARLIER = 0.8  # of the rows, in order of time


def limits_of_rows(config: Config, dated: DatedRows) -> Structure:
    """As a regression finds them, unless only the newest rows suggest them.

    Whatever grows is close to 100 for a while, and then passes it.
    """
    known = np.flatnonzero(~dated.target.missing())
    in_order = known[np.argsort(dated.days[known], kind="stable")]
    earlier = in_order[: 1 + int(EARLIER * len(in_order))]
    found, before = (
        kind_of_quantity(config, dated.target.take(rows), dated.days[rows])
        for rows in (in_order, earlier)
    )
    return Structure() if found.upper is None or before.upper is None else found


def limits_of_periods(config: Config, dated: DatedRows, panel: Panel) -> Structure:
    """An average keeps to the limits of its rows, and a sum of several does not."""
    handling = panel.handling
    limits = dated.limits or limits_of_rows(config, dated)
    is_added = panel.combine == "sum" and handling.shared_periods > 0
    if is_added or limits.upper is None:
        return Structure(lower=0 if np.nanmin(dated.target.values) >= 0 else None)
    return limits.model_copy(update={"lower": 0}) if handling.gaps_are_zero else limits


def guessed_limit_met(config: Config, limits: Structure, upper_ends: Floats) -> float:
    """NaN unless a range stops at a ceiling that the config did not set."""
    if config.target_kind or limits.upper is None or not (upper_ends >= limits.upper).any():
        return np.nan
    return limits.upper
