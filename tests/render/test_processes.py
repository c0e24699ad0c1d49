import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

PROGRAM = """
import os, signal, sys
from reportgen.render.processes import RenderProcesses

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
with RenderProcesses() as processes:
    typesetter = processes.worker("typesetter")
    typesetter.call("lay_out", "<p>text", {})
    typesetter.call("write", {})
    print("written", flush=True)
    ending = sys.stdin.readline().strip()
    if ending == "exit":
        os._exit(0)
    if ending == "busy":
        typesetter.call("lay_out", "<p>text" * 5_000, {})
"""


def tell(parent, ending):
    parent.stdin.write(f"{ending}\n")
    parent.stdin.flush()


def kill_during_layout(parent, worker):
    tell(parent, "busy")
    idle = worker.cpu_times().user
    assert soon(lambda: worker.cpu_times().user > idle + 0.1)
    parent.kill()


def stop_service(parent, worker):
    worker.terminate()
    parent.terminate()


def crash_worker(parent, worker):
    worker.kill()
    tell(parent, "return")


ENDINGS = {
    "return": lambda parent, _: tell(parent, "return"),
    "os._exit": lambda parent, _: tell(parent, "exit"),
    "Ctrl-C": lambda parent, _: os.killpg(parent.pid, signal.SIGINT),
    "group killed": lambda parent, _: os.killpg(parent.pid, signal.SIGKILL),
    "killed during layout": kill_during_layout,
    "service stopped": stop_service,
    "worker crashed": crash_worker,
}


def soon(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("ending", ENDINGS)
def test_no_file_or_process_is_left(tmp_path, ending):
    with subprocess.Popen(
        [sys.executable, "-c", PROGRAM],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        start_new_session=True,
    ) as parent:
        assert parent.stdout.readline() == "written\n"
        assert list(tmp_path.iterdir())
        (worker,) = psutil.Process(parent.pid).children()
        ENDINGS[ending](parent, worker)
        parent.wait(20)
    assert soon(lambda: has_ended(worker))
    assert soon(lambda: not list(tmp_path.iterdir()))
