"""Reading a column as a category, and matching new labels to known ones."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from reportgen.core.names import fold_name
from reportgen.core.reading import ColumnReading
from reportgen.core.table import Column
from reportgen.data.arrays import among, from_texts, to_mask
from reportgen.data.cells.distinct import Distinct
from reportgen.data.cells.request import Request
from reportgen.data.markers import MISSING

WHOLE_WITH_POINT = re.compile(r"(-?\d+)\.0+")
NUMBER = re.compile(r"(-?)(\d+)(?:[.,](\d*))?")


def read_labels(distinct: Distinct, request: Request) -> Column:
    """A category, or for nearly unique text a column of kind text, with no levels."""
    trained_labels = request.trained.value_labels if request.trained else {}
    if value_labels := trained_labels | request.variable.value_labels:
        texts = [
            value_labels.get(_label(text or ""), text or "") for text in distinct.texts.to_pylist()
        ]
        distinct = Distinct(from_texts(texts), distinct.codes)
    folded = pc.utf8_lower(pc.utf8_trim_whitespace(distinct.texts))
    absent = among(folded, sorted(MISSING))
    absent = absent | to_mask(pc.match_substring_regex(folded, "^$"), null=True)
    counts = distinct.counts[~absent]
    if not request.needs_levels and request.kind is None and _is_unique(distinct, counts):
        codes = np.where(absent, -1, np.arange(len(absent))).astype(np.int32)
        examples = tuple(distinct.texts.slice(0, 200).to_pylist())
        return Column(
            ColumnReading(name=request.name, kind="text"), distinct.spread(codes, -1), examples
        )
    weights: Counter[str] = Counter()
    labels = [_label(text or "") for text in distinct.texts.to_pylist()]
    for label, count, is_absent in zip(labels, distinct.counts.tolist(), absent, strict=True):
        if not is_absent:
            weights[label] += count
    usual: dict[str, str] = {}
    ranked = sorted(weights, key=lambda label: (-weights[label], label))
    spelling = {label: usual.setdefault(_word_key(label), label) for label in ranked}
    levels = sorted(usual.values())
    position = {level: index for index, level in enumerate(levels)}
    codes = np.array([position.get(spelling.get(label, ""), -1) for label in labels], np.int32)
    respelled = sum(count for label, count in weights.items() if spelling[label] != label)
    reading = ColumnReading(
        name=request.name, kind="category", respelled_cells=respelled, value_labels=value_labels
    )
    return Column(reading, distinct.spread(codes, -1), tuple(levels))


def without_unused_levels(column: Column) -> Column:
    if column.kind != "category":
        return column
    used = np.bincount(column.values + 1, minlength=len(column.levels) + 1)[1:] > 0
    if used.all():
        return column
    codes = np.append(used.cumsum() - 1, -1).astype(np.int32)[column.values]
    levels = tuple(level for level, is_used in zip(column.levels, used, strict=True) if is_used)
    return replace(column, values=codes, levels=levels)


class KnownLevels:
    """The training levels, found again however another file spells them."""

    def __init__(self, levels: Sequence[str]) -> None:
        self.levels = tuple(levels)
        self._exact = {level: index for index, level in enumerate(levels)}

    @cached_property
    def _loose(self) -> dict[str, int]:
        keys = [loose_key(level) for level in self.levels]
        repeats = Counter(keys)
        return {key: index for index, key in enumerate(keys) if repeats[key] == 1}

    def code_of(self, level: str) -> int | None:
        code = self._exact.get(level)
        return self._loose.get(loose_key(level)) if code is None else code

    def match(self, column: Column) -> Column:
        """The column on the training levels, followed by any that training never saw."""
        codes: list[int] = []
        unseen: list[str] = []
        for level in column.levels:
            if (code := self.code_of(level)) is None:
                code = len(self.levels) + len(unseen)
                unseen.append(level)
            codes.append(code)
        values = np.array([*codes, -1], np.int32)[column.values]
        return replace(column, values=values, levels=(*self.levels, *unseen))


def loose_key(label: str) -> str:
    """The same for 020, 20 and 20.0, and for true and 1."""
    if number := NUMBER.fullmatch(label):
        sign, whole, fraction = number.groups("")
        return f"{sign}{whole.lstrip('0') or '0'}.{fraction.rstrip('0')}"
    key = _word_key(label)
    return {"true": "1.", "false": "0."}.get(key, key)


def label_key(text: str) -> str:
    """The same for all the spellings that are read as one level, and for no others."""
    return _word_key(_label(text))


def _label(text: str) -> str:
    label = unicodedata.normalize("NFC", text).replace("\0", "").strip()
    return whole[1] if (whole := WHOLE_WITH_POINT.fullmatch(label)) else label


def _word_key(label: str) -> str:
    """Case is a slip in a word (Seoul, SEOUL), but may be the meaning in a code (Co, CO; a1B)."""
    folded = fold_name(label).removesuffix(".")
    is_word = (len(folded) > 2 or folded == "no") and not any(map(str.isdigit, folded))
    return folded if is_word else label


def _is_unique(distinct: Distinct, counts: np.ndarray) -> bool:
    """Whether so few labels repeat that a model could learn nothing from them."""
    cells, labels = int(counts.sum()), len(counts)
    if is_prose(distinct.texts.slice(0, 200).to_pylist(), words=6):
        return labels > 0.5 * cells and labels > 4
    return labels > (0.8 if cells >= 50 else 0.9) * cells and cells >= 12


def is_prose(texts: Sequence[str], words: int) -> bool:
    return sum(len((text or "").split()) for text in texts) >= words * max(1, len(texts))
