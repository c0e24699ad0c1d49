"""Dates of birth, which with a postcode or so tell who a row is."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from reportgen.core.table import Column
from reportgen.data.roles.name_hints import words_of

_NAME = re.compile(
    r"(?:^| )(?:dob|d o b|date ?(?:of )?birth|birth ?(?:date|day|dt)|b ?(?:date|day)|brthdtc?"
    r"|geburtsdatum)(?: |$)|^(?:date )?(?:born|birth)(?: on| at)?$|naissance|nacimiento"
    r"|생년 ?월일|생일|출생 ?(?:일|년월일)"
)
_OF_AN_EVENT = re.compile(r"[발파]생일")  # the day that something happened
_WHOLE_DATE = re.compile(r"\d{6}|\d+\W+\w+\W+\d+|\w+\W+\d+\W+\d{4}|\d+년\s*\d+월\s*\d+")
_DIGITS = re.compile(r"(?:1[89]|20)?\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])")
SAMPLE = 200
DATED_SHARE = 0.6


def names_a_birth(name: str) -> bool:
    words = " ".join(words_of(name))
    return bool(_NAME.search(words)) and not _OF_AN_EVENT.search(words)


def noting_births(column: Column, sources: Iterable[Column] = ()) -> Column:
    """`sources` are what it is derived from."""
    if column.kind != "date" or column.reading.time_of_day:
        return column
    if not (names_a_birth(column.name) or any(each.reading.birth_date for each in sources)):
        return column
    return replace(column, reading=column.reading.model_copy(update={"birth_date": True}))


def spells_birth_dates(column: Column) -> bool:
    """In a form that was not read as dates, as 650126 is, so that no year can stand for them."""
    if column.kind == "date" or not names_a_birth(column.name):
        return False
    if column.kind == "number":
        numbers = np.unique(column.values[~column.missing()][:SAMPLE])
        if not (numbers >= 10_000).any():
            return False
        dated = [_DIGITS.fullmatch(f"{each:06.0f}") for each in numbers]
    else:
        dated = [_WHOLE_DATE.search(level[:100]) for level in column.levels[:SAMPLE]]
    return sum(map(bool, dated)) > DATED_SHARE * len(dated)
