"""What a chat message says of a report: the short of page one, from its own blocks."""

from collections.abc import Iterable, Iterator

from reportgen.core.letter import Digest, KeyFigure, Remark
from reportgen.render.base_page import BasePage
from reportgen.render.blocks.text import AdviceList, Assessment, Bullets, Heading, Paragraph, Tiles
from reportgen.render.blocks.view import Block
from reportgen.render.page import Page


def report_digest(page: Page, blocks: Iterable[Block | None]) -> Digest:
    """With what changed, where that is news, and always with how the last forecast did."""
    concluded = page.conclusions
    changes = page.say("forecast.section.changes" if page.result.forecast else "summary.changes")
    # A headline that states an effect needs the caveat under the other effects.
    told = changes if concluded.news or page.result.forecast else ""
    digest = digest_of(page, blocks, told, concluded.lead == "drivers")
    return digest.model_copy(update={"verdict": concluded.verdicts.model_dump(exclude={"reasons"})})


def digest_of(
    page: BasePage, blocks: Iterable[Block | None], with_heading: str, every_note: bool = False
) -> Digest:
    """The verdict paragraph and the tiles, wherever they stand, and the words of three parts:
    the one before any heading, any that holds an `Assessment`, and the one `with_heading`.
    """
    present = [block for block in blocks if block]
    verdicts = [
        each.text for each in present if isinstance(each, Paragraph) and each.role == "verdict"
    ]
    tiles = [tile for each in present if isinstance(each, Tiles) for tile in each.tiles]
    opening, *headed = _parts(present)
    kept: list[Block] = []
    for part in headed:
        if part[0] == Heading(with_heading) or any(isinstance(each, Assessment) for each in part):
            kept += part
        elif every_note:
            opening += [
                each for each in part if isinstance(each, Paragraph) and each.role == "note"
            ]
    return Digest(
        date=page.date,
        headline=" ".join(verdicts),
        figures=[KeyFigure(heading=t.heading, number=t.number, detail=t.detail) for t in tiles],
        remarks=[remark for block in [*opening, *kept] for remark in _remarks(block)],
        link_text=page.say("chat.link"),
    )


def _parts(blocks: list[Block]) -> list[list[Block]]:
    """Each but the first starts with its heading."""
    parts: list[list[Block]] = [[]]
    for block in blocks:
        if isinstance(block, Heading):
            parts.append([])
        parts[-1].append(block)
    return parts


def _remarks(block: Block) -> Iterator[Remark]:
    if isinstance(block, Heading):
        yield Remark(kind="heading", text=block.text)
    elif isinstance(block, Assessment):
        yield Remark(text=block.text, tone=block.tone)
    elif isinstance(block, Paragraph) and block.role in ("plain", "note"):
        yield Remark(text=block.text)
    elif isinstance(block, Bullets):
        yield from (Remark(kind="bullet", text=line) for line in block.lines)
    elif isinstance(block, AdviceList):  # the remedy is the analyst's
        for each in block.entries:
            text = f"{each.title}. {each.text}"
            if each.severity == "critical":
                yield Remark(text=text, tone="critical")
            else:
                yield Remark(kind="bullet", text=text)
