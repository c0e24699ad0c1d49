"""The deck of every kind of report, read back by python-pptx."""

import io
from itertools import combinations

import numpy as np
import pandas as pd
import pptx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pptx.enum.shapes import MSO_SHAPE_TYPE
from pptx.util import Pt

import reportgen
from reportgen.render.documents.office.text import Type
from tests.office.files import OLD_TEXT, company_deck, parts, rendered, slide_text, slides
from tests.segments.regions import sales
from tests.support import linear_table

pytestmark = pytest.mark.xdist_group("office")


def overlap(one, other):
    across = min(one.left + one.width, other.left + other.width) - max(one.left, other.left)
    down = min(one.top + one.height, other.top + other.height) - max(one.top, other.top)
    return min(across, down) > Pt(1)


def assert_sound(content):
    deck = pptx.Presentation(io.BytesIO(content))
    assert 6 <= len(deck.slides) <= 12
    titles = [slide.shapes.title.text for slide in deck.slides]
    assert len(set(filter(None, titles))) == len(titles), titles
    for slide in deck.slides:
        assert slide.notes_slide.notes_text_frame.text
        assert all(each.text for each in slide.placeholders)
        assert not [(a.name, b.name) for a, b in combinations(slide.shapes, 2) if overlap(a, b)]
        pictures = [each for each in slide.shapes if each.shape_type == MSO_SHAPE_TYPE.PICTURE]
        tables = [each.table for each in slide.shapes if each.has_table]
        assert len(pictures) + len(tables) <= 1
        assert all(len(table.rows) <= 13 for table in tables)
        for each in pictures:
            wide, high = Image.open(io.BytesIO(each.image.blob)).size
            assert wide / each.width.inches > 160
            assert wide / high == pytest.approx(each.width / each.height, rel=0.01)
            assert each.element.xpath(".//p:cNvPr/@descr")[0]
        for shape in slide.shapes:
            assert 0 <= shape.left <= shape.left + shape.width <= deck.slide_width
            assert 0 <= shape.top <= shape.top + shape.height <= deck.slide_height
        sizes = slide.element.xpath(".//a:rPr[not(ancestor::p:sp//p:ph[@type='ftr'])]/@sz")
        assert min(map(int, sizes)) >= 1200
    return titles


def months(shops, length=48):
    dates = pd.date_range("2020-01-01", periods=length, freq="MS")
    noise = np.random.default_rng(0).normal(size=(shops, length))
    return pd.concat(
        pd.DataFrame({"shop": f"shop {at}", "date": dates, "y": 50 * (at + 1) + noise[at]})
        for at in range(shops)
    )


