"""Sections as blocks, the writers over them, and users' templates over their views."""

import html
import io
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import numpy as np
import openpyxl
import pandas as pd
import pytest

from reportgen.checks.conclusions import conclude
from reportgen.config.load import load_config
from reportgen.config.schema import SectionName
from reportgen.core.formats import FORMATS
from reportgen.render.blocks.tables import TableBlock, texts
from reportgen.render.blocks.text import Paragraph
from reportgen.render.blocks.view import Block, View
from reportgen.render.documents.manuscript import Written
from reportgen.render.documents.writers import WRITERS, Writer
from reportgen.render.figures.errors import residual_histogram
from reportgen.render.report import render_documents
from reportgen.render.sections.outline import BUILDERS, FORECAST_BUILDERS
from tests.support import linear_table, study_of

pytestmark = pytest.mark.xdist_group("blocks")

# The templates of release 0.1.0, as users copied them. They must never be brought up to date.
RELEASED = Path(__file__).with_name("templates_0_1_0")


@pytest.fixture(scope="module")
def eventful():
    """A second night with changes, warnings and scenarios, so that every section appears."""
    config = {"models": ["linear", "lasso"], "scenarios": {"High": {"x0": 2}}}
    before = linear_table(rows=400)
    shifted = linear_table(1, 60, weights=(-3, -2, 1)) + np.array([0, 2, 0, 0])
    _, earlier = study_of(before, **config)
    return study_of(pd.concat([before, shifted]), earlier, **config)[0]


@pytest.fixture(scope="module")
def render(eventful, processes):
    def rendered(formats=("html",), **look):
        settings = {"target": "y", "output": {"formats": list(formats)}, "report": look}
        config = load_config(settings, needs=())
        result, charts = eventful.result, eventful.analysis.charts
        return render_documents(
            result, conclude(result, charts.learning), charts, config, processes
        )

    return rendered


@pytest.fixture(scope="module")
def built_in(render):
    return render()


def words(markup):
    body = markup.split("<body", 1)[1].split(">", 1)[1]
    return re.findall(r"\w+", html.unescape(re.sub(r"<[^>]*>", " ", body)))


def page_of(documents):
    return documents.files["report.html"].decode()


def test_every_format_has_a_writer_and_every_section_a_builder():
    assert set(WRITERS) == set(FORMATS)
    assert {*BUILDERS, *FORECAST_BUILDERS} == set(get_args(SectionName))


def plain(block, manuscript):
    """A writer that knows blocks, and no section or phrase."""
    match block.kind:
        case "heading" | "paragraph" | "assessment":
            yield block.text
        case "bullets":
            yield from block.lines
        case "tiles":
            for tile in block.tiles:
                yield from (tile.heading, tile.number, tile.detail)
        case "advice":
            for each in block.entries:
                yield from (each.badge, each.title, each.text, each.remedy_label, each.remedy)
        case "statistics" | "glossary":
            yield from map(" ".join, block.entries)
        case "contents":
            yield from (each.title for each in manuscript.sections if each.name != "contents")
        case "table":
            yield block.title
            for piece in block.pieces:
                yield from (column.heading for column in piece.columns)
                yield from (cell.text for row in piece.rows for _, cell in row)
            yield block.note
        case "figure":
            yield from (block.title, block.note, *(key.label for key in block.keys))
            for panel in block.images:
                assert manuscript.pictures()[panel.src].startswith(b"\x89PNG")
                yield panel.heading
        case "gallery":
            for each in block.exhibits:
                yield from plain(each, manuscript)


def test_a_new_writer_can_tell_the_whole_report_from_blocks(render, built_in, monkeypatch):
    kinds = set()

    def write_text(manuscript):
        lines = [manuscript.page.title, manuscript.page.byline]
        for section in manuscript.sections:
            lines.append(section.title)
            for block in section.blocks:
                lines += plain(block, manuscript)
                kinds.add(block.kind)
        return Written("\n".join(lines).encode())

    monkeypatch.setitem(WRITERS, "html", Writer(write_text))
    assert re.findall(r"\w+", page_of(render())) == words(page_of(built_in))
    assert kinds | {"figure"} == {block.kind for block in get_args(Block)}


def test_new_blocks_reach_every_format_without_a_template(render, monkeypatch):
    @dataclass
    class Extra(View):
        figure: object

        def compose(self, say):
            yield Paragraph("A <new> sentence")
            yield None
            yield TableBlock("Extra", [texts("Name", ["a new cell"])])
            yield self.figure

    monkeypatch.setitem(BUILDERS, "method", lambda page: Extra(residual_histogram(page)))
    documents = render(["html", "xlsx"], sections=["method"])
    order = "(?s)A &lt;new&gt; sentence.*a new cell.*data:image/png;base64,iVBOR"
    assert re.search(order, page_of(documents))
    book = openpyxl.load_workbook(io.BytesIO(documents.files["report.xlsx"]))
    assert book["2 Extra"]["A4"].value == "a new cell"


@pytest.mark.parametrize(
    "copied",
    [
        ["sections", "email"],
        ["report.html.j2", "parts.html.j2"],
        ["sections", "email", "report.html.j2", "parts.html.j2"],
    ],
    ids=" ".join,
)
def test_templates_copied_from_an_earlier_release_still_work(render, built_in, tmp_path, copied):
    for name in copied:
        copy = shutil.copytree if (RELEASED / name).is_dir() else shutil.copy
        copy(RELEASED / name, tmp_path / name)
    documents = render(templates=tmp_path)

    def parts(rendered):
        """An earlier summary has remedies too, and an earlier section no scenarios' averages."""
        first, rest = " ".join(words(page_of(rendered))).split(" Contents ", 1)
        return set(first.split()), re.sub(r"Averages.*?(?=Model comparison)", "", rest)

    assert parts(documents)[0] >= parts(built_in)[0]
    assert parts(documents)[1] == parts(built_in)[1]
    assert page_of(documents).count("base64,iVBOR") == page_of(built_in).count("base64,iVBOR")
    assert set(documents.letter.text.split()) == set(built_in.letter.text.split())
    assert set(words(documents.letter.html)) <= set(words(built_in.letter.html))


def test_edits_to_copied_templates_show(render, eventful, tmp_path):
    edits = {
        "sections/summary.html.j2": "Ours: {{ view.tiles[0].heading }}, {{ result.best }}",
        "email/body.txt.j2": "Tone: {{ view.tone }}",
    }
    for name, edit in edits.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text((RELEASED / name).read_text() + edit)
    (tmp_path / "sections/method.html.j2").write_text(
        'Before {% include "builtin/sections/method.html.j2" %}'
    )
    documents = render(templates=tmp_path, sections=["summary", "method"])
    assert f"Ours: Average y, {eventful.result.best}" in page_of(documents)
    assert re.search("(?s)Before .*colophon", page_of(documents))
    assert documents.letter.text.endswith("Tone: critical")
