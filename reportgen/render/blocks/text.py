"""The blocks that are words alone. All text is plain: a writer escapes it for its format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from reportgen.core.conclusions import Tone
from reportgen.core.findings import Severity


@dataclass(frozen=True)
class Heading:
    """Within a section, whose own title is one level above."""

    kind: ClassVar[str] = "heading"
    text: str


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar[str] = "paragraph"
    text: str
    role: Literal["plain", "verdict", "note", "equation", "colophon"] = "plain"


@dataclass(frozen=True)
class Assessment:
    """A sentence on whether to trust the report, coloured by its tone."""

    kind: ClassVar[str] = "assessment"
    text: str
    tone: Tone


@dataclass(frozen=True)
class Bullets:
    kind: ClassVar[str] = "bullets"
    lines: Sequence[str]


@dataclass(frozen=True)
class Tile:
    heading: str
    number: str
    detail: str


@dataclass(frozen=True)
class Tiles:
    """Key figures, side by side."""

    kind: ClassVar[str] = "tiles"
    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Advice:
    """A finding in words."""

    code: str
    severity: Severity
    badge: str  # the severity, in the reader's language
    title: str
    text: str
    remedy_label: str
    remedy: str


@dataclass(frozen=True)
class AdviceList:
    kind: ClassVar[str] = "advice"
    entries: Sequence[Advice]


@dataclass(frozen=True)
class Statistics:
    """Names with their values, run together in a line."""

    kind: ClassVar[str] = "statistics"
    entries: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Glossary:
    """Terms with their meanings."""

    kind: ClassVar[str] = "glossary"
    entries: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Contents:
    """Where the writer lists the other sections, with its format's links or page numbers."""

    kind: ClassVar[str] = "contents"


def bullets(lines: Sequence[str]) -> Bullets | None:
    return Bullets(lines) if lines else None


def advice_list(entries: Sequence[Advice]) -> AdviceList | None:
    return AdviceList(entries) if entries else None
