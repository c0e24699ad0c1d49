"""The other end of `processes.Worker`: answers pickled calls until its input closes."""

import gc
import os
import pickle
import shutil
import signal
import sys
import tempfile
import threading
import traceback
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NoReturn

from reportgen.core.errors import SetupError

PDF_LIBRARIES = (
    "Install them with `sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` "
    "(macOS: `brew install pango`), or set output.formats to [html]."
)

Call = tuple[str, tuple[Any, ...]]  # a method's name, and its arguments


def serve(role: str, scratch: str) -> NoReturn:
    """Libraries put their temporary files in `scratch`, which goes when this process does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, lambda *_: _leave(scratch, 1))
    Path(scratch).mkdir(mode=0o700)
    tempfile.tempdir = scratch
    calls: SimpleQueue[Call] = SimpleQueue()
    threading.Thread(target=_listen, args=(calls, scratch), daemon=True).start()
    try:
        _answer_all(role, calls)
    except BaseException:
        traceback.print_exc()
    _leave(scratch, 1)


def _listen(calls: SimpleQueue[Call], scratch: str) -> NoReturn:
    """The input closes however the parent ends. A thread sees that even in the midst of a call."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    except EOFError:
        _leave(scratch, 0)
    except Exception:
        traceback.print_exc()
        _leave(scratch, 1)


def _leave(scratch: str, code: int) -> NoReturn:
    for _ in range(2):  # the other thread may add a file during the first pass
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(code)


def _answer_all(role: str, calls: SimpleQueue[Call]) -> NoReturn:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not mix with the answers
    gc.disable()  # garbage is collected between reports, while nobody waits
    try:
        service = _service(role)
    except SetupError as error:
        service = error
    gc.freeze()
    while True:
        method, arguments = calls.get()
        pickle.dump(_answer(service, method, arguments), answers)
        answers.flush()
        if method != "lay_out":
            gc.collect()


def _service(role: str) -> Any:
    if role == "painter":
        from reportgen.render.painting import painter

        painter.prepare()
        return painter
    try:
        from reportgen.render.typesetting.typesetter import Typesetter
    except OSError as error:
        reason = str(error).split(":")[0]
        raise SetupError(f"The PDF needs the Pango libraries ({reason}). {PDF_LIBRARIES}") from None
    return Typesetter()


def _answer(service: Any, method: str, arguments: tuple[Any, ...]) -> Any:
    if isinstance(service, SetupError):
        return service
    try:
        return getattr(service, method)(*arguments)
    except Exception:
        return RuntimeError(f"{method} failed: {traceback.format_exc(limit=-3)}")
