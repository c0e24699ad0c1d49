"""What a run with `by` shows on the terminal."""

from collections import Counter
from typing import TYPE_CHECKING

from reportgen.cli.terminal import aligned_rows, number, styled

if TYPE_CHECKING:
    from reportgen.core.segments import Overview

LONGEST_VALUE = 40


def ranking(overview: "Overview") -> list[str]:
    rows = [[overview.by.name, "Status", "Rows", "Mean", "MAE", "R2", "Best", "Findings"]]
    for entry in overview.segments:
        value = repr(entry.value)[1:-1][:LONGEST_VALUE]  # a cell may hold a terminal's commands
        row = [value, entry.status.replace("_", " "), f"{entry.rows:,}", "-", "-", "-", "-", ""]
        if figures := entry.figures:
            codes = ", ".join(dict.fromkeys(each.code for each in figures.concerns))
            row[3:] = [*map(number, (figures.mean, figures.mae, figures.r2)), figures.best, codes]
        rows.append(row)
    header, *others = aligned_rows(rows, "<<>>>><<")
    lines = [styled(header, dim=True), *others, ""]
    if differing := [each.term.name for each in overview.comparisons if each.differs]:
        lines.append(f"Effects that differ: {', '.join(differing)}")
    return lines


def tally(statuses: list[str]) -> str:
    return ", ".join(
        f"{count} {name.replace('_', ' ')}" for name, count in Counter(statuses).items()
    )
