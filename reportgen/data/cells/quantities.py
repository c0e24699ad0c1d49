"""Reading a column of text as numbers, in one format throughout."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reportgen.core.table import Floats
from reportgen.data.arrays import Mask, from_bytes, from_numpy, to_floats
from reportgen.data.cells.decimal_mark import decimal_mark, trimmed_shapes
from reportgen.data.cells.distinct import Shapes
from reportgen.data.cells.numerals import Numeral, numeral_of
from reportgen.data.cells.request import SCALE_POINTS, CellError, Mark, Request, are_few
from reportgen.data.cells.strays import too_alike
from reportgen.data.cells.suffixes import Numerals, settle_suffixes
from reportgen.data.markers import UNIT

FEW_WORDS = 5
LABEL = re.compile(r"(?=.*\d)[^\W_]+([-/][^\W_]+)*")  # 651-1, 12A, C536


@dataclass(frozen=True)
class Quantities:
    values: Floats  # by row; may hold infinities
    decimal: Mark | None = None
    symbol: str | None = None
    strays: int = 0
    notes: dict[str, Any] = field(default_factory=dict)  # further fields of the ColumnReading
    sides: Any = None  # as a Column has them


def read_quantities(shapes: Shapes, request: Request, true_numbers: Floats) -> Quantities | None:
    """None where the column is not one of numbers. A spreadsheet has `true_numbers` besides."""
    known = len(true_numbers)
    judged = shapes.judge(numeral_of)
    numerals = settle_suffixes(shapes, judged, request, true_numbers)
    if request.kind is None and not _is_numeric(shapes, judged, numerals, known):
        return None
    cells = int(shapes.counts[shapes.filled].sum())
    _check_one_unit(shapes, list(judged.keys() - numerals.keys()), cells + known, request.name)
    if not numerals:
        return Quantities(np.full(len(shapes.distinct.codes), np.nan), strays=cells)
    trimmed = trimmed_shapes(shapes, numerals)
    decimal = decimal_mark(shapes, numerals, request, trimmed)
    mark = decimal or "."
    restored = trimmed if decimal == "," else {}
    templates = {s: each.templates[mark] for s, each in numerals.items() if mark in each.templates}
    templates |= restored
    read = {shape: numerals[shape] for shape in templates}
    values = _values(shapes, templates, read)
    symbol = _symbol(shapes, numerals, values)

    def cells_where(holds: Callable[[Numeral], bool]) -> int:
        return shapes.cells_in([shape for shape, numeral in read.items() if holds(numeral)])

    notes = {
        "trimmed_cells": shapes.cells_in(list(restored)),
        "multiplied_cells": cells_where(lambda numeral: numeral.is_multiplied),
        "flagged_cells": cells_where(lambda numeral: numeral.is_flagged),
        "cells_above_limit": cells_where(lambda numeral: numeral.limit == "above"),
        "cells_below_limit": cells_where(lambda numeral: numeral.limit == "below"),
    }
    limits = notes["cells_above_limit"] + notes["cells_below_limit"]
    if limits == cells > 1 and not known and not request.trained:
        row, text = shapes.distinct.example(shapes.texts_in(list(read)))
        problem = f"holds only limits such as '{text}', and no measurement. Use it as a category."
        raise CellError(row, problem)
    below = shapes.texts_in([shape for shape in read if read[shape].limit == "below"])
    notes["halves_limits"] = _halves_limits(values, below, request, true_numbers)
    if notes["halves_limits"]:
        values[below & (values > 0)] /= 2
    strays = cells - shapes.cells_in(list(read))
    above = shapes.texts_in([shape for shape in read if read[shape].limit == "above"])
    sides = shapes.distinct.spread(above.astype(np.int8) - below, 0) if limits else None
    return Quantities(shapes.distinct.spread(values, np.nan), decimal, symbol, strays, notes, sides)


def _values(shapes: Shapes, templates: dict[int, str], numerals: Numerals) -> Floats:
    """By distinct text. Its digits are written into its template, which Arrow rounds correctly."""
    values = np.full(len(shapes.ids), np.nan)
    for shape, texts, digits in shapes.digits(list(templates)):
        power = f"e{numerals[shape].power}" if numerals[shape].power else ""
        template = np.frombuffer((templates[shape] + power).encode(), np.uint8)
        places = np.flatnonzero(template == ord("#"))
        written = np.tile(template, (len(texts), 1))
        written[:, places] = digits[:, : len(places)]  # any further digit is a unit's, as in m2
        offsets = np.arange(len(texts) + 1, dtype=np.int64) * len(template)
        values[texts] = to_floats(from_bytes(written, offsets))
    return values


def _halves_limits(values: Floats, below: Mask, request: Request, true_numbers: Floats) -> bool:
    """`<1` lies between 0 and 1, but `<1900` among years lies near 1900."""
    if request.trained:
        return request.trained.halves_limits
    if not below.any():
        return True
    measured = np.append(values[~below], true_numbers)
    return not np.fmax.reduce(measured, initial=np.nan) < 1.5 * values[below].min()


def _is_numeric(shapes: Shapes, judged: Numerals, numerals: Numerals, known: int) -> bool:
    total = int(shapes.counts[shapes.filled].sum()) + known
    are_bands = not known and all(numeral.limit for numeral in judged.values())  # <=50K, >50K
    if are_bands or _are_codes(shapes, numerals, total):
        return False
    # Cells in a second unit are numbers too, and will stop the run.
    numerals = {s: each for s, each in judged.items() if UNIT.fullmatch(each.suffix)} | numerals
    is_number = shapes.texts_in(list(numerals))
    unread = shapes.filled[shapes.ids] & ~is_number
    words = int(shapes.distinct.counts[unread].sum())
    if is_number.sum() + known <= SCALE_POINTS:
        return bool(numerals or known) and _is_short_scale(shapes, numerals, unread, total)
    if 5 * words > total and unread.sum() > FEW_WORDS:
        return False
    alike = too_alike(shapes, unread)
    return alike is None or not _are_labels(shapes, numerals, alike)


def _are_codes(shapes: Shapes, numerals: Numerals, total: int) -> bool:
    codes = [shape for shape, numeral in numerals.items() if numeral.is_code]
    if not codes or any(numeral.mark for numeral in numerals.values()):
        return False
    # Codes keep to one width. A lone 07 among ordinary numbers is a slip.
    widths = {len(shapes.shapes[shape].strip()) for shape in numerals}
    return len(widths) == 1 or not are_few(shapes.cells_in(codes), total)


def _is_short_scale(shapes: Shapes, numerals: Numerals, unread: Mask, total: int) -> bool:
    """Whether a few distinct numbers are all there is. In 1, 2, 3, 4+ each is a level instead."""
    odd = [shape for shape, numeral in numerals.items() if numeral.suffix]
    if all(numeral.is_whole for numeral in numerals.values()):
        odd += [shape for shape, numeral in numerals.items() if numeral.is_annotated]
    unusual = int(shapes.distinct.counts[unread | shapes.texts_in(odd)].sum())
    if not unusual:
        return True
    unread = unread | shapes.texts_in([shape for shape in odd if numerals[shape].suffix])
    return are_few(unusual, total) and too_alike(shapes, unread) is None


def _are_labels(shapes: Shapes, numerals: Numerals, alike: Mask) -> bool:
    """Whether the column names things, as lots 412 and 651-1 do. 10-15 is a range instead."""
    if not all(numeral.is_whole and not numeral.symbol for numeral in numerals.values()):
        return False
    examples = shapes.distinct.texts.filter(from_numpy(alike)).slice(0, 200).to_pylist()
    texts = [text.strip() for text in examples]
    spans = [re.fullmatch(r"(\d{1,15})-(\d{1,15})", text) for text in texts]
    are_ranges = all(span and int(span[1]) < int(span[2]) for span in spans)
    return all(map(LABEL.fullmatch, texts)) and not are_ranges


def _check_one_unit(shapes: Shapes, odd_units: list[int], cells: int, name: str) -> None:
    if odd_units and not are_few(shapes.cells_in(odd_units), cells):
        row, text = shapes.distinct.example(shapes.texts_in(odd_units))
        raise CellError(
            row,
            f"'{text}' is among numbers in different units. Write the column in one unit, or set "
            f"columns.{name}.kind to category.",
            "number",
        )


def _symbol(shapes: Shapes, numerals: Numerals, values: Floats) -> str | None:
    carriers: dict[str | None, list[int]] = {}
    for shape, numeral in numerals.items():
        carriers.setdefault(numeral.symbol, []).append(shape)
    bare = shapes.texts_in(carriers.pop(None, []))
    if not carriers:
        return None
    symbol, *others = sorted(carriers, key=lambda each: -shapes.cells_in(carriers[each]))
    clashing = shapes.texts_in(carriers[others[0]]) if others else np.zeros_like(bare)
    if symbol == "%" and not others and not (np.abs(values[bare]) > 1).any():
        clashing = bare & (np.abs(values) > 0)  # 0.05 beside 5% may mean the same, or not
    _, usual = shapes.distinct.example(shapes.texts_in(carriers[symbol]))
    if clashing.any():
        row, text = shapes.distinct.example(clashing)
        problem = f"'{text}' and '{usual}' are in different units. Write the column in one unit."
        raise CellError(row, problem, "number")
    if symbol and symbol.endswith("9"):  # the masked digit of m2
        return symbol[:-1] + re.findall(r"\d", usual)[-1]
    return symbol
