"""What holds for both formats: the same numbers, users' text, bad templates and the mail."""

import io
import json
import re
import subprocess
import sys
import zipfile

import docx
import lxml.html
import openpyxl
import pdfplumber
import pytest
from click.testing import CliRunner

import reportgen
from reportgen.cli import main
from reportgen.config.load import load_config
from reportgen.core.errors import ConfigError
from reportgen.core.formats import FORMATS
from reportgen.render.documents.office import package
from reportgen.render.documents.office.readiness import require_office_files
from reportgen.workflows import run as running
from tests.delivery.mail_job import TEAM, email_section
from tests.delivery.server import mail_server
from tests.office import files
from tests.office.files import parts, rendered, slide_text, slides, word_text
from tests.office.test_deck import assert_sound
from tests.support import linear_table, study_of, write_job

pytestmark = pytest.mark.xdist_group("office")


def invoke(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def test_the_same_numbers_are_in_every_format(calm, processes):
    made, result = rendered(calm, processes, list(FORMATS)), calm.result
    with pdfplumber.open(io.BytesIO(made["pdf"])) as pdf:
        printed = " ".join(page.extract_text() for page in pdf.pages)
    texts = {
        "pdf": printed,
        "html": " ".join(lxml.html.fromstring(made["html"].decode()).body.itertext()),
        "docx": word_text(made["docx"]),
        "pptx": " ".join(map(slide_text, slides(made["pptx"]))),
    }
    cells = [c for sheet in openpyxl.load_workbook(io.BytesIO(made["xlsx"])) for c in sheet.values]
    for scenario in result.scenarios:
        exact = [scenario.prediction, scenario.lower, scenario.upper]
        assert any(list(row[2:5]) == pytest.approx(exact, rel=1e-12) for row in cells)
        row = r"\s+".join(f"{each:.2f}" for each in exact)
        assert [name for name, text in texts.items() if not re.search(row, text)] == []
    texts["xlsx"] = " ".join(str(value) for row in cells for value in row)
    for figure in (f"{result.tested.mae:#.3g}", f"{abs(result.drivers[0].effect):#.3g}"):
        assert [name for name, text in texts.items() if figure not in text] == []


def test_users_text_stays_text(processes):
    names = [
        '{ DDEAUTO calc "x" }',
        "</w:t><a:t>&amp;",
        "Unit_x0020_Price",
        "긴이름" * 20 + "W" * 99,
    ]
    frame = linear_table(weights=(4.0, 3.0, 2.0, 1.0)).set_axis([*names, "y"], axis=1)
    frame["kind"] = ["bell\x07\x13 PAGE \x15", "end\uffff"] * 100
    frame["y"] += 3 * (frame.index % 2)
    scenarios = {name: {names[0]: at} for at, name in enumerate(names)}
    found, _ = study_of(frame, models=["linear"], scenarios=scenarios)
    title = "A & B <c> " * 40
    look = {"sections": ["summary", "scenarios", "drivers"], "author": title}
    made = rendered(found, processes, ["docx", "pptx"], title=title, report=look)
    assert_sound(made["pptx"])
    notes = " ".join(each.notes_slide.notes_text_frame.text for each in slides(made["pptx"]))
    for name in [*names, "bell\ufffd\ufffd PAGE \ufffd", title.strip()]:
        assert name in word_text(made["docx"])
        assert name in notes
    codes = docx.Document(io.BytesIO(made["docx"])).element.xpath("//w:instrText/text()")
    assert set(codes) == {r" SEQ Figure \* ARABIC ", r" SEQ Table \* ARABIC "}
    assert not [
        part for part in parts(made["pptx"]).values() if re.search(rb"<a:t>[^<]*_x0020_", part)
    ]


def zip_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("zeros", bytes(3_000_000))


def with_macros(path):
    files.company_document(path)
    main_part = b"openxmlformats-officedocument.wordprocessingml.document.main"
    files.rewritten(path, "[Content_Types].xml", main_part, b"ms-word.document.macroEnabled.main")


def damaged(path):
    files.rewritten(files.company_deck(path), "ppt/presentation.xml", b"</p:presentation>", b"")


def with_a_stray_marker(path):
    document = docx.Document()
    document.add_table(1, 1).cell(0, 0).text = "{{report}}"
    document.save(path)


def label_sized(path):
    document = docx.Document()
    document.sections[0].page_width = docx.shared.Mm(100)
    document.save(path)


@pytest.mark.parametrize(
    ("kind", "make", "remedy"),
    [
        ("docx", lambda path: None, "Check the path"),
        ("docx", lambda path: path.mkdir(), "Check the path"),
        ("docx", lambda path: path.write_bytes(b""), "save it as .docx"),
        ("pptx", lambda path: path.write_bytes(b"\xd0\xcf\x11\xe0..."), "without a password"),
        ("docx", files.company_deck, "is not a Word file"),
        ("pptx", files.company_document, "is not a PowerPoint file"),
        ("docx", zip_bomb, "Remove its large pictures"),
        ("docx", with_macros, "can hold macros"),
        ("docx", with_a_stray_marker, "a paragraph of its own"),
        ("docx", label_sized, "larger page"),
        ("pptx", damaged, "is damaged"),
        ("pptx", lambda path: files.company_deck(path, [6]), "View > Slide Master"),
    ],
)
def test_a_bad_template_is_refused_with_its_line_and_remedy(
    tmp_path, monkeypatch, kind, make, remedy
):
    monkeypatch.setattr(package, "MAX_UNPACKED_MB", 2)
    make(tmp_path / f"ours.{kind}")
    (tmp_path / "job.yaml").write_text(f"target: y\nreport:\n  {kind}_template: ours.{kind}\n")
    with pytest.raises(ConfigError, match=rf"job.yaml:3: report.{kind}_template: .*{remedy}"):
        require_office_files(load_config(tmp_path / "job.yaml", needs=()))


@pytest.mark.parametrize("more", [{}, {"by": "x0"}])
def test_that_comes_before_the_table_is_read_and_check_says_it_too(tmp_path, monkeypatch, more):
    monkeypatch.delattr(running, "load_dataset")
    job = write_job(tmp_path, linear_table(), report={"pptx_template": "job.csv"}, **more)
    for command in ("run", "check"):
        done = invoke(command, job)
        assert done.exit_code != 0
        assert "job.csv is not a .pptx file" in " ".join(done.output.split())


def test_an_svg_logo_is_refused_only_where_it_would_be_shown(tmp_path):
    (logo := tmp_path / "logo.svg").write_text("<svg/>")
    config = {"target": "y", "output": {"formats": ["docx"]}, "report": {"logo": str(logo)}}
    with pytest.raises(ConfigError, match=r"report.logo: Word needs a PNG or JPEG"):
        reportgen.run(config, data=linear_table(), out=tmp_path / "out")
    config["report"]["docx_template"] = str(files.company_document(tmp_path / "ours.docx"))
    require_office_files(load_config(config, needs=()))


def test_dotx_and_potx_are_filled_mailed_later_and_rendered_again(tmp_path):
    word, deck = (
        files.company_document(tmp_path / "a.dotx"),
        files.company_deck(tmp_path / "a.potx"),
    )
    files.rewritten(word, "[Content_Types].xml", b"document.main", b"template.main")
    files.rewritten(deck, "[Content_Types].xml", b"presentation.main", b"template.main")
    look = {"docx_template": "a.dotx", "pptx_template": "a.potx", "sections": ["summary"]}
    with mail_server(tmp_path) as inbox:
        config = {"models": ["linear"], "report": look, "output": {"formats": ["docx", "pptx"]}}
        config["email"] = email_section(inbox, attach=["docx", "pptx"])
        job = write_job(tmp_path, linear_table(), **config)
        inbox.script[TEAM] = ["550 no such user"]
        invoke("run", job)
        assert not inbox.to(TEAM)
        run_id = json.loads((tmp_path / "reports/job/results.json").read_bytes())["run_id"]
        assert invoke("send", job, "--release", run_id).exit_code == 0
        (mail,) = inbox.to(TEAM)
    attached = {part.get_content_type(): part for part in mail.message.iter_attachments()}
    for kind, name in (
        ("docx", "wordprocessingml.document"),
        ("pptx", "presentationml.presentation"),
    ):
        part = attached[f"application/vnd.openxmlformats-officedocument.{name}"]
        assert part.get_filename().endswith(kind)
        assert part.get_content() == (tmp_path / f"reports/job/report.{kind}").read_bytes()
        assert f"{name}.main".encode() in parts(part.get_content())["[Content_Types].xml"]
    assert invoke("render", job, "--language", "ko", "-o", tmp_path / "again").exit_code == 0
    assert "요약" in word_text((tmp_path / "again/report.docx").read_bytes())
    assert_sound((tmp_path / "again/report.pptx").read_bytes())


def test_other_runs_import_neither_library():
    program = (
        "import json, sys, reportgen.workflows.run as run, reportgen.config.schema as schema;"
        "run.require_office_files(schema.Config(target='y')); print(json.dumps(list(sys.modules)))"
    )
    imported = json.loads(subprocess.check_output([sys.executable, "-c", program]))
    assert not {"docx", "pptx"} & set(imported)
