"""The side-by-side table as LaTeX that needs no package."""

import re
import unicodedata

from reportgen.render.blocks.tables import TableBlock
from reportgen.render.page import Page
from reportgen.render.sections.paper import regressions, side_by_side

_ESCAPES = str.maketrans(
    {each: f"\\{each}" for each in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "−": "$-$", "×": r"$\times$", "\xa0": "~"}
    # After a row's end, a bracket or a star would be read as part of that command.
    | {"[": "{[}", "]": "{]}", "*": "{*}", "`": r"\`{}", '"': "''", "“": "``", "”": "''"}
    | {each: f"$^{digit}$" for digit, each in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
    | {"≤": r"$\leq$", "≥": r"$\geq$", "µ": r"$\mu$", "μ": r"$\mu$"}
)


def escaped(text: str) -> str:
    printable = (" " if unicodedata.category(each) in ("Cc", "Zl", "Zp") else each for each in text)
    return "".join(printable).translate(_ESCAPES)


def _label(text: str) -> str:
    """x^2 with its power raised."""
    parts = re.split(r"(?<=[\w)])\^(-?[0-9]+(?:\.[0-9]+)?)", text)
    return "".join(f"$^{{{part}}}$" if at % 2 else escaped(part) for at, part in enumerate(parts))


def _number(text: str) -> str:
    return re.sub(
        r"(?:\{\*\})+$", lambda stars: f"$^{{{'*' * stars[0].count('*')}}}$", escaped(text)
    )


def latex_table(page: Page) -> str:
    """With every term. Empty where the run has no regression table."""
    tables = regressions(page)
    if not tables:
        return ""
    table = side_by_side(page, tables, whole=True)
    terms = {term.name for each in tables for term in each.terms}
    return _typeset(table, rule_before=2 * len(terms))


def _typeset(table: TableBlock, rule_before: int) -> str:
    def line(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    body = [
        line([(_number if column.is_number else _label)(cell.text) for column, cell in row])
        for row in table.rows
    ]
    body.insert(rule_before, r"\hline")
    lines = [
        r"\begin{table}[htbp]",
        r"\centering",
        rf"\caption{{{escaped(table.title)}}}",
        rf"\begin{{tabular}}{{l{'c' * (len(table.columns) - 1)}}}",
        r"\hline",
        line([escaped(column.heading) for column in table.columns]),
        r"\hline",
        *body,
        r"\hline",
        r"\end{tabular}",
        rf"\par\smallskip{{\footnotesize {escaped(table.note)}\par}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
