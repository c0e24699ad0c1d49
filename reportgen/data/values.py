"""Python's values, as spreadsheets, JSON and databases give them, into Arrow."""

import datetime as dt
import json
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.data.arrays import MIXED, from_numpy, from_texts

LARGEST_WHOLE = 2**53  # beyond it, a float drops digits


def text_of(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < LARGEST_WHOLE:
        return str(int(value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dt.timedelta) and value >= dt.timedelta(0):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def from_values(values: Sequence[Any]) -> Any:
    kinds = set(map(type, values)) - {type(None)}
    if not kinds:
        return pa.nulls(len(values))
    if kinds == {float}:
        return from_numpy(np.array(values, np.float64))
    if kinds == {dt.date, dt.datetime}:  # a spreadsheet gives midnight as a bare date
        midnight = dt.time()
        values = [dt.datetime.combine(v, midnight) if type(v) is dt.date else v for v in values]
    if _one_arrow_type(kinds, values):
        with suppress(pa.ArrowException, OverflowError, TypeError, ValueError):
            return pa.array(values)
    texts = from_texts([text_of(value) for value in values])
    if not any(issubclass(kind, Real | Decimal) for kind in kinds):
        return texts
    numbers = from_numpy(np.array([_number_of(value) for value in values]))
    return pa.StructArray.from_arrays([texts, numbers], fields=list(MIXED))


def _one_arrow_type(kinds: set[type], values: Sequence[Any]) -> bool:
    if kinds == {dt.time}:  # Arrow would drop a clock time's zone
        return all(value is None or value.tzinfo is None for value in values)
    if all(issubclass(kind, dt.date) for kind in kinds):  # Arrow would give all the first's zone
        zones = [getattr(value, "tzinfo", None) for value in values if value is not None]
        if zones.count(zones[0]) < len(zones):
            return False
    families: list[set[type]] = [{int, float}, {bool}, {dt.date, dt.datetime}, {dt.timedelta}]
    return kinds == {Decimal} or any(kinds <= family for family in families)


def _number_of(value: Any) -> float:
    with suppress(OverflowError, ValueError):
        if isinstance(value, Real | Decimal):
            return float(value)
    return np.nan
