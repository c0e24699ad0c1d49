"""Whether a column identifies people, by the form of its cells or by its name."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow.compute as pc

from reportgen.config.source import ColumnOptions
from reportgen.core.personal import (
    has_check_digit,
    is_ip_address,
    is_long_number,
    is_personal,
    is_plainly_personal,
)
from reportgen.core.table import Column, Floats
from reportgen.data.arrays import Cells, as_digits, as_text, from_numpy
from reportgen.data.cells.together import ColumnOrError
from reportgen.data.private.births import spells_birth_dates
from reportgen.data.private.names import Hint, hint_of
from reportgen.data.private.people import are_peoples_names, are_plainly_names, are_surely_names

SAMPLE = 200
SEARCHED = 20_000  # levels, for the few that are plainly personal
FEWEST_PLAIN = 2
PLAIN_SHARE = 0.1  # of the distinct values; a lone slip does not hide a whole column
PERSONAL_SHARE = 0.6  # a check digit holds for a tenth of any numbers
FEWEST_BY_CHECK_DIGIT = 3
FEWEST_PEOPLE = 6  # fewer short labels are kinds: new or returning, urban or rural
MANY_PEOPLE = 20  # more than there are kinds of most things
SHORTEST_NUMBER = 1e6  # a phone number without its area code
LONGEST_KIND = 12  # characters
DENSE = 1.25
FLAGS = {"0", "1", "y", "n", "yes", "no", "true", "false"}
# K12, C-0042, Patient 7, a UUID; but not 18-24 or 65+.
_KEY = re.compile(r"[^\W\d]+(?:[ #-]{1,2}[^\W\d]*)?\d[\w-]*|\d{3,}|(?=.*\d)[\da-fA-F-]{8,}")
_NAME_OR_HANDLE = re.compile(r"[\w.'-]+|[^\Wa-z\d][\w.'-]*(?:,? [^\Wa-z\d][\w.'-]*){1,3}")
# As a number, a Korean mobile has lost its 0.
_BARE_PHONE = re.compile(r"(?:82)?10[2-9]\d{7}|1?[2-9]\d\d[2-9]\d{6}")


def is_private(
    name: str, found: ColumnOrError, cells: Callable[[], Cells], options: ColumnOptions
) -> bool:
    """`found` is the column as it reads without regard to privacy."""
    if options.private is not None:
        return options.private
    is_quantity = options.kind in ("number", "date")
    if isinstance(found, Column) and not is_quantity and spells_birth_dates(found):
        return True
    hint = None if is_quantity else hint_of(name)
    if isinstance(found, Column) and found.kind in ("category", "text"):
        texts = _spread(found.levels)
        searched = _spread(found.levels, SEARCHED)
        return _by_form(name, texts) or _labels_fit(hint, texts) or _has_a_few(searched)
    if not isinstance(found, Column):
        texts = _sample(cells())
        return _by_form(name, texts) or _labels_fit(hint, texts) or _has_a_few(texts)
    if found.kind == "date":
        return hint in ("identity", "numbered")  # a key such as 20240117 reads as one
    if hint and _numbers_fit(hint, found.values[~found.missing()]):
        return True
    is_long = np.fmax.reduce(found.values, initial=0) >= SHORTEST_NUMBER
    return bool(is_long) and _by_form(name, _sample(cells()))


def _spread(levels: tuple[str, ...], most: int = SAMPLE) -> list[str]:
    return [level.strip() for level in levels[:: 1 + len(levels) // most] if level]


def _sample(cells: Cells) -> list[str]:
    filled = cells.drop_null()
    rows = np.arange(0, len(filled), 1 + len(filled) // (10 * SAMPLE))
    texts = as_text(as_digits(filled.take(from_numpy(rows))))
    return _spread(tuple(pc.unique(texts).to_pylist()))


def _by_form(name: str, texts: list[str]) -> bool:
    if not texts:
        return False
    if sum(map(is_plainly_personal, texts)) >= PLAIN_SHARE * len(texts):
        return True
    personal = [text for text in texts if is_personal(text)]
    if re.search(r"(?i)version|build|release|firmware|버전", name):  # 10.2.0.1 is no address there
        personal = [text for text in personal if not is_ip_address(text)]
    if len(personal) < FEWEST_BY_CHECK_DIGIT and all(map(str.isdigit, personal)):
        return False
    # Phone numbers come in many forms, of which only some are known.
    punctuated = sum(not text.isdigit() for text in personal)
    return len(personal) >= PERSONAL_SHARE * len(texts) or 3 * punctuated >= len(texts)


def _has_a_few(texts: list[str]) -> bool:
    long = [text for text in texts if is_long_number(text)]
    checked = sum(map(has_check_digit, long))
    if checked < PERSONAL_SHARE * len(long):  # bar codes, of which some pass by chance
        checked = 0
    return checked + sum(map(is_plainly_personal, texts)) >= FEWEST_PLAIN


def _labels_fit(hint: Hint | None, texts: list[str]) -> bool:
    if hint is None:
        return are_surely_names(texts)
    if {text.lower() for text in texts} <= FLAGS:
        return False
    if hint == "role":
        return are_plainly_names(texts)
    if hint == "identity" or are_peoples_names(texts):
        return True
    if hint == "name":
        return False
    if len(texts) >= FEWEST_PEOPLE and (hint == "line" or _most_are(_KEY, texts)):
        return True
    if hint == "numbered":
        return _most_are(_KEY, texts) or len(texts) >= MANY_PEOPLE
    if len(texts) >= MANY_PEOPLE and (hint == "contact" or _most_are(_NAME_OR_HANDLE, texts)):
        return True
    details = sum(len(text) > LONGEST_KIND and bool(re.search(r"\d", text)) for text in texts)
    return 3 * details >= len(texts)


def _most_are(form: re.Pattern[str], texts: list[str]) -> bool:
    return sum(bool(form.fullmatch(text[:100])) for text in texts) >= PERSONAL_SHARE * len(texts)


def _numbers_fit(hint: Hint, values: Floats) -> bool:
    if hint in ("name", "role"):
        return False
    distinct, counts = np.unique(values, return_counts=True)
    if not len(distinct) or (distinct % 1).any() or distinct[-1] <= 1:
        return False
    if hint == "identity":
        return True
    if hint == "line":
        return bool(np.median(distinct) >= SHORTEST_NUMBER)
    if hint == "contact":
        sample = distinct[:: 1 + len(distinct) // SAMPLE]
        are_phones = all(_BARE_PHONE.fullmatch(f"{each:.0f}") for each in sample)
        return are_phones and len(distinct) >= FEWEST_PEOPLE and bool((distinct % 100).any())
    if len(distinct) < MANY_PEOPLE:
        return False
    first, span = distinct[0], distinct[-1] - distinct[0]
    if first >= 10_000 and (span < first / 100 or (hint == "numbered" and span < first / 10)):
        return True  # a shared prefix, as in 20240017
    if span >= DENSE * len(distinct):
        return False
    if first >= 1000 and span < first / 5:
        return True
    # Counts can fill a range too, but not from 1001, nor in order, nor each as often as the next.
    in_order = bool((np.diff(values) >= 0).all())
    is_regular = in_order or counts.min() == counts.max()
    return bool(first in (1001, 10_001, 100_001) or (first in (0, 1, 101) and is_regular))
