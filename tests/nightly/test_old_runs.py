"""Every later version must open `format_1`: a run of 80 example sales, less its report.html."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from reportgen.cli import main
from tests.delivery.mail_job import TEAM

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


def test_a_stored_run_is_listed_rendered_used_mailed_and_compared_with(project, tmp_path):
    shutil.copytree(Path(__file__).with_name("format_1"), project.folder.path)
    old = project.folder.run()

    (entry,) = json.loads(project.invoke("history", "--json").stdout)
    assert (entry["rows"], entry["mail"]) == (80, "1 pending")

    assert project.invoke("render").exit_code == 0
    assert old.run_id in next(old.path.rglob("report.html")).read_text("utf-8")

    forecast = tmp_path / "forecast.csv"
    words = [*project.arguments("predict"), str(project.table), "-o", str(forecast)]
    assert CliRunner().invoke(main, words).exit_code == 0
    rows = pd.read_csv(forecast)
    assert rows.price.between(rows.lower, rows.upper).mean() > 0.8

    result = project.invoke("run", "--quiet")
    assert (result.exit_code, result.output) == (0, "")
    assert old.run_id.encode() in project.folder.run().read("results.json")
    assert project.mailed_to(TEAM) == [old.run_id, project.folder.run().run_id]
