"""The empty deck that slides are added to. Layouts are told by what they hold, never by name."""

from dataclasses import dataclass, replace
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER as Role
from pptx.parts.slide import SlidePart
from pptx.util import Emu

from reportgen.config.schema import Config
from reportgen.render.documents.deck.plain import HEIGHT, plain_presentation
from reportgen.render.documents.office.package import (
    UnfitTemplateError,
    company_template,
    drop_related,
    related,
)

TITLES = (Role.TITLE, Role.CENTER_TITLE)
BODIES = (Role.SUBTITLE, Role.BODY, Role.OBJECT)
IN_THE_MARGIN = (Role.FOOTER, Role.SLIDE_NUMBER, Role.DATE, Role.HEADER)
NARROWEST = 720  # points; with a height of 540, the smallest slide that takes full-sized type
# As shares of the slide.
LEAST_WIDTH, LEAST_HEIGHT = 0.5, 0.4  # of the room for an exhibit
GAP, LOWEST = 0.02, 0.9


@dataclass(frozen=True)
class Box:
    """In points."""

    left: float
    top: float
    width: float
    height: float

    @classmethod
    def of(cls, shape: Any) -> "Box":
        lengths = shape.left, shape.top, shape.width, shape.height
        return cls(*(Emu(each or 0).pt for each in lengths))

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def below(self, taken: float) -> "Box":
        return replace(self, top=self.top + taken, height=self.height - taken)

    def after(self, taken: float) -> "Box":
        return replace(self, left=self.left + taken, width=self.width - taken)


@dataclass(frozen=True)
class BlankDeck:
    presentation: Any
    cover: Any  # layouts
    content: Any
    room: Box  # under a title
    scale: float  # of type, against that on a slide of the usual size


def blank_deck(config: Config) -> BlankDeck:
    if config.report.pptx_template is None:
        return _prepared(plain_presentation(config.report.accent))
    with company_template(config, "pptx") as file:
        return _prepared(pptx.Presentation(file))


def holding(holder: Any, roles: tuple[Role, ...]) -> list[Any]:
    """A slide's or layout's placeholders of these roles, the largest first."""
    found = [each for each in holder.placeholders if each.placeholder_format.type in roles]
    return sorted(found, key=lambda each: -(each.width or 0) * (each.height or 0))


def _prepared(deck: Any) -> BlankDeck:
    _remove_slides(deck)
    slide = Box(0, 0, deck.slide_width.pt, deck.slide_height.pt)
    layouts = [each for master in deck.slide_masters for each in master.slide_layouts]
    titled = [each for each in layouts if _has_level_title(each)]
    roomy = [each for each in titled if _is_roomy(_room(each, slide), slide)]
    if not roomy:
        raise UnfitTemplateError(
            "has no layout with a title placeholder and room for a chart beside or below it. "
            "Add one in PowerPoint, under View > Slide Master."
        )
    content = min(roomy, key=_unfitness)
    covers = [e for e in titled if e.element.get("type") == "title"]
    covers += [e for e in titled if holding(e, (Role.CENTER_TITLE, Role.SUBTITLE))]
    covers += [e for e in titled[:1] if e not in roomy]
    scale = min(slide.height / HEIGHT, slide.width / NARROWEST)
    return BlankDeck(deck, [*covers, content][0], content, _room(content, slide), scale)


def _has_level_title(layout: Any) -> bool:
    is_turned = layout.element.xpath(".//p:ph[@orient='vert']")
    return not is_turned and any(each.width and each.height for each in holding(layout, TITLES))


def _unfitness(layout: Any) -> tuple[bool, bool, int, bool]:
    """Best is a title and one placeholder for any content, with nothing else to fill."""
    others = len(list(layout.placeholders)) - len(holding(layout, TITLES + IN_THE_MARGIN))
    is_cover = bool(holding(layout, (Role.CENTER_TITLE, Role.SUBTITLE)))
    has_one_body = others == 1 == len(holding(layout, BODIES))
    return is_cover, not has_one_body, others, layout.element.get("type") != "obj"


def _is_roomy(room: Box, slide: Box) -> bool:
    return room.width >= LEAST_WIDTH * slide.width and room.height >= LEAST_HEIGHT * slide.height


def _room(layout: Any, slide: Box) -> Box:
    """That of its body, or else all from its title down to its footer."""
    for body in map(Box.of, holding(layout, BODIES)):
        if _is_roomy(body, slide):
            return body
    title, gap = Box.of(holding(layout, TITLES)[0]), GAP * slide.height
    margins = [Box.of(each).top - gap for each in holding(layout, IN_THE_MARGIN)]
    bottom = min([LOWEST * slide.height, *(top for top in margins if top > slide.height / 2)])
    width = max(title.width, slide.width - 2 * title.left)
    return Box(title.left, title.bottom + gap, width, bottom - title.bottom - gap)


def _remove_slides(deck: Any) -> None:
    """With everything that leads to one, or its content would still travel with the report."""
    listings = "p:sldIdLst/* | p:custShowLst | p:extLst/p:ext[*[local-name()='sectionLst']]"
    for listing in deck.element.xpath(listings):
        listing.getparent().remove(listing)
    package = deck.part.package
    drop_related(package._rels, ["thumbnail", "extended-properties"])
    drop_related(deck.part.rels, ["slide", "viewProps", "commentAuthors", "authors"])
    drop_related(deck.part.rels, ["changesInfo", "revisionInfo"])
    for part in [each for each in package.iter_parts() if not isinstance(each, SlidePart)]:
        for key in related(part.rels, ["slide"]):  # such as a layout's button
            for link in part._element.xpath(f".//*[@r:id='{key}']"):
                link.getparent().remove(link)
            part.rels.pop(key)
