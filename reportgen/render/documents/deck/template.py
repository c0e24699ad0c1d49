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
NARROWEST, LOWEST_ROOM = 720, 310  # points; the least that takes full-sized type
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
    samples = [each.slide_layout for each in deck.slides]
    _remove_slides(deck)
    slide = Box(0, 0, deck.slide_width.pt, deck.slide_height.pt)
    # Among several masters, the sample slides show which is for the cover and which for the rest.
    masters = [*(each.slide_master for each in samples[1:]), *deck.slide_masters]
    layouts = [
        each
        for master in dict.fromkeys(m.part for m in masters)
        for each in master.slide_master.slide_layouts
    ]
    titled = [each for each in layouts if _has_level_title(each)]
    roomy = [each for each in titled if _is_roomy(_room(each, slide), slide)]
    if not roomy:
        raise UnfitTemplateError(
            "has no layout with a title placeholder and room for a chart beside or below it. "
            "Add one in PowerPoint, under View > Slide Master."
        )
    content = min(roomy, key=_unfitness)
    first = [each for each in samples[:1] if each in titled]
    candidates = first + [e for m in deck.slide_masters for e in m.slide_layouts if e in titled]
    covers = [*filter(_is_cover, candidates), *(e for e in candidates[:1] if e not in roomy)]
    room = _room(content, slide)
    scale = min(slide.height / HEIGHT, slide.width / NARROWEST, room.height / LOWEST_ROOM)
    return BlankDeck(deck, [*covers, content][0], content, room, scale)


def _has_level_title(layout: Any) -> bool:
    is_turned = layout.element.xpath(".//p:ph[@orient='vert']")
    return not is_turned and any(each.width and each.height for each in holding(layout, TITLES))


def _is_cover(layout: Any) -> bool:
    has_its_parts = bool(holding(layout, (Role.CENTER_TITLE, Role.SUBTITLE)))
    return has_its_parts or layout.element.get("type") == "title"


def _unfitness(layout: Any) -> tuple[bool, bool, int, bool]:
    """Best is a title and one placeholder for any content, with nothing else to fill."""
    others = len(list(layout.placeholders)) - len(holding(layout, TITLES + IN_THE_MARGIN))

    has_one_body = others == 1 == len(holding(layout, BODIES))
    return _is_cover(layout), not has_one_body, others, layout.element.get("type") != "obj"


def _is_roomy(room: Box, slide: Box) -> bool:
    return room.width >= LEAST_WIDTH * slide.width and room.height >= LEAST_HEIGHT * slide.height


def _room(layout: Any, slide: Box) -> Box:
    """That of its body, or else all below its title; in either case, above its footer."""
    title, gap = Box.of(holding(layout, TITLES)[0]), GAP * slide.height
    width = max(title.width, slide.width - 2 * title.left)
    below = replace(title, width=width, height=LOWEST * slide.height - title.top)
    bodies = [each for each in map(Box.of, holding(layout, BODIES)) if _is_roomy(each, slide)]
    room = bodies[0] if bodies else below.below(title.height + gap)
    margins = [Box.of(each).top for each in holding(layout, IN_THE_MARGIN)]
    bottom = min([room.bottom, *(top for top in margins if top > slide.height / 2)])
    return replace(room, height=bottom - room.top)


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
