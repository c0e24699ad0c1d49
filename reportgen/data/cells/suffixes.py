"""What the letters after a column's numbers are: multipliers, status flags or a unit."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from reportgen.core.table import Floats
from reportgen.data.cells.distinct import Shapes
from reportgen.data.cells.numerals import MYRIADS, TENS, Numeral
from reportgen.data.cells.request import SCALE_POINTS, Request, are_few
from reportgen.data.markers import CURRENCY, UNIT

Numerals = dict[int, Numeral]  # by shape

POWERS = {"K": 3, "k": 3, "M": 6, "B": 9, "mn": 6, "bn": 9, "Mio": 6, "Mrd": 9}
POWERS |= {"thousand": 3, "million": 6, "billion": 9, "trillion": 12, "lakh": 5, "crore": 7}
POWERS |= {word.title(): power for word, power in POWERS.items() if len(word) > 1}
POWERS |= {"천": 3, "千": 3} | {a + b: TENS[a] + MYRIADS[b] for a in TENS for b in MYRIADS}
# More often metres, a flag, tesla and a team, so they multiply only money, or beside a k or 억.
DOUBTFUL_POWERS = {"m": 6, "b": 9, "T": 12, "조": 12}
MULTIPLIER = re.compile(rf"({'|'.join(POWERS | DOUBTFUL_POWERS)})\.? ?({CURRENCY}|[명개건人])?")
SPACED_UNIT = re.compile(r"[09] [KMB]$")  # kelvin, molar and bytes
MAX_GAP = 3  # digits. 12B among house numbers is no twelve billion
STATUS = re.compile(r"(?!cr|dr)[bcdefnprsuz]{1,2}|[bcd][def][ipu]|[ADEPRU]")  # not credit, debit
SHORT_LABEL = re.compile(r"[09]9?[A-Za-z]+")  # flat 12b, or 50p


def settle_suffixes(
    shapes: Shapes, numerals: Numerals, request: Request, true_numbers: Floats
) -> Numerals:
    """The numerals less those whose suffix has no meaning in this column."""
    if not any(numeral.suffix for numeral in numerals.values()):
        return numerals
    numerals = numerals | _multiplied(shapes, numerals, request, true_numbers)
    numerals = numerals | _flagged(shapes, numerals, request, len(true_numbers))
    numerals = numerals | _measured(shapes, numerals, request, len(true_numbers))
    return {shape: numeral for shape, numeral in numerals.items() if not numeral.suffix}


def _multiplied(
    shapes: Shapes, numerals: Numerals, request: Request, true_numbers: Floats
) -> Numerals:
    trained = request.trained
    suffixes = {numeral.suffix for numeral in numerals.values()} - {""}
    has_company = bool(suffixes & {"k", "K", "억"})
    was_multiplied = bool(trained and trained.multiplied_cells)
    found: Numerals = {}
    for shape, numeral in numerals.items():
        parts = MULTIPLIER.fullmatch(numeral.suffix)
        if not parts or (trained and trained.symbol == numeral.suffix):
            continue
        if "e" in "".join(numeral.templates.values()).lower():
            continue  # it has an exponent already
        symbol = numeral.symbol or parts[2]
        if parts[1] in DOUBTFUL_POWERS and not (symbol or has_company or was_multiplied):
            continue
        power = POWERS.get(parts[1]) or DOUBTFUL_POWERS[parts[1]]
        found[shape] = replace(
            numeral, symbol=symbol, suffix="", restored=None, is_multiplied=True, power=power
        )
    if was_multiplied:
        return found
    if len(suffixes) == 1 and not len(true_numbers) and _are_spaced_units(shapes, found, numerals):
        return {}
    for power in sorted({numeral.power for numeral in found.values()}):
        if _stands_apart(shapes, numerals | found, power, true_numbers):
            return {shape: numeral for shape, numeral in found.items() if numeral.power < power}
    return found


def _are_spaced_units(shapes: Shapes, found: Numerals, numerals: Numerals) -> bool:
    """Whether the column is all such as `293 K`."""
    spaced = [s for s in found if not found[s].symbol and SPACED_UNIT.search(shapes.shapes[s])]
    return len(spaced) == len(numerals)


def _stands_apart(shapes: Shapes, numerals: Numerals, power: int, true_numbers: Floats) -> bool:
    """Whether a multiplier would put its cells far above all those with a smaller one, or none."""
    carriers, lesser = [], []
    for shape, numeral in numerals.items():
        if numeral.power == power:
            carriers.append(shape)
        elif numeral.power < power and "9" in shapes.shapes[shape]:  # 0 fits any scale
            lesser.append(shape)
    lesser_cells = shapes.cells_in(lesser) + int(np.count_nonzero(true_numbers))
    if are_few(lesser_cells, lesser_cells + shapes.cells_in(carriers)):
        return False
    lengths = [max(_lengths(numerals[shape])) for shape in lesser]
    lengths.append(len(f"{np.abs(true_numbers).max(initial=0):.0f}"))
    smallest = min(min(_lengths(numerals[shape])) for shape in carriers)
    return smallest - max(lengths) > MAX_GAP


def _lengths(numeral: Numeral) -> list[int]:
    """How many digits it has before the decimal mark, for each mark that fits."""
    wholes = (template.lstrip("-").partition(".")[0] for template in numeral.templates.values())
    return [len(whole) + numeral.power for whole in wholes]


def _flagged(shapes: Shapes, numerals: Numerals, request: Request, known: int) -> Numerals:
    """`1.02 e` is an estimate where other cells go without. A letter on every cell is a unit."""
    bare = [shape for shape, numeral in numerals.items() if not numeral.suffix]
    symbols = {numerals[shape].symbol for shape in bare}
    found = {
        shape: replace(numeral, suffix="", is_flagged=True)
        for shape, numeral in numerals.items()
        if STATUS.fullmatch(numeral.suffix)
        and not SHORT_LABEL.fullmatch(shapes.shapes[shape].strip())
        and (not bare or numeral.symbol in symbols)
    }
    if request.trained and request.trained.flagged_cells:
        return found
    may_be_units = all(UNIT.fullmatch(numerals[shape].suffix) for shape in found)
    if may_be_units or 4 * (shapes.cells_in(bare) + known) < shapes.cells_in(list(found)):
        return {}
    return found


def _measured(shapes: Shapes, numerals: Numerals, request: Request, known: int) -> Numerals:
    """`12 kg` and `8GB` are numbers where the whole column is in that unit. `2nd` is not."""
    carriers = defaultdict(list)
    for shape, numeral in numerals.items():
        if numeral.suffix and not numeral.symbol:
            carriers[numeral.suffix].append(shape)
    if not carriers:
        return {}
    unit = max(carriers, key=lambda suffix: shapes.cells_in(carriers[suffix]))
    usual = carriers[unit]
    is_measure = (
        request.kind == "number"
        or UNIT.fullmatch(unit)
        or shapes.texts_in(usual).sum() > SCALE_POINTS
        or any(re.search(r"9[.,][09]|[09] ", shapes.shapes[shape]) for shape in usual)
    )
    everything = shapes.cells_in(list(numerals)) + known
    if not is_measure or not are_few(everything - shapes.cells_in(usual), everything):
        return {}
    return {shape: replace(numerals[shape], symbol=unit, suffix="") for shape in usual}
