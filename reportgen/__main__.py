"""The process behind the `reportgen` command. Only here may process-wide settings change."""

import gc
import io
import os
import sys
import threading
from contextlib import suppress

from reportgen.core.garbage import OBJECTS_BETWEEN_COLLECTIONS
from reportgen.core.lean_imports import allow_lean_imports


def start() -> None:
    if sys.getfilesystemencoding() == "ascii":  # no Korean file name could be opened
        command = [sys.executable, "-P", "-m", "reportgen", *sys.argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONUTF8": "1"})
    # Work is spread over reportgen's own threads; idle BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # joblib's tracker frees what `_end_workers` leaves, and would warn of a leak as it does.
    filters = [os.environ.get("PYTHONWARNINGS"), "ignore:resource_tracker"]
    os.environ["PYTHONWARNINGS"] = ",".join(filter(None, filters))
    if sys.platform == "darwin":
        from reportgen.delivery.tls import stand_in_bundle

        if bundle := stand_in_bundle():
            os.environ.setdefault("SSL_CERT_FILE", str(bundle))  # for downloads as well as mail
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    allow_lean_imports()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    threading.excepthook = _report_thread_error
    from reportgen.cli import main

    try:
        # On Windows click would expand the glob or the ${NAME} that `predict` is given.
        main(prog_name="reportgen", windows_expand_args=False)
    except SystemExit as end:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        _end_workers()
        # Everything is written and closed. Unloading the libraries would add a tenth of a small
        # run, and after Ctrl-C it would wait for fits that nobody wants.
        os._exit(end.code if isinstance(end.code, int) else 1)


def _report_thread_error(error: "threading.ExceptHookArgs") -> None:
    """After Ctrl-C, joblib's own thread may look up a job that was just cancelled."""
    is_joblibs = error.thread is not None and error.thread.name == "ExecutorManagerThread"
    if not (is_joblibs and error.exc_type is KeyError):
        threading.__excepthook__(error)


def _end_workers() -> None:
    """Some estimators start joblib's processes, which would outlive us and hold our pipes open."""
    if multiprocessing := sys.modules.get("multiprocessing"):
        for worker in multiprocessing.active_children():
            worker.terminate()


if __name__ == "__main__":
    start()
