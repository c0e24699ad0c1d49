"""What a slide says, before it has a place on any template."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import assert_never

from reportgen.core.conclusions import Tone
from reportgen.core.result import Result
from reportgen.render.blocks import text
from reportgen.render.blocks.figures import FigureBlock, Gallery
from reportgen.render.blocks.tables import TableBlock
from reportgen.render.blocks.view import Block
from reportgen.render.sections.outline import ReportSection

FEWEST, MOST = 5, 11  # after the cover
ONLY_IF_SHORT = "/"  # as a slide's section, since none can have this name
Exhibit = FigureBlock | TableBlock | text.Tiles


@dataclass(frozen=True)
class Point:
    text: str
    tone: Tone | None = None


@dataclass(frozen=True)
class Slide:
    title: str  # states the finding
    exhibit: Exhibit | None = None
    points: Sequence[Point] = ()  # the most telling first; any that do not fit are in the notes
    footnote: str = ""
    details: Sequence[str] = ()  # for the notes
    section: str = ""  # that must be in the report for it to be shown
    is_background: bool = False  # the first to go from a full deck


@dataclass(frozen=True)
class Story:
    slides: Sequence[Slide]
    caution: str = ""  # shown on the cover and above every exhibit


def points(*lines: str) -> list[Point]:
    return [Point(line) for line in lines if line]


def sentences(prose: str) -> list[str]:
    return re.split(r"(?<=\.) (?![^(“‘]*[)”’])", prose)


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def checks_passed(result: Result) -> dict[str, int]:
    statuses = [check.status for check in result.checks]
    passed = statuses.count("passed")
    return {"count": passed, "total": passed + statuses.count("flagged")}


def chosen(slides: Iterable[Slide | None], sections: Sequence[ReportSection]) -> list[Slide]:
    """Those of the report's sections, and of others only as a short deck needs them."""
    present, listed = [each for each in slides if each], {"", *(each.name for each in sections)}
    by_need = sorted(present, key=lambda each: (each.section not in listed, each.is_background))
    count = min(MOST, max(FEWEST, sum(each.section in listed for each in present)))
    return [
        replace(each, details=[*each.details, *details_of(each.section, sections)])
        for each in present
        if any(each is other for other in by_need[:count])
    ]


def details_of(name: str, sections: Sequence[ReportSection]) -> list[str]:
    """The words of a section, without its tables and figures."""
    blocks = [block for each in sections if each.name == name for block in each.blocks]
    prose = [each for each in blocks if not isinstance(each, TableBlock | FigureBlock | Gallery)]
    return [line for block in prose for line in in_words(block)]


def notes(slide: Slide) -> list[str]:
    """All that it says, uncut, and then its details."""
    lines = [slide.title, *(each.text for each in slide.points)]
    lines += in_words(slide.exhibit) if slide.exhibit else []
    said: list[str] = []
    for line in [*lines, slide.footnote, *slide.details]:
        if not any(line.strip().rstrip(".") in earlier for earlier in said):
            said.append(line)
    return said


def in_words(block: Block) -> Iterator[str]:
    match block:
        case text.Heading() | text.Paragraph() | text.Assessment():
            yield block.text
        case text.Bullets():
            yield from block.lines
        case text.Tiles():
            yield from (f"{tile.heading}: {tile.number}. {tile.detail}" for tile in block.tiles)
        case text.AdviceList():
            for each in block.entries:
                yield f"{each.badge}: {each.title}. {each.text} {each.remedy_label} {each.remedy}"
        case text.Statistics() | text.Glossary():
            yield from map(" ".join, block.entries)
        case text.Contents():
            pass
        case TableBlock():
            yield from (block.title, block.note)
            for row in block.rows:
                yield "; ".join(f"{column.heading}: {c.text}" for column, c in row if c.text)
        case FigureBlock():
            yield from (block.title, block.note)
        case Gallery():
            for exhibit in block.exhibits:
                yield from in_words(exhibit)
        case _:
            assert_never(block)
