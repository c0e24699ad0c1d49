import html
import io
import json
import re
import socket
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pandas as pd
import pdfplumber
import pytest
from PIL import Image

import reportgen
from benchmarks import simulate_checks as simulation
from reportgen.checks.conclusions import conclude
from reportgen.config.load import load_config
from reportgen.core.errors import SetupError
from reportgen.render.page import Page
from reportgen.render.report import render_documents
from reportgen.render.sections.summary import summary
from reportgen.render.wording.findings import advise
from tests.support import linear_table, study_of

pytestmark = pytest.mark.xdist_group("documents")

LONG = "Total_floor_area_of_the_building_including_every_basement_attic_and_outbuilding_"
AWKWARD = [
    "cost $ vs $_price",
    "_id_like",
    "<script>alert(1)</script>",
    "{{ 7 * 7 }}",
    "=1+1",
    LONG,
    "전용면적",
]
ALL_FORMATS = {"formats": ["html", "pdf", "xlsx"]}


def render(processes, frame, earlier=None, **config):
    found, _ = study_of(frame, earlier, **config)
    settings = load_config({"target": "y", **config}, needs=())
    return found.result, render_documents(
        found.result,
        conclude(found.result, found.analysis.charts.learning),
        found.analysis.charts,
        settings,
        processes,
    )


def pages(documents):
    with pdfplumber.open(io.BytesIO(documents.files["report.pdf"])) as pdf:
        return [page.extract_text() for page in pdf.pages]


def assert_inside_the_margins(documents):
    with pdfplumber.open(io.BytesIO(documents.files["report.pdf"])) as pdf:
        for page in pdf.pages:
            for each in [*page.chars, *page.images]:
                assert 40 < each["x0"] <= each["x1"] < page.width - 40, (
                    page.page_number,
                    each.get("text"),
                )
                assert 30 < each["top"] <= each["bottom"] < page.height - 15


@pytest.fixture(scope="module")
def awkward(processes):
    frame = linear_table(weights=np.arange(7.0, 0, -1)).set_axis([*AWKWARD, "y"], axis=1)
    frame["kind"] = ["=cmd|' /C calc'!A0", "<b>bold</b>"] * 100
    frame["secret"], frame["y"] = "swordfish", frame.y * 1e9
    return render(
        processes, frame, exclude=["secret"], output=ALL_FORMATS, title="A & B </title> $x$"
    )


def test_names_appear_as_typed(awkward):
    _, documents = awkward
    page, printed = (
        documents.files["report.html"].decode(),
        re.sub(r"\s", "", "".join(pages(documents))),
    )
    for name in [*AWKWARD, "A & B </title> $x$"]:
        assert html.escape(name) in page
        assert name.replace(" ", "") in printed
    assert "<script" not in page + documents.letter.html
    assert "swordfish" not in page + printed
    assert documents.warnings == []


def test_no_text_leaves_the_page(awkward):
    assert_inside_the_margins(awkward[1])


def test_the_html_is_one_file_with_contents_and_alt_text(awkward):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(awkward[1].files["report.html"].decode())
    ids = {f"#{attributes['id']}" for _, attributes in tags if "id" in attributes}
    for tag, attributes in tags:
        address = attributes.get("src") or attributes.get("href") or "data:"
        assert address.startswith("data:") or address in ids
        assert tag != "img" or attributes["alt"]
    assert sum(tag == "img" for tag, _ in tags) > 25


def test_the_pdf_has_bookmarks_true_page_numbers_and_painted_figures(awkward):
    texts = pages(awkward[1])
    with pdfplumber.open(io.BytesIO(awkward[1].files["report.pdf"])) as pdf:
        assert "Accuracy" in [title for _, title, *_ in pdf.doc.get_outlines()]
        for image in (each for page in pdf.pages for each in page.images):
            assert len(set(image["stream"].get_data()[::7])) > 20
    listed = int(re.search(r"Coefficients (\d+)", texts[1])[1])
    assert re.search("(?m)^Coefficients$", texts[listed - 1])
    assert texts[-1].endswith(f"{len(texts)} / {len(texts)}")


