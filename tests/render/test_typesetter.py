import io

import numpy as np
import pdfplumber
import pytest
from PIL import Image
from weasyprint import HTML

from reportgen.render.typesetting import stand_ins
from reportgen.render.typesetting.typesetter import Typesetter

SIZE = (300, 200)  # noise of this size takes several PNG chunks
ADDRESSES = ["reportgen:figure-1", "reportgen:figure-10", "reportgen:unused"]
PAGE = '<img src="reportgen:figure-1"><img src="reportgen:figure-10">'


def noise(seed):
    return np.random.default_rng(seed).integers(0, 256, (*SIZE[::-1], 3), dtype=np.uint8)


def png(pixels):
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "PNG")
    return content.getvalue()


@pytest.fixture
def layouts(monkeypatch):
    made, render = [], HTML.render

    def counted(page, **options):
        made.append(page)
        return render(page, **options)

    monkeypatch.setattr(HTML, "render", counted)
    return made


def printed_pixels(typesetter):
    typesetter.lay_out(PAGE, dict.fromkeys(ADDRESSES, SIZE))
    pictures = {address: png(noise(at)) for at, address in enumerate(ADDRESSES)}
    content, _, problems = typesetter.write(pictures)
    assert problems == []
    with pdfplumber.open(io.BytesIO(content)) as pdf:
        return [image["stream"].get_data() for image in pdf.pages[0].images]


@pytest.fixture(scope="module")
def typesetter():
    return Typesetter()


def test_each_picture_takes_its_place_without_a_second_layout(typesetter, layouts):
    assert printed_pixels(typesetter) == [noise(0).tobytes(), noise(1).tobytes()]
    assert len(layouts) == 1


def test_no_figure_stays_blank_when_its_stand_in_cannot_be_found(typesetter, layouts, monkeypatch):
    # As if WeasyPrint had encoded the blanks anew, which drops their addresses.
    monkeypatch.setattr(stand_ins, "stand_in", lambda _, size: png(np.full_like(noise(0), 255)))
    assert printed_pixels(typesetter) == [noise(0).tobytes(), noise(1).tobytes()]
    assert len(layouts) == 2
