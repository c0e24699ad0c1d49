"""Reports as Office files, and templates as companies make them."""

import io
import zipfile
from copy import deepcopy

import docx
import pptx
from docx.enum.section import WD_SECTION
from docx.oxml.ns import qn
from docx.shared import Mm
from PIL import Image
from pptx.util import Inches

from reportgen.checks.conclusions import conclude
from reportgen.config.load import load_config
from reportgen.render.report import render_documents

OLD_TEXT = "Last year's secret plan"


def rendered(found, processes, formats, **config):
    """The files of a study, by format."""
    settings = load_config({"target": "y", "output": {"formats": formats}, **config}, needs=())
    result, charts = found.result, found.analysis.charts
    conclusions = conclude(result, charts.learning)
    files = render_documents(result, conclusions, charts, settings, processes).files
    return {name: files[f"report.{name}"] for name in formats}


def parts(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert len(set(archive.namelist())) == len(archive.namelist())
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(path, name, old, new):
    found = parts(path.read_bytes())
    assert old in found[name]
    with zipfile.ZipFile(path, "w") as archive:
        for each, content in found.items():
            archive.writestr(each, content.replace(old, new) if each == name else content)


def word_text(content):
    body = docx.Document(io.BytesIO(content)).element.body
    return "\n".join(paragraph.text for paragraph in body.iter(qn("w:p")))


def slide_text(slide):
    return "\n".join("".join(p.xpath(".//*[local-name()='t']/text()")) for p in paragraphs(slide))


def paragraphs(slide):
    return slide.element.xpath(".//a:p")


def slides(content):
    return list(pptx.Presentation(io.BytesIO(content)).slides)


def picture(colour="red"):
    png = io.BytesIO()
    Image.new("RGB", (120, 40), colour).save(png, "PNG")
    return png


def company_document(path):
    """Landscape, with Korean Word's style ids, few styles, a letterhead and old text."""
    document = docx.Document()
    first = document.sections[0]
    first.header.paragraphs[0].add_run("Acme Ltd").add_picture(picture())
    first.footer.paragraphs[0].text = "Confidential"
    document.add_comment(document.add_paragraph(OLD_TEXT).runs, OLD_TEXT)
    document.add_picture(picture("blue"))
    last = document.add_section(WD_SECTION.NEW_PAGE)
    last.page_width, last.page_height = Mm(257), Mm(182)
    document.add_table(1, 1).cell(0, 0).text = OLD_TEXT
    document.core_properties.title = OLD_TEXT
    ids = {"Normal": "a", "Heading 1": "1", "Header": "a3", "Footer": "a4"}
    for style in list(document.styles):
        if style.name in ids:
            style.style_id = ids[style.name]
            for link in style.element.xpath("w:basedOn | w:next | w:link"):
                style.element.remove(link)
        else:
            style.delete()
    document.part.rels.pop(document.part.relate_to(document.part.numbering_part, NUMBERING))
    document.save(path)
    return path


NUMBERING = docx.opc.constants.RELATIONSHIP_TYPE.NUMBERING


def company_deck(path, keep=range(11)):
    """4:3, with its layouts reversed and named in Korean, and with old slides."""
    deck = pptx.Presentation()
    layouts = list(deck.slide_layouts)
    old = deck.slides.add_slide(layouts[keep[0]])
    old.shapes.add_textbox(0, 0, Inches(2), Inches(1)).text = OLD_TEXT
    old.notes_slide.notes_text_frame.text = OLD_TEXT
    mark = old.shapes.add_textbox(Inches(8), 0, Inches(2), Inches(0.3))
    mark.text = "Acme Ltd"
    deck.slide_master.shapes._spTree.insert(2, deepcopy(mark.element))
    for at, layout in enumerate(layouts):
        layout.name = f"사용자 지정 {at}"
        layout.element.attrib.pop("type")
        if at not in keep:
            deck.slide_layouts.remove(layout)
    listing = deck.slide_master.element.sldLayoutIdLst
    listing[:] = list(reversed(listing))
    deck.save(path)
    return path
