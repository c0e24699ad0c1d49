"""The command leaves no process behind."""

import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from tests.support import linear_table, reportgen, write_job

SLIM = {"output": {"formats": ["html"]}, "report": {"sections": ["summary"]}}


def bagging_job(folder, estimators):
    model = {"type": "BaggingRegressor", "params": {"n_estimators": estimators}}
    return write_job(folder, linear_table(), models=[model], compute={"jobs": 2}, **SLIM)


def test_joblibs_workers_do_not_hold_a_pipe_open(tmp_path):
    # Left alone, they would idle for five minutes.
    done = reportgen("run", bagging_job(tmp_path, 4), timeout=120)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_an_interrupt_ends_the_workers_too(tmp_path):
    job = bagging_job(tmp_path, 50)
    command = [sys.executable, "-m", "reportgen", "run", job]
    listening = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=listening) as run:
        try:
            children = psutil.Process(run.pid).children
            while sum("LokyProcess" in str(child.cmdline()) for child in children()) < 2:
                assert run.poll() is None
                time.sleep(0.1)
            run.send_signal(signal.SIGINT)
            assert (run.communicate(timeout=20)[1], run.returncode) == ("Interrupted.\n", 130)
        finally:
            run.kill()
