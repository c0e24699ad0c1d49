"""Korean amounts count in 만 and 억, and Korean bold is bold."""

import io
import re
from dataclasses import replace
from decimal import Decimal
from xml.etree.ElementTree import Element

import numpy as np
import pdfplumber
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.render.figures.common import target_axis
from reportgen.render.painting.drawing import Axis, Drawing, Layer
from reportgen.render.painting.ticks import ticks
from reportgen.render.typesetting.korean import keep_words_whole
from reportgen.render.typesetting.typesetter import Typesetter
from reportgen.render.wording.myriads import Unit, grouped
from reportgen.render.wording.phrases import Wording
from tests.render.test_cells_told import page_of
from tests.support import linear_table


@pytest.fixture(scope="module")
def page_in(tmp_path_factory):
    path = tmp_path_factory.mktemp("korean") / "table.csv"
    linear_table(rows=40).to_csv(path, index=False)
    return lambda language="ko", **y: page_of(path, language, columns={"y": y})


@pytest.mark.parametrize(
    ("unit", "value", "said"),
    [
        ("만 원", 25_100, "2억 5,100만 원"),
        ("만원", -0.35, "−3,500원"),
        ("만 원/㎡", 12.5, "12만 5,000원/㎡"),
        ("천 원", 251, "25만 1,000원"),
        ("백만원", 1_230_000, "1조 2,300억 원"),
        ("억 원", 1.23, "1억 2,300만 원"),
        ("1,000명", 20, "2만 명"),
        ("원", 251_000_000, "2억 5,100만 원"),
        ("원", 9_800, "9,800원"),
        ("$", 41_000, "4만 1,000달러"),
        ("kWh", 3e8, "3억 kWh"),
        ("천 명당 건", 3, "3.00천 명당 건"),
        ("thousand USD", 25_100, "25,100\xa0thousand USD"),
    ],
)
def test_an_amount_reads_as_a_korean_writes_it(page_in, unit, value, said):
    assert page_in(unit=unit).amount(value) == said


@pytest.mark.parametrize(
    "unit", ["만족도", "조각", "만 나이", "만 세", "10만 명당", "조", "100g", "1"]
)
def test_a_word_that_only_starts_like_a_multiple_is_none(unit):
    assert Unit.read(unit) == Unit(unit)


def test_the_unit_may_be_in_the_name_and_english_is_left_alone(page_in):
    page = page_in(label="가격(만 원)")
    assert (page.amount(25_100), page.without_unit("23,000")) == ("2억 5,100만 원", "2억 3,000만")
    assert page.column_title("y") == "가격(만 원)"
    assert page_in("en", unit="만 원").amount(25_100) == "25,100만 원"


@given(st.decimals(0, 10**17, places=2))
def test_no_digit_is_lost(size):
    powers = {"": 0, "만": 4, "억": 8, "조": 12}
    groups = re.findall(r"([\d,.]+)([만억조]?)", grouped(size))
    assert sum(Decimal(n.replace(",", "")) * 10 ** powers[name] for n, name in groups) == size


def test_an_axis_in_a_multiple_is_marked_in_its_base(page_in):
    page = page_in(unit="만 원")
    bars = Layer("bars", [25_100], [0], labels=["25,100"])
    drawing = Drawing("half", 2, target_axis(page), Axis(categories=["a"]), [bars])
    filed = page.drawings[page.panel("bars", drawing, "").src]
    assert (filed.x.label, filed.layers[0].labels) == ("y (원)", ["2억 5,100만"])
    units = Wording("ko").large_units()
    marks = {0: "0", 5_000: "5,000만", 10_000: "1억", 15_000: "1.5억"}
    assert ticks(filed.x, 0, 16_000, 4, units) == marks
    assert ticks(filed.x, 25_000, 25_300, 3, units)[25_100] == "2억 5,100만"
    unlabelled = page.drawings[page.panel("rest", replace(drawing, x=Axis("잔차")), "").src]
    assert ticks(unlabelled.x, 0, 30_000, 3, units)[30_000] == "30,000"


def test_no_line_ends_within_an_amount():
    element = Element("p")
    element.text = "11조 7,000억 ~ 13조 8,000억 원 수준"
    keep_words_whole(element)
    assert [span.text for span in element] == ["11조 7,000억", "13조 8,000억 원", "수준"]


def test_bold_hangul_is_darker_in_its_own_colour_and_is_text_once():
    typesetter = Typesetter()
    style = "font: 30px Report, 'Report Hangul'; color: #f00"
    typesetter.lay_out(f'<body style="{style}"><p>예측<p><b>예측</b><p>예측', {})
    with pdfplumber.open(io.BytesIO(typesetter.write({})[0])) as pdf:
        (page,) = pdf.pages
        assert page.extract_text().split() == ["예측"] * 3
        pixels = np.asarray(page.to_image(144, antialias=True).original.convert("RGB"), float)
        bands = [(int(2 * w["top"]) - 9, int(2 * w["bottom"]) + 9) for w in page.extract_words()]
    before, bold, after = ((255 - pixels[top:bottom, :, 1]).sum() for top, bottom in bands)
    assert bold > 1.25 * before == pytest.approx(1.25 * after, rel=0.05)
    assert pixels[:, :, 0].min() > 250
