"""Hand-made runs, for tests that need a store but no fit."""

from datetime import UTC, datetime

from reportgen.core.letter import CHART_CONTENT_ID, Letter, RunSummary

NOON = datetime(2027, 1, 2, 12, tzinfo=UTC)


def make_letter(**changes):
    values = {
        "title": "Prices",
        "subject": "Prices (2027-01-02)",
        "text": "Ridge is best.",
        "html": f'<p>Ridge is best.</p><img src="cid:{CHART_CONTENT_ID}">',
        "attachment_stem": "prices-2027-01-02",
        "changed": True,
        "hold_reasons": [],
        "notices": [],
    }
    return Letter(**values | changes)


def run_files(run_id, letter=None, formats=("html", "pdf")):
    letter = letter or make_letter()
    summary = RunSummary(
        run_id=run_id,
        created=NOON,
        rows=1200,
        best="ridge",
        rmse=1.5,
        r2=None,
        findings=["drift"],
        held=bool(letter.hold_reasons),
    )
    names = ["results.json", "test_predictions.csv", "chart.png", *(f"report.{f}" for f in formats)]
    return {
        "summary.json": summary.model_dump_json().encode(),
        "letter.json": letter.model_dump_json().encode(),
        **{name: f"{name} of {run_id}\n".encode() * 50 for name in names},
    }


def publish(folder, extra=None, **options):
    with folder.locked():
        run_id = folder.new_run_id(NOON)
        return folder.publish(run_id, run_files(run_id, **options) | (extra or {}))


def snapshot(path):
    return {file: file.is_file() and file.read_bytes() for file in path.rglob("*")}
