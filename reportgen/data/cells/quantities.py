"""Reading a column of text as numbers, in one format throughout."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from reportgen.core.table import Floats
from reportgen.data.arrays import from_bytes, to_floats
from reportgen.data.cells.decimal_mark import decimal_mark, trimmed_shapes
from reportgen.data.cells.distinct import Shapes
from reportgen.data.cells.numerals import Numeral, numeral_of
from reportgen.data.cells.request import CellError, Mark, Request, are_few

MANY_VALUES = 10  # more distinct numbers than a rating scale has
FEW_WORDS = 5


@dataclass(frozen=True)
class Quantities:
    values: Floats  # by row; may hold infinities
    decimal: Mark | None = None
    symbol: str | None = None
    strays: int = 0
    trimmed: int = 0


def read_quantities(shapes: Shapes, request: Request, known: int) -> Quantities | None:
    """None where the column is not one of numbers. `known` more cells are true numbers."""
    judged = shapes.judge(numeral_of)
    numerals = _without_false_units(shapes, judged, request)
    cells = int(shapes.counts[shapes.filled].sum())
    if request.kind is None and not _is_numeric(shapes, numerals, cells, known):
        return None
    # Leaving out every 1.2k, or every weight in grams, would bend the column, not thin it.
    odd_units = list(judged.keys() - numerals.keys())
    if odd_units and not are_few(shapes.cells_in(odd_units), cells + known):
        row, text = shapes.distinct.example(shapes.texts_in(odd_units))
        raise CellError(
            row,
            f"'{text}' is among numbers in different units. Write the column in one unit, or set "
            f"columns.{request.name}.kind to category.",
            "number",
        )
    if not numerals:
        return Quantities(np.full(len(shapes.distinct.codes), np.nan), strays=cells)
    trimmed = trimmed_shapes(shapes, numerals)
    decimal = decimal_mark(shapes, numerals, request, trimmed)
    mark = decimal or "."
    templates = {s: each.templates[mark] for s, each in numerals.items() if mark in each.templates}
    restored = trimmed if decimal == "," else {}
    templates |= restored
    values = np.full(len(shapes.ids), np.nan)
    for shape, texts, digits in shapes.digits(list(templates)):
        template = np.frombuffer(templates[shape].encode(), np.uint8)
        places = np.flatnonzero(template == ord("#"))
        written = np.tile(template, (len(texts), 1))
        written[:, places] = digits[:, : len(places)]  # any further digit is a unit's, as in m2
        offsets = np.arange(len(texts) + 1, dtype=np.int64) * len(template)
        values[texts] = to_floats(from_bytes(written, offsets))  # Arrow rounds correctly
    symbol = _symbol(shapes, numerals, values)
    strays = cells - shapes.cells_in(list(templates))
    by_row = shapes.distinct.spread(values, np.nan)
    return Quantities(by_row, decimal, symbol, strays, shapes.cells_in(list(restored)))


def _without_false_units(
    shapes: Shapes, numerals: dict[int, Numeral], request: Request
) -> dict[int, Numeral]:
    """`12 kg` is a number where the whole column is in kg. `2nd`, `4B` and `1.2k` are not."""
    bare = {shape: numeral for shape, numeral in numerals.items() if not numeral.has_unit}
    weights: Counter[str | None] = Counter()
    for shape in numerals.keys() - bare.keys():
        weights[numerals[shape].symbol] += int(shapes.counts[shape])
    if not weights:
        return numerals
    [(unit, cells)] = weights.most_common(1)
    carriers = [shape for shape, numeral in numerals.items() if numeral.symbol == unit]
    everything = shapes.cells_in(list(numerals))
    is_measure = (
        request.kind == "number"
        or shapes.texts_in(carriers).sum() > MANY_VALUES
        or any(re.search(r"9[.,][09]|[09] ", shapes.shapes[shape]) for shape in carriers)
    )
    if is_measure and are_few(everything - cells, everything):
        return bare | {shape: numerals[shape] for shape in carriers}
    return bare


def _is_numeric(shapes: Shapes, numerals: dict[int, Numeral], cells: int, known: int) -> bool:
    numbers = shapes.cells_in(list(numerals))
    words, total = cells - numbers, cells + known
    is_number = shapes.texts_in(list(numerals))
    codes = [shape for shape, numeral in numerals.items() if numeral.is_code]
    if codes and not any(numeral.mark for numeral in numerals.values()):
        # Codes keep to one width. A lone 07 among ordinary numbers is a slip.
        widths = {len(shapes.shapes[shape].strip()) for shape in numerals}
        if len(widths) == 1 or not are_few(shapes.cells_in(codes), total):
            return False
    if not words or are_few(words, total):
        return numbers + known > 0
    # With a short scale, as in 1, 2, 3, 4+, the words are levels like the rest.
    is_varied = is_number.sum() + known > MANY_VALUES
    spellings = (shapes.filled[shapes.ids] & ~is_number).sum()
    return bool(is_varied and (5 * words <= total or spellings <= FEW_WORDS))


def _symbol(shapes: Shapes, numerals: dict[int, Numeral], values: Floats) -> str | None:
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
    return symbol and (symbol[:-1] + usual[-1] if symbol.endswith("9") else symbol)
