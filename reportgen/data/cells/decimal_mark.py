"""Deciding whether a column's points and commas mark decimals or thousands."""

import re

from reportgen.data.cells.distinct import Shapes
from reportgen.data.cells.numerals import MARKS, Numeral
from reportgen.data.cells.request import AmbiguousError, CellError, Mark, Request, are_few


def trimmed_shapes(shapes: Shapes, numerals: dict[int, Numeral]) -> dict[int, str]:
    """Templates for 28.9 as 28.900, if the column may be thousands that lost their last zeros.

    That happens when a program takes 28.900 for a decimal and saves it again.
    """
    proofs = {shape: each.restored for shape, each in numerals.items() if each.mark}
    pointed = [
        s for s, each in numerals.items() if each.is_ambiguous and "." in each.templates["."]
    ]
    if not all(proofs.values()) or shapes.cells_in(pointed) <= shapes.cells_in(list(proofs)):
        return {}
    if proofs:
        # 24 was 24.000 if it is as long as the others' thousands. 850 beside 1.2 is just 850.
        lengths = {numerals[shape].templates["."].lstrip("-").index(".") for shape in pointed}
        for shape, numeral in numerals.items():
            whole = numeral.templates.get(",", "")
            if not numeral.is_ambiguous and whole.count("#") in lengths:
                proofs[shape] = None if "0" in shapes.shapes[shape] else whole + "000"
    return {shape: template for shape, template in proofs.items() if template}


def decimal_mark(
    shapes: Shapes, numerals: dict[int, Numeral], request: Request, trimmed: dict[int, str]
) -> Mark | None:
    """None for a column of whole numbers, which either mark would read alike."""
    proofs = {
        mark: [s for s, each in numerals.items() if each.mark == mark and s not in trimmed]
        for mark in MARKS
    }
    doubtful = [shape for shape, numeral in numerals.items() if numeral.is_ambiguous]
    mark = request.decimal or _weigh(shapes, numerals, proofs, doubtful, request, bool(trimmed))
    if mark is None:
        return None
    misfits = proofs["," if mark == "." else "."]
    fitting = shapes.cells_in(proofs[mark] + doubtful)
    if shapes.cells_in(misfits) > min(fitting // 10, max(2, fitting // 100)):
        problem = f"does not fit the column's decimal mark '{mark}'"
        raise _misfit(shapes, misfits, problem, request.name)
    if trimmed and mark == ",":
        short = [shape for shape in trimmed if not numerals[shape].mark]
        if shapes.cells_in(short) > max(1, int(shapes.counts.sum()) // 100):
            problem = "may or may not have lost a '.000', as other cells have lost their last zeros"
            raise _misfit(shapes, short, problem, request.name)
    return mark


def _weigh(
    shapes: Shapes,
    numerals: dict[int, Numeral],
    proofs: dict[Mark, list[int]],
    doubtful: list[int],
    request: Request,
    may_be_trimmed: bool,
) -> Mark | None:
    """The column's own cells decide where enough of them can, and else the rest of the table."""
    leader = max(MARKS, key=lambda mark: shapes.cells_in(proofs[mark]))
    proven = shapes.cells_in(proofs[leader])
    if not doubtful:
        return leader if proven else None
    if not are_few(proven, proven + shapes.cells_in(doubtful)):
        return leader
    conventions = request.conventions
    separators = {"." if "." in numerals[shape].templates["."] else "," for shape in doubtful}
    customary = None
    if separators == {"."}:
        customary = conventions.trimmed if may_be_trimmed else conventions.point
    elif separators == {","}:
        customary = conventions.trimmed if may_be_trimmed else conventions.comma
    if customary:
        return customary
    # 1,234,567 agrees with the likes of 48,780. A lone 0,500 would overturn them all.
    agrees = leader not in separators
    if conventions.is_informed and (proven > 1 or (proven and agrees)):
        return leader
    raise _ambiguous(shapes, doubtful, request.name)


def _misfit(shapes: Shapes, misfits: list[int], problem: str, name: str) -> CellError:
    row, text = shapes.distinct.example(shapes.texts_in(misfits))
    remedy = f"Write all the column's numbers one way, or correct columns.{name}.decimal."
    return CellError(row, f"'{text}' {problem}. {remedy}", "number")


def _ambiguous(shapes: Shapes, doubtful: list[int], name: str) -> AmbiguousError:
    row, text = shapes.distinct.example(shapes.texts_in(doubtful))
    digits = re.sub(r"[^\d.,]", "", text).strip(".")
    by_point, by_comma = digits.replace(",", ""), digits.replace(".", "").replace(",", ".")
    return AmbiguousError(
        row,
        f"'{text}' is ambiguous: its separator may mark decimals or thousands.",
        "number",
        f"Set columns.{name}.decimal to '.' to read it as {by_point}, or to ',' to read it as "
        f"{by_comma}.",
    )
