"""What a run with `by` shows on the terminal."""

from collections import Counter
from typing import TYPE_CHECKING

from reportgen.cli.terminal import aligned_rows, number, styled

if TYPE_CHECKING:
    from reportgen.core.segments import Overview, SegmentFigures

LONGEST_VALUE = 40


def ranking(overview: "Overview") -> list[str]:
    headings = ["Forecast", "From", "To"] if overview.forecast else ["Mean", "MAE", "R2"]
    if overview.quantile:
        headings = ["Mean", "Pinball"]
    rows = [[overview.by.name, "Status", "Rows", *headings, "Best", "Findings"]]
    for entry in overview.segments:
        value = repr(entry.value)[1:-1][:LONGEST_VALUE]  # a cell may hold a terminal's commands
        cells = [*"-" * len(headings), "-", ""]
        if figures := entry.figures:
            codes = ", ".join(dict.fromkeys(each.code for each in figures.concerns))
            cells = [*map(number, _numbers(overview, figures)), figures.best, codes]
        rows.append([value, entry.status.replace("_", " "), f"{entry.rows:,}", *cells])
    header, *others = aligned_rows(rows, "<<>" + ">" * len(headings) + "<<")
    lines = [styled(header, dim=True), *others, ""]
    if differing := [each.term.name for each in overview.comparisons if each.differs]:
        lines.append(f"Effects that differ: {', '.join(differing)}")
    return lines


def _numbers(overview: "Overview", figures: "SegmentFigures") -> tuple[float, ...]:
    if figures.forecast:
        total = figures.forecast.total
        return total.prediction, total.lower, total.upper
    if overview.quantile:
        return figures.mean, figures.pinball
    return figures.mean, figures.mae, figures.r2


def tally(statuses: list[str]) -> str:
    return ", ".join(
        f"{count} {name.replace('_', ' ')}" for name, count in Counter(statuses).items()
    )
