"""Real runs that are killed or run out of disk. The store's own tests sweep every step."""

import json
import subprocess
import sys

import pytest

from tests.delivery.mail_job import ANALYST, TEAM
from tests.nightly.apartments import add_sales
from tests.store.faults import needs_posix

pytestmark = [needs_posix, pytest.mark.filterwarnings("ignore:Session.login_data")]

KILLED_RUN = """
import sys
from reportgen.cli import main
sys.path.append("tests/store")  # an installed package may be called `tests` too
from faults import at_change, kill
if __name__ == "__main__":
    at_change(sys.argv[1], 1, kill, named=sys.argv[2])
    main(sys.argv[3:])
"""


def test_killed_runs_leave_a_whole_report_and_lose_no_mail(project, pytestconfig):
    assert project.invoke("run").exit_code == 0
    # While staging the run, between two top-level copies, before the mail, and after it.
    for moment in ("new-run/report.html", "sales/results.json", ".partial", "Z/mail-owed"):
        add_sales(project.table)
        command = [sys.executable, "-c", KILLED_RUN, "reports/sales", moment]
        run = subprocess.run([*command, *project.arguments("run")], cwd=pytestconfig.rootpath)
        assert run.returncode == -9
        assert (project.folder.path / "report.html").read_text("utf-8").strip().endswith("</html>")
        assert project.invoke("send").exit_code == 0
        shown = json.loads((project.folder.path / "results.json").read_bytes())
        assert shown["run_id"] == project.folder.run().run_id
    add_sales(project.table)
    assert project.invoke("run").exit_code == 0
    assert project.mailed_to(TEAM) == sorted(run.run_id for run in project.folder.runs())
    assert len(project.mailed_to(TEAM)) == 5


def test_a_full_disk_is_reported_and_the_last_report_stands(project, inbox):
    import resource

    assert project.invoke("run").exit_code == 0
    report = (project.folder.path / "report.html").read_bytes()
    add_sales(project.table)
    limit = (len(report) // 2,) * 2
    run = project.start("run", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    assert "Free some disk space" in run.communicate()[1]
    assert run.returncode == 2
    assert "Free some disk space" in inbox.to(ANALYST)[0].text
    assert (project.folder.path / "report.html").read_bytes() == report
    assert project.mailed_to(TEAM) == [run.run_id for run in project.folder.runs()]
