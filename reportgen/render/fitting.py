"""Fits the summary to page one, as the typesetter measures it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from reportgen.render.blocks.figures import FigureBlock, Gallery
from reportgen.render.blocks.view import Block
from reportgen.render.documents.markup import markup
from reportgen.render.page import Page
from reportgen.render.painting.drawing import WIDTHS
from reportgen.render.processes import RenderProcesses
from reportgen.render.sections.first_page import FirstPage
from reportgen.render.sections.outline import ReportSection

# In inches.
TALLEST, BESIDE_A_LIST = 3.1, 2.2
AXIS_HEIGHT, TALLEST_ROW = 0.5, 0.36  # of a chart that lists names
SAFETY = 0.12
WITHOUT_PAGES = 0.7  # what a row grows by where nothing is measured

Row = list[str]  # the addresses of pictures that stand side by side


def fitted(
    page: Page, sections: list[ReportSection], summary: Sequence[Block], processes: RenderProcesses
) -> list[ReportSection]:
    """The sections, with the pictures of `summary` at their final heights in `page.drawings`."""

    addresses = [address for row in picture_rows(summary) for address in row]

    def room_left(section: ReportSection) -> float:
        sizes = {address: page.drawings[address].pixels for address in addresses}
        typesetter = processes.worker("typesetter")
        height, width = typesetter.call("room_left", markup(page, [section]), sizes)
        return float(height * WIDTHS["full"] / width - SAFETY)

    has_page_one = bool(sections) and isinstance(sections[0].view, FirstPage)
    if has_page_one and "pdf" in page.config.output.formats:
        return [_fitted(page, sections[0], room_left), *sections[1:]]
    rows = picture_rows(summary)
    _grow(page, rows, WITHOUT_PAGES * len(rows))
    return sections


def picture_rows(blocks: Sequence[Block]) -> list[Row]:
    rows: list[Row] = []
    has_gap = False
    for block in blocks:
        for figure in block.exhibits if isinstance(block, Gallery) else [block]:
            if not isinstance(figure, FigureBlock):
                continue
            joins = has_gap and figure.is_half
            if joins:
                rows[-1].append(figure.images[0].src)
            else:
                rows.append([figure.images[0].src])
            has_gap = figure.is_half and not joins
    return rows


def _fitted(
    page: Page, section: ReportSection, room_left: Callable[[ReportSection], float]
) -> ReportSection:
    while (room := room_left(section)) < -SAFETY:
        assert isinstance(section.view, FirstPage)
        if (view := section.view.shorter(page)) is None:
            return section
        section = replace(section, view=view, blocks=view.blocks(page.say))
    _grow(page, picture_rows(section.blocks), max(room, 0))
    return section


def _tallest(page: Page, row: Row) -> list[float]:
    """A short list stays low, and keeps the chart beside it from towering over it."""
    drawings = [page.drawings[address] for address in row]
    names = [len(each.y.categories) or math.inf for each in drawings]
    own = [min(TALLEST, AXIS_HEIGHT + TALLEST_ROW * count) for count in names]
    shared = max(min(own), BESIDE_A_LIST)
    return [max(min(most, shared), each.height) for most, each in zip(own, drawings, strict=True)]


def _grow(page: Page, rows: list[Row], room: float) -> None:
    """Evenly, with what one row cannot use going to the others."""

    def most_growth(row: Row) -> float:
        heights = (page.drawings[address].height for address in row)
        return max(most - now for most, now in zip(_tallest(page, row), heights, strict=True))

    for done, row in enumerate(sorted(rows, key=most_growth)):
        growth = min(most_growth(row), room / (len(rows) - done))
        room -= growth
        for address, most in zip(row, _tallest(page, row), strict=True):
            drawing = page.drawings[address]
            page.drawings[address] = replace(drawing, height=min(drawing.height + growth, most))
