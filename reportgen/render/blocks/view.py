"""A section's content, and the blocks that it is read as."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from reportgen.render.blocks import text
from reportgen.render.blocks.figures import FigureBlock, Gallery
from reportgen.render.blocks.tables import TableBlock
from reportgen.render.wording.phrases import Wording

Block = (
    text.Heading
    | text.Paragraph
    | text.Assessment
    | text.Bullets
    | text.Tiles
    | text.AdviceList
    | text.Statistics
    | text.Glossary
    | text.Contents
    | TableBlock
    | FigureBlock
    | Gallery
)
Composition = Iterator[Block | None]


class View(ABC):
    """Users' templates read a view's fields, so those keep their names (docs/templates.md)."""

    @abstractmethod
    def compose(self, say: Wording) -> Composition:
        """The blocks in reading order, with None for any that this run lacks."""

    def blocks(self, say: Wording) -> list[Block]:
        return [block for block in self.compose(say) if block]