TABLE = linear_table()
DOSES = np.repeat(2.0 ** np.arange(-3, 5), 3)
CURVE = pd.DataFrame({"x": DOSES, "y": 2 * DOSES / (3 + DOSES) + 0.01 * np.sin(np.arange(24))})
LINEAR = {"models": ["linear"]}
KINDS = {
    "two levels": (TABLE.assign(y=np.where(TABLE.y > 20, "yes", "no")), {"models": ["logistic"]}),
    "focus": (TABLE.assign(arm=["a", "b"] * 100), LINEAR | {"focus": "arm", "language": "ko"}),
    "curve": (CURVE, {"models": [{"type": "curve", "form": "four_parameter_logistic"}]}),
    "held": (TABLE.assign(copy=2 * TABLE.y), LINEAR | {"features": ["x0", "copy"]}),
    "quantile": (TABLE, {"models": [{"type": "quantile", "params": {"quantile": 0.9}}]}),
    "tiny": (linear_table(rows=12, weights=(1.0,)), LINEAR),
    "noise": (linear_table(weights=(0.0, 0.0)), LINEAR | {"report": {"sections": ["method"]}}),
    "forecast": (months(15), {"forecast": {"horizon": 14}}),
    "one step": (months(1), {"forecast": {"horizon": 1}, "report": {"sections": ["summary"]}}),
    "segments": (sales({"North": -2, "South": -5}), LINEAR | {"by": "region"}),
    "forecast segments": (months(2), {"forecast": {"horizon": 2}, "by": "shop", "language": "ko"}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_report_makes_a_sound_deck(kind, tmp_path):
    table, config = KINDS[kind]
    config = {"target": "y", "output": {"formats": ["pptx"]}, "compute": {"jobs": 1}, **config}
    reportgen.run(config, data=table, out=tmp_path)
    decks = [path for path in tmp_path.rglob("report.pptx") if "runs" not in path.parts]
    assert len(decks) == (3 if "by" in config else 1)
    for path in decks:
        assert_sound(path.read_bytes())
    texts = list(map(slide_text, slides((tmp_path / "report.pptx").read_bytes())))
    if kind == "held":
        assert all("Do not act" in text or "critical problem" in text for text in texts)
    if kind == "forecast":
        at = next(at for at, text in enumerate(texts) if "shop 13\n" in text)
        notes = slides(decks[0].read_bytes())[at].notes_slide.notes_text_frame.text
        assert "shop 0" not in texts[at]
        assert "rows are shown; the notes have more" in texts[at]
        assert "shop: shop 0;" in notes


def test_a_title_too_long_for_its_place_is_given_in_full_below(calm, processes):
    label = "the net revenue of every shop and kiosk in the northern districts, " * 6
    made = rendered(calm, processes, ["pptx"], columns={"y": {"label": label}})
    answer = slides(made["pptx"])[1]
    whole = answer.notes_slide.notes_text_frame.paragraphs[0].text
    assert len(answer.shapes.title.text) < len(whole)
    assert whole in slide_text(answer)


def test_sections_that_are_left_out_get_no_slide(calm, processes):
    whole, cut = (
        assert_sound(rendered(calm, processes, ["pptx"], report=look)["pptx"])
        for look in ({}, {"sections": ["summary"]})
    )
    assert set(cut) < set(whole)
    assert [each for each in whole if "likely ranges" in each]
    assert not [each for each in cut if "likely ranges" in each]


@pytest.mark.parametrize("layouts", [range(11), [5], [2, 3, 9]], ids=["all", "title only", "odd"])
def test_a_companys_deck_gives_its_layouts_and_no_slide(eventful, processes, tmp_path, layouts):
    look = {"pptx_template": str(company_deck(tmp_path / "ours.pptx", layouts))}
    content = rendered(eventful, processes, ["pptx"], language="ko", report=look)["pptx"]
    assert_sound(content)
    assert not [name for name, part in parts(content).items() if OLD_TEXT.encode() in part]
    cover, *others = slides(content)
    assert "Acme Ltd" in slide_text(cover.slide_layout.slide_master)
    if len(layouts) == 11:
        assert cover.slide_layout.name == "사용자 지정 0"
        assert {each.slide_layout.name for each in others} == {"사용자 지정 1"}
    assert {tag for each in others for tag in each.element.xpath(".//a:r/a:rPr/@lang")} == {"ko-KR"}


@given(st.text("aW 가_", max_size=400), st.integers(30, 400), st.integers(1, 3))
def test_shortened_text_fits_and_short_text_stays(text, room, lines):
    font = Type(12)
    short = font.shortened(text, room, lines)
    assert font.lines(short, room) <= lines
    assert short == text or font.lines(text, room) > lines


def test_widths_are_no_less_than_arials():
    # From Adobe's metrics of Helvetica, whose widths Arial has.
    assert Type(1000).width("2,480") >= 4 * 556 + 278
    assert Type(1000).width("the price") >= 278 + 556 + 556 + 278 + 556 + 333 + 222 + 500 + 556


def test_a_link_in_the_templates_footer_leads_where_it_did(calm, processes, tmp_path):
    template, address = pptx.Presentation(), "https://acme.example.org/"
    for shape in template.slide_layouts[1].placeholders:
        if shape.placeholder_format.type == pptx.enum.shapes.PP_PLACEHOLDER.FOOTER:
            shape.text = "Acme"
            shape.text_frame.paragraphs[0].runs[0].hyperlink.address = address
    template.save(path := tmp_path / "ours.pptx")
    content = rendered(calm, processes, ["pptx"], report={"pptx_template": str(path)})["pptx"]
    for slide in slides(content)[1:]:
        (key,) = slide.element.xpath(".//a:hlinkClick/@r:id")
        assert slide.part.rels[key].target_ref == address
