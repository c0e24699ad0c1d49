"""Figures with their captions and legends, and the galleries that hold them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from reportgen.render.blocks.tables import TableBlock
from reportgen.render.painting.drawing import Size, Style

_MARKS: dict[Style, str] = {
    "solid": "——",
    "dashed": "–\xa0–\xa0–",
    "dotted": "·····",
    "circle": "●",
    "square": "■",
    "diamond": "◆",
    "ring": "○",
    "cross": "×",
}


@dataclass(frozen=True)
class Panel:
    """One picture of a figure."""

    src: str  # the address under which it is painted
    alt: str
    size: Size
    heading: str = ""


@dataclass(frozen=True)
class LegendKey:
    """No picture has its legend painted in, so every writer sets these beside it."""

    label: str
    colour: str
    style: Style

    @property
    def mark(self) -> str:
        """As text, for the writers that cannot draw it."""
        return _MARKS[self.style]


@dataclass(frozen=True)
class FigureBlock:
    kind: ClassVar[str] = "figure"
    title: str  # states the finding
    note: str  # how to read it
    images: list[Panel]
    keys: list[LegendKey] = field(default_factory=list)

    @property
    def is_half(self) -> bool:
        return len(self.images) == 1 and self.images[0].size == "half"


@dataclass(frozen=True)
class Gallery:
    """Set side by side where they fit. A table takes half the width."""

    kind: ClassVar[str] = "gallery"
    exhibits: Sequence[FigureBlock | TableBlock]


def gallery(*exhibits: FigureBlock | TableBlock | None) -> Gallery | None:
    present = [each for each in exhibits if each]
    return Gallery(present) if present else None
