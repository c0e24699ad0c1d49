"""The Word document, read back by python-docx."""

import io
import re
from dataclasses import dataclass
from typing import get_args

import docx
import lxml.html
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import qn

from reportgen.render.blocks.tables import TableBlock, like_numbers, texts
from reportgen.render.blocks.view import Block, View
from reportgen.render.documents.deck.slides import in_words
from reportgen.render.documents.manuscript import Written
from reportgen.render.documents.word.elements import element
from reportgen.render.documents.writers import WRITERS, Writer
from reportgen.render.figures.errors import residual_histogram
from reportgen.render.sections.outline import BUILDERS
from tests.office.files import OLD_TEXT, company_document, parts, picture, rendered, word_text
from tests.support import linear_table, study_of

pytestmark = pytest.mark.xdist_group("office")
SHORT = {"sections": ["summary"]}


@dataclass
class Only(View):
    content: list

    def compose(self, say):
        yield from self.content


@pytest.fixture(scope="module")
def files(eventful, processes):
    return rendered(eventful, processes, ["html", "docx"], report={"author": "Pricing team"})


@pytest.fixture(scope="module")
def document(files):
    return docx.Document(io.BytesIO(files["docx"]))


def opened(eventful, processes, language="en", **look):
    content = rendered(eventful, processes, ["docx"], language=language, report=look)["docx"]
    return content, docx.Document(io.BytesIO(content))


def test_it_has_every_word_of_the_html(files):
    page = lxml.html.fromstring(files["html"].decode()).body
    written = re.sub(r"(?m)^((Figure|Table) \d+\. |In charts$)", "", word_text(files["docx"]))
    # Sorted, since cells are read row by row.
    assert sorted(re.findall(r"\w+", written)) == sorted(
        re.findall(r"\w+", " ".join(page.itertext()))
    )


def test_every_kind_of_block_is_written_and_can_be_told_in_notes(eventful, processes, monkeypatch):
    """A new kind fails here until the fixture has one, and then until both formats take it."""
    blocks, word = [], WRITERS["docx"]

    def write(manuscript):
        blocks.extend(block for section in manuscript.sections for block in section.blocks)
        return Written(word.write(manuscript).content)

    monkeypatch.setitem(WRITERS, "docx", Writer(write))
    monkeypatch.setitem(BUILDERS, "focus", lambda page: Only([residual_histogram(page)]))
    text = word_text(opened(eventful, processes)[0])
    assert set(map(type, blocks)) == set(get_args(Block))
    for line in (line for block in blocks for line in in_words(block)):
        assert all(word in text for word in re.findall(r"\w+", line))


def test_contents_link_to_real_headings_and_need_no_update(document):
    headings = [each for each in document.paragraphs if each.style.name == "Heading 1"]
    marked = {each._p.xpath("w:bookmarkStart/@w:name")[0]: each.text for each in headings}
    entries = [each for each in document.paragraphs if each.style.name == "toc 1"]
    assert [marked[each.hyperlinks[0].fragment] for each in entries] == [e.text for e in entries]
    assert [each.text for each in entries] == [h.text for h in headings if h.text != "Contents"]
    assert not document.settings.element.xpath("w:updateFields")
    assert document.sections[0].footer._element.xpath(".//w:instrText/text()") == [" PAGE "]


def test_tables_repeat_their_headers_and_fit_the_page(document):
    section = document.sections[0]
    room = section.page_width - section.left_margin - section.right_margin
    assert sum(table.style.name == "Report Table" for table in document.tables) > 10
    for table in document.tables:
        assert sum(each.width for each in table.columns) == pytest.approx(room, rel=0.002)
        assert len(table._tbl.xpath("w:tr/w:trPr/w:cantSplit")) == len(table.rows)
        assert table._tbl.xpath("w:tr[1]/w:trPr/w:tblHeader") or table.style.name == "Report Layout"
    assert not document.element.xpath("//w:tbl[following-sibling::*[1][self::w:tbl]]")
    assert not document.element.xpath("//w:tc[not(w:p)]")


def test_captions_are_numbered_and_pictures_described(document, files):
    for kind in ("Figure", "Table"):
        found = re.findall(rf"(?m)^{kind} (\d+)\. ", word_text(files["docx"]))
        assert found == [str(at + 1) for at in range(len(found))]
        assert len(document.element.xpath(f"//w:instrText[contains(., 'SEQ {kind}')]")) == len(
            found
        )
    pictures = document.element.xpath("//wp:docPr")
    assert len({each.get("id") for each in pictures}) == files["html"].count(b"<img") > 10
    assert all(each.get("descr") for each in pictures)
    about = document.core_properties
    assert (about.title, about.author, about.language) == ("Predicting y", "Pricing team", "en-GB")


def test_a_wide_table_is_cut_into_pieces_that_name_their_rows(eventful, processes, monkeypatch):
    figures = [like_numbers(f"m{at}", [123456789.0 + at]) for at in range(30)]
    wide = TableBlock("Wide", [texts("Term", ["slope"]), *figures])
    monkeypatch.setitem(BUILDERS, "method", lambda page: Only([wide]))
    _, document = opened(eventful, processes, sections=["method"])
    rows = [[cell.text for cell in table.rows[1].cells] for table in document.tables]
    assert len(rows) > 2
    assert {row[0] for row in rows} == {"slope"}
    assert [text for row in rows for text in row[1:]] == [each.cells[0].text for each in figures]