def test_the_workbook_has_exact_numbers_and_no_formula(awkward):
    result, documents = awkward
    book = openpyxl.load_workbook(io.BytesIO(documents.files["report.xlsx"]))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f"]
    values = [cell.value for cell in cells]
    assert "=1+1" in values
    assert pytest.approx(result.winner.test.rmse, rel=1e-14) in values


def test_page_one_and_the_mail_agree(processes):
    columns = {"y": {"label": "Rent", "unit": "$"}, "x0": {"label": "Floor area", "unit": "m²"}}
    result, documents = render(processes, linear_table(), columns=columns)
    first = " ".join(pages(documents)[0].split())
    estimate = result.inference[0].terms[1]
    sentence = f"Where Floor area is 1 m² higher, Rent is ${estimate.estimate:.2f} higher, "
    low, high = estimate.robust_ci_low, estimate.robust_ci_high
    sentence += f"other things equal ({low:.2f} to {high:.2f})."
    for text in (
        first,
        *(" ".join(each.split()) for each in (documents.letter.text, documents.letter.html)),
    ):
        assert f"misses by ${result.winner.test.mae:.3f}" in text
        assert sentence in text
    assert "x0" not in "".join(pages(documents))
    assert Image.open(io.BytesIO(documents.chart)).format == "PNG"


def test_a_critical_finding_leads_page_one(processes):
    frame = linear_table()
    _, documents = render(processes, frame.assign(rest=frame.y - frame.x0))
    first = " ".join(pages(documents)[0].split())
    assert first.index("Do not act on this report") < first.index("Average error")
    assert "[leak]" in documents.letter.hold_reasons[0]


def test_a_leak_at_a_rate_is_not_told_as_one_column(processes):
    random = np.random.default_rng(0)
    amount, kind = random.integers(1, 500, 300), random.integers(0, 4, 300)
    frame = pd.DataFrame({"amount": amount, "kind": np.array(list("abcd"))[kind]})
    frame["y"] = amount * np.array([2.5, 4, 7, 11])[kind]
    _, documents = render(processes, frame, output={"formats": ["html"]})
    assert "y is amount times a fixed rate for each value of another" in documents.letter.text


def test_the_mails_chart_has_its_legend(tmp_path):
    days = pd.date_range("2024-01-01", periods=80)
    frame = pd.DataFrame({"day": days, "y": np.random.default_rng(0).normal(100, 5, 80)})
    config = {"target": "y", "forecast": {"horizon": 7}, "output": {"formats": ["html"]}}
    reportgen.run(config, data=frame, out=tmp_path)
    keys = re.search('<p class="keys">(.*?)</p>', (tmp_path / "report.html").read_text())[1]
    labels = re.findall("</i>(.*?)</span>", keys)
    mail = json.loads(next(tmp_path.rglob("letter.json")).read_text())["html"]
    assert "Forecast" in labels
    assert re.findall("</b>&nbsp;(.*?)</span>", mail) == labels


def test_korean_words_stay_whole(processes):
    frame = linear_table().rename(columns={"x0": "전용면적"})
    _, documents = render(processes, frame, language="ko", output=ALL_FORMATS)
    printed = "\n".join(pages(documents))
    for term in ("결정계수", "수정된 결정계수", "잔차", "과적합", "교차 검증"):
        assert term.replace(" ", "") in printed.replace(" ", "")
    assert not re.search(r"(?m)^(니다|다)\.|(?<![가-힣])니다", printed)
    assert documents.warnings == []
    assert_inside_the_margins(documents)


