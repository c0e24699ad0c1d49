"""What a killed command, or a file left open, leaves for the next run."""

import gzip
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from reportgen.core.scratch import scratch_folder, sweep
from tests.delivery.mail_job import ANALYST, TEAM
from tests.nightly.apartments import add_sales
from tests.nightly.project import wait_until
from tests.store.faults import needs_posix

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")

KILLED_AS_IT_SAVES = """
import os, signal, sys
from reportgen.cli import main
os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
main(sys.argv[1:])
"""


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


def copies_of(row, *folders):
    paths = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in paths if row in path.read_bytes()]


@needs_posix
def test_the_next_run_removes_what_a_killed_run_or_predict_copied(project, temporary, tmp_path):
    table = project.table.read_bytes()
    row, forecasts = table.splitlines()[1], tmp_path / "forecasts"
    assert project.invoke("run").exit_code == 0
    (tmp_path / "new.csv.gz").write_bytes(gzip.compress(table))
    words = [*project.arguments("predict"), tmp_path / "new.csv.gz", "-o", forecasts / "new.csv"]
    assert subprocess.run([sys.executable, "-c", KILLED_AS_IT_SAVES, *words]).returncode == -9
    assert len(copies_of(row.split(b",")[0], forecasts)) == 1

    with socket.create_server(("127.0.0.1", 0)) as source:
        source.settimeout(60)
        project.configure(data=f"http://127.0.0.1:{source.getsockname()[1]}/sales.csv")
        with project.start("run") as run, source.accept()[0] as connection:
            connection.sendall(b"HTTP/1.0 200 OK\r\n\r\n" + table)
            wait_until(lambda: copies_of(row, temporary))
            run.kill()
    assert list(forecasts.iterdir()) == []
    project.configure()
    assert project.invoke("run").exit_code == 0
    assert list(temporary.iterdir()) == []


def test_a_killed_python_program_leaves_no_copy_either(project, temporary):
    table = project.table.read_bytes()
    program = "import reportgen, sys; reportgen.run(sys.argv[1], email=False)"
    with socket.create_server(("127.0.0.1", 0)) as source:
        source.settimeout(60)
        project.configure(data=f"http://127.0.0.1:{source.getsockname()[1]}/sales.csv")
        command = [sys.executable, "-c", program, project.file]
        with subprocess.Popen(command) as run, source.accept()[0] as connection:
            connection.sendall(b"HTTP/1.0 200 OK\r\n\r\n" + table)
            wait_until(lambda: copies_of(table.splitlines()[1], temporary))
            run.kill()
    sweep()
    assert copies_of(table.splitlines()[1], temporary) == []


def test_a_sweep_spares_folders_in_use_and_those_of_others(temporary):
    (temporary / "reportgen-notes").mkdir()
    with scratch_folder() as in_use:
        sweep()
        assert in_use.exists()
    assert [path.name for path in temporary.iterdir()] == ["reportgen-notes"]


def test_a_report_that_is_open_does_not_stop_the_mail(project, inbox, monkeypatch):
    assert project.invoke("run").exit_code == 0
    report, replace = project.folder.path / "report.html", Path.replace

    def as_on_windows(source, target):
        if target == report:
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    with monkeypatch.context() as while_open:
        while_open.setattr(Path, "replace", as_on_windows)
        for _ in range(2):
            add_sales(project.table)
            done = project.invoke("run")
            assert (done.exit_code, f"Wrote {report}" in done.stdout) == (0, False)
    assert len(inbox.to(TEAM)) == 3
    assert "still holds an earlier run" in done.stderr
    assert "still holds an earlier run" in inbox.to(ANALYST)[-1].text
    assert project.invoke("send").exit_code == 0
    assert report.read_bytes() == project.folder.run().read("report.html")
