"""Whether a column identifies people, by the form of its cells or by its name."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow.compute as pc

from reportgen.config.source import ColumnOptions
from reportgen.core.personal import is_ip_address, is_personal, is_plainly_personal
from reportgen.core.table import Column, Floats
from reportgen.data.arrays import Cells, as_digits, as_text, from_numpy
from reportgen.data.cells.together import ColumnOrError
from reportgen.data.private.names import Hint, hint_of
from reportgen.data.private.people import are_peoples_names

SAMPLE = 200
PLAIN_SHARE = 0.1  # of the distinct values; a lone slip does not hide a whole column
PERSONAL_SHARE = 0.6  # a check digit holds for a tenth of any numbers
FEWEST_BY_CHECK_DIGIT = 3
FEWEST_PEOPLE = 6  # fewer short labels are kinds: new or returning, urban or rural
SHORTEST_NUMBER = 1e6  # a phone number without its area code
LONGEST_KIND = 12  # characters
DENSE = 1.25
FLAGS = {"0", "1", "y", "n", "yes", "no", "true", "false"}


def is_private(
    name: str, found: ColumnOrError, cells: Callable[[], Cells], options: ColumnOptions
) -> bool:
    """`found` is the column as it reads without regard to privacy."""
    if options.private is not None:
        return options.private
    hint = None if options.kind in ("number", "date") else hint_of(name)
    if isinstance(found, Column) and found.kind in ("category", "text"):
        texts = _spread(found.levels)
        return _by_form(name, texts) or _labels_fit(hint, texts)
    if not isinstance(found, Column):
        texts = _sample(cells())
        return _by_form(name, texts) or _labels_fit(hint, texts)
    if found.kind == "date":
        return hint == "identity"  # a key such as 20240117 reads as one
    if hint and _numbers_fit(hint, found.values[~found.missing()]):
        return True
    is_long = np.fmax.reduce(found.values, initial=0) >= SHORTEST_NUMBER
    return bool(is_long) and _by_form(name, _sample(cells()))


def _spread(levels: tuple[str, ...]) -> list[str]:
    return [level.strip() for level in levels[:: 1 + len(levels) // SAMPLE] if level]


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


def _labels_fit(hint: Hint | None, texts: list[str]) -> bool:
    if hint is None or {text.lower() for text in texts} <= FLAGS:
        return False
    if hint == "identity" or are_peoples_names(texts):
        return True
    if hint == "name":
        return False
    has_details = any(len(text) > LONGEST_KIND and re.search(r"\d", text) for text in texts)
    return len(texts) >= FEWEST_PEOPLE or has_details


def _numbers_fit(hint: Hint, values: Floats) -> bool:
    distinct = np.unique(values)
    if not len(distinct) or (distinct % 1).any() or distinct[-1] <= 1:
        return False
    if hint == "identity":
        return True
    # Keys have about one length, or number people off; counts and sums do neither.
    has_one_length = distinct[-1] < 10 * distinct[0]
    if hint == "contact":
        return bool(np.median(distinct) >= SHORTEST_NUMBER and (distinct % 100).any())
    if hint == "name" or len(distinct) < FEWEST_PEOPLE:
        return False
    is_dense = distinct[0] > 0 and distinct[-1] - distinct[0] < DENSE * len(distinct)
    return bool(is_dense or (has_one_length and distinct[0] >= 1000))