def test_a_missing_glyph_is_never_silent(processes):
    _, documents = render(
        processes, linear_table().rename(columns={"x0": "x\u0378"}), models=["linear"]
    )
    assert "U+0378" in documents.warnings[0]
    assert documents.letter.notices == documents.warnings


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize("fault", simulation.FAULTS, ids=lambda fault: fault.code)
def test_every_finding_has_its_words(fault, language):
    random = np.random.default_rng(1)
    config = {"language": language, "models": fault.models or ["linear"]}
    found, _ = study_of(fault.spoil(simulation.clean(random, 300), random), **config)
    page = Page(
        found.result,
        conclude(found.result, found.analysis.charts.learning),
        found.analysis.charts,
        load_config({"target": "y", **config}, needs=()),
    )
    advice = next(advise(page, each) for each in found.result.findings if each.code == fault.code)
    assert not re.search(r"\bnan\b|None", f"{advice} {summary(page).verdict}")


def odd_tables():
    frame = linear_table()
    yield pytest.param(frame[:3][["x0", "y"]], {}, id="three rows")
    yield pytest.param(frame[:12], {"language": "ko"}, id="twelve rows")
    yield pytest.param(frame[["x0"]].assign(y=frame.x0 * 2), {"cv": {"metric": "r2"}}, id="exact")
    yield pytest.param(frame * 1e-30, {"cv": {"metric": "mape"}}, id="tiny")
    yield pytest.param(frame.assign(y=frame.y + 1e12, x1=frame.x1 * 1e40), {}, id="huge")
    yield pytest.param(
        frame.assign(y=frame.y > 20, g=["a", None] * 100)[["g", "y"]], {}, id="flags"
    )
    models = [
        "gradient_descent",
        {"type": "gradient_descent", "params": {"learning_rate": 5}},
        {"type": "polynomial", "target_transform": "sqrt"},
    ]
    yield pytest.param(simulation.dated(frame), {"models": models, "language": "ko"}, id="dated")
    yield pytest.param(
        linear_table(rows=40, weights=[5] + [0] * 99), {"report": {"paper": "Letter"}}, id="wide"
    )


@pytest.mark.parametrize(("frame", "config"), list(odd_tables()))
def test_odd_tables_still_make_a_tidy_report(processes, frame, config):
    _, documents = render(processes, frame, output=ALL_FORMATS, **config)
    assert_inside_the_margins(documents)
    assert not re.search(r"\b(nan|inf|None)\b(?! failed)", "".join(pages(documents)))


def test_changes_reach_page_one_and_decide_whether_to_mail(processes):
    before, html_only = linear_table(rows=400), {"formats": ["html"]}
    _, earlier = study_of(before)
    calm, shifted = (
        linear_table(1, 60),
        linear_table(1, 60, weights=(-3, -2, 1)) + np.array([0, 2, 0, 0]),
    )
    letters = [
        render(processes, pd.concat([before, new]), earlier, output=html_only)[1].letter
        for new in (calm, shifted, before[:0])
    ]
    assert [letter.changed for letter in letters] == [False, True, False]
    assert "previous model did worse on new rows" in letters[1].text
    assert "[stale_data]" in letters[2].notices[0]


def test_own_templates_shadow_and_fetch_nothing(processes, tmp_path):
    (tmp_path / "sections").mkdir()
    (tmp_path / "private.txt").write_text("private")
    Image.new("RGB", (30, 10), "red").save(tmp_path / "logo.png")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/x.png"
        (tmp_path / "sections" / "method.html.j2").write_text(
            f'Ours: {{{{ result.best }}}} <img src="{address}">'
            f'<link rel="attachment" href="{(tmp_path / "private.txt").as_uri()}">'
        )
        look = {
            "templates": tmp_path,
            "sections": ["method", "summary"],
            "author": "Data team",
            "logo": tmp_path / "logo.png",
        }
        _, documents = render(processes, linear_table(), report=look)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert re.search(r"(?s)Data team.*Ours: linear.*Summary", pages(documents)[0])
    assert b"EmbeddedFile" not in documents.files["report.pdf"]
    assert len(documents.warnings) == 2


def test_templates_are_sandboxed(processes, tmp_path):
    (tmp_path / "report.html.j2").write_text("\n{{ t.__class__.__init__.__globals__ }}")
    with pytest.raises(SetupError, match=r"report.html.j2:2: SecurityError"):
        render(processes, linear_table(), report={"templates": tmp_path})