def test_a_section_of_the_users_own_keeps_its_words(eventful, processes, tmp_path):
    (tmp_path / "sections").mkdir()
    (tmp_path / "sections/signoff.html.j2").write_text(
        "Run <b>{{ result.run_id }}</b>.<style>p {}</style><h3>Who</h3><ul><li>Ann<br>Lee</li></ul>"
        "<div><table><tr><th>Role</th><th>Day</th></tr><tr><td>Owner</td></tr></table></div>"
    )
    content, document = opened(eventful, processes, sections=["signoff"], templates=str(tmp_path))
    assert " ".join(word_text(content).split()).endswith("Run test. Who Ann Lee Role Day Owner")
    assert len(document.tables) == 1


def test_the_logo_heads_each_page_of_the_chosen_paper(eventful, processes, tmp_path):
    (tmp_path / "logo.png").write_bytes(picture().getvalue())
    _, document = opened(
        eventful, processes, logo=str(tmp_path / "logo.png"), paper="Letter", **SHORT
    )
    assert document.sections[0].header._element.xpath(".//wp:docPr/@descr") == ["Logo"]
    assert document.sections[0].page_width.inches == pytest.approx(8.5)


def test_a_companys_document_gives_its_look_and_none_of_its_text(eventful, processes, tmp_path):
    path = company_document(tmp_path / "ours.docx")
    content, document = opened(eventful, processes, "ko", docx_template=str(path), **SHORT)
    assert not [name for name, part in parts(content).items() if OLD_TEXT.encode() in part]
    assert picture("blue").getvalue() not in parts(content).values()
    assert picture("red").getvalue() in parts(content).values()
    (section,) = document.sections
    assert round(section.page_width.mm) == 257
    assert section.header.paragraphs[0].text == "Acme Ltd"
    assert [each.text for each in section.footer.paragraphs] == ["Confidential", "1"]
    used = set(
        document.element.xpath("//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val")
    )
    used |= set(document.styles.element.xpath("//w:basedOn/@w:val | //w:next/@w:val"))
    assert {"1", "a"} <= used <= {style.style_id for style in document.styles}
    assert "•".encode() in parts(content)["word/numbering.xml"]
    defaults = document.styles.element.xpath("w:docDefaults//w:rPr")[0]
    assert defaults.find(qn("w:lang")).get(qn("w:eastAsia")) == "ko-KR"
    assert defaults.rFonts.get(qn("w:eastAsia")) == "Malgun Gothic"
    assert "그림 1. " in word_text(content)


def test_a_marker_keeps_the_text_around_it(eventful, processes, tmp_path):
    template = docx.Document()
    template.add_paragraph("Cover")
    template.add_paragraph("{{ Re").add_run("port }}")
    template.add_paragraph("Disclaimer")
    template.save(path := tmp_path / "ours.docx")
    lines = word_text(opened(eventful, processes, docx_template=str(path), **SHORT)[0]).split("\n")
    assert (lines[:2], lines[-1]) == (["Cover", "Predicting y"], "Disclaimer")
    assert "{{" not in "".join(lines)


def test_nothing_else_of_an_old_document_travels(eventful, processes, tmp_path):
    template = docx.Document()
    package, settings = template.part.package, template.settings.element

    def holding_old_text(name, kind):
        part = Part(PackURI(name), "application/xml", f"<a>{OLD_TEXT}</a>".encode(), package)
        return template.part.relate_to(part, f"http://schemas.example.org/relationships/{kind}")

    waterfall = element("drawing")
    waterfall.set(qn("r:id"), holding_old_text("/word/charts/chartEx1.xml", "chartEx"))
    template.add_paragraph().add_run()._r.append(waterfall)
    holding_old_text("/customXml/item9.xml", "customXml")  # as a cover page's abstract is kept
    settings.append(element("mailMerge", element("query", val=OLD_TEXT)))
    settings.append(element("docVars", element("docVar", name="client", val=OLD_TEXT)))
    template.core_properties.category = template.core_properties.content_status = OLD_TEXT
    template.save(path := tmp_path / "ours.docx")
    content, _ = opened(eventful, processes, docx_template=str(path), **SHORT)
    assert [name for name, part in parts(content).items() if OLD_TEXT.encode() in part] == []


@pytest.mark.parametrize("repeats", [1, 9])
def test_an_earlier_report_as_the_template_leaves_no_title(eventful, processes, tmp_path, repeats):
    old = rendered(eventful, processes, ["docx"], title=OLD_TEXT * repeats, report=SHORT)
    (path := tmp_path / "ours.docx").write_bytes(old["docx"])
    _, document = opened(eventful, processes, docx_template=str(path), **SHORT)
    assert [each.text for each in document.sections[0].footer.paragraphs] == ["Predicting y\t1"]


def test_a_report_whose_only_input_is_private_is_written_without_its_values(processes):
    frame = linear_table()[["y"]].assign(who=[f"Person {at % 10}" for at in range(200)])
    config = {"models": ["linear"], "columns": {"who": {"private": True}}}
    found, _ = study_of(frame.assign(y=frame.y + frame.index % 10 * 3), **config)
    text = word_text(rendered(found, processes, ["docx"], **config)["docx"])
    assert "who matters for y" in text
    assert "Person" not in text
