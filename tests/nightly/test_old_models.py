"""`format_1_models` holds runs of golden cases by 29d8ae6, and what its `predict` wrote."""

import json
import shutil
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from reportgen.cli import main
from tests.golden.cases import CASES
from tests.support import write_job

STORED = Path(__file__).with_name("format_1_models")
NAMES = sorted(path.name for path in STORED.iterdir())
ADDED = ["prediction", "lower", "upper", "caution"]


def invoke(*words):
    done = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def restore(folder, name):
    table, config = CASES[name]
    shutil.copytree(STORED / name / "runs", folder / "reports" / name / "runs")
    return write_job(folder, table(), name, output={"formats": ["html"]}, **config)


def can_load(name):
    """Format 1 kept no predictions to test an estimator with, so it needs the same release."""
    (run,) = (STORED / name / "runs").iterdir()
    fitted_by = json.loads((run / "model.json").read_text())["versions"]["scikit-learn"]
    is_same_release = fitted_by.split(".")[:2] == version("scikit-learn").split(".")[:2]
    return is_same_release or not (run / "model.skops").exists()


@pytest.mark.parametrize("name", NAMES)
def test_predictions_ranges_and_cautions_are_the_same(tmp_path, name):
    if not can_load(name):
        pytest.skip("stored by another release of scikit-learn")
    expected = pd.read_csv(STORED / name / "predicted.csv")
    expected.drop(columns=ADDED).to_csv(tmp_path / "new.csv", index=False)
    invoke("predict", restore(tmp_path, name), tmp_path / "new.csv", "-o", tmp_path / "out.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.csv"), expected, rtol=1e-10)


@pytest.mark.parametrize("name", NAMES)
def test_the_run_is_listed_rendered_and_compared_with(tmp_path, name):
    job = restore(tmp_path, name)
    (entry,) = json.loads(invoke("history", job, "--json"))
    invoke("render", job, "-o", tmp_path / "again")
    assert entry["run_id"] in (tmp_path / "again" / "report.html").read_text("utf-8")

    table = CASES[name][0]()
    pd.concat([table, table.assign(y=table.y + 0.25)[:15]]).to_csv(
        job.with_suffix(".csv"), index=False
    )
    invoke("run", job, "--quiet")
    changes = json.loads((tmp_path / "reports" / name / "results.json").read_text())["changes"]
    assert (changes["previous_run_id"], changes["comparable"]) == (entry["run_id"], True)
    assert (changes["rows_added"], changes["rows_removed"]) == (15, 0)
    assert (changes["live"] is not None) == can_load(name)
