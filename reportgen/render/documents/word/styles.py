"""A document's styles: its own where it has them, and ours for the rest."""

import re
from typing import Any

from docx.opc.constants import CONTENT_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE as RELATIONSHIP
from docx.opc.packuri import PackURI
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from docx.parts.numbering import NumberingPart

from reportgen.config.schema import Config
from reportgen.render.documents.office.columns import CELL_MARGIN
from reportgen.render.documents.office.package import related
from reportgen.render.documents.office.text import HANGUL_FONT, LANGUAGE_TAGS, LATIN_FONT
from reportgen.render.documents.templating import fill
from reportgen.render.documents.word.elements import element

TABLE_SIZE, DENSE_SIZE, TILE_SIZE, TILE_MARGIN = 8.5, 7.5, 17, 8  # points
BULLET_INDENT = 284  # twips
_KOREAN_FONT = re.compile(
    r"(?i)[가-힣]|malgun|nanum|gulim|dotum|batang|gungsuh|pretendard|spoqa|apple sd|\bKR?\b"
)


def complete_styles(document: Any, config: Config) -> dict[str, str]:
    """The document's id for each of ours. Names match, since Korean Word has ids like `a3`."""
    sheet, ours = document.styles.element, _our_styles(config)
    if sheet.find(qn("w:docDefaults")) is None:
        sheet.insert(0, ours.find(qn("w:docDefaults")))
    present = {(s.type, (s.name_val or "").lower()): s.styleId for s in sheet.style_lst}
    taken, ids = {style.styleId for style in sheet.style_lst}, {}
    for style in ours.style_lst:
        key = style.styleId
        if own := present.get((style.type, style.name_val.lower())):
            ids[key] = own
            continue
        ids[key] = style.styleId = f"Report{key}" if key in taken else key
        for reference in style.xpath("w:basedOn | w:next"):
            reference.val = ids[reference.val]
        sheet.append(style)
    _give_bullets(document, sheet.get_by_id(ids["ListBullet"]))
    _set_language(document, config.language)
    return ids


def _our_styles(config: Config) -> Any:
    values = {
        "accent": config.report.accent.lstrip("#").upper(),
        "latin": LATIN_FONT,
        "hangul": HANGUL_FONT,
        "table_size": TABLE_SIZE,
        "dense_size": DENSE_SIZE,
        "cell_margin": CELL_MARGIN * DENSE_SIZE,
        "tile_size": TILE_SIZE,
        "tile_margin": TILE_MARGIN,
    }
    return parse_xml(fill("office/styles.xml.j2", None, values).strip())


def _give_bullets(document: Any, style: Any) -> None:
    if style.xpath("w:pPr/w:numPr"):
        return
    part = document.part
    if not related(part.rels, ["numbering"]):
        name, kind = PackURI("/word/numbering.xml"), CONTENT_TYPE.WML_NUMBERING
        empty = NumberingPart(name, kind, element("numbering"), part.package)
        part.relate_to(empty, RELATIONSHIP.NUMBERING)
    lists = part.numbering_part.element
    number = 1 + max(map(int, lists.xpath("w:abstractNum/@w:abstractNumId")), default=0)
    level = element(
        "lvl",
        element("numFmt", val="bullet"),
        element("pStyle", val=style.styleId),
        element("lvlText", val="•"),
        element("pPr", element("ind", left=BULLET_INDENT, hanging=BULLET_INDENT)),
        ilvl=0,
    )
    definition = element("abstractNum", level, abstractNumId=number)
    lists.insert(len(lists.xpath("w:numPicBullet | w:abstractNum")), definition)
    settings = style.get_or_add_pPr()
    settings._remove_ind()  # the list's own indent applies
    settings.get_or_add_numPr().get_or_add_numId().val = lists.add_num(number).numId


def _set_language(document: Any, language: str) -> None:
    sheet, korean = document.styles.element, LANGUAGE_TAGS["ko"]
    defaults = _default_run(sheet.find(qn("w:docDefaults")))
    was_korean = korean in defaults.xpath("w:lang/@w:eastAsia")
    if not defaults.xpath("w:lang"):
        defaults.insert_element_before(element("lang"), "w:eastAsianLayout", "w:specVanish")
    for tag in [*sheet.iter(qn("w:lang")), *document.settings.element.xpath("w:themeFontLang")]:
        # That of Latin letters, in a Korean report too. A company's en-US stays.
        if not tag.get(qn("w:val"), "").startswith("en"):
            tag.set(qn("w:val"), LANGUAGE_TAGS["en"])
        if language == "ko" or not tag.get(qn("w:eastAsia")):
            tag.set(qn("w:eastAsia"), korean)
    if language == "ko" and not was_korean:
        default_fonts = defaults.get_or_add_rFonts()
        named = sheet.xpath("w:style//w:rFonts[@w:eastAsia or @w:eastAsiaTheme]")
        for fonts in [default_fonts, *named]:
            if not _KOREAN_FONT.search(fonts.get(qn("w:eastAsia"), "")):
                fonts.set(qn("w:eastAsia"), HANGUL_FONT)
            fonts.attrib.pop(qn("w:eastAsiaTheme"), None)


def _default_run(parent: Any) -> Any:
    for tag in ("rPrDefault", "rPr"):
        if parent.find(qn(f"w:{tag}")) is None:
            parent.insert(0, element(tag))
        parent = parent.find(qn(f"w:{tag}"))
    return parent
