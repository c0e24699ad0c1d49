"""The other end of `processes.Worker`: answers pickled calls until its input closes."""

import gc
import os
import pickle
import signal
import sys
import traceback
from importlib import import_module
from pathlib import Path
from typing import Any

from reportgen.core.errors import SetupError
from reportgen.core.lean_imports import allow_lean_imports
from reportgen.render.sweeper import use_scratch_folder

PDF_LIBRARIES = (
    "Install them with `sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` "
    "(macOS: `brew install pango`; Windows: `pacman -S mingw-w64-x86_64-pango` in MSYS2, with "
    r"WEASYPRINT_DLL_DIRECTORIES=C:\msys64\mingw64\bin), or set output.formats to [html]."
)


def _service(role: str, module: str) -> Any:
    if module:
        allow_lean_imports()
        return import_module(module)
    if role == "painter":
        from reportgen.render.painting import painter

        painter.prepare()
        return painter
    if sys.platform == "linux":
        # WeasyPrint tries other systems' names for its libraries first, and a compiler would be
        # run to look for each. The loader finds the Linux names without that.
        import ctypes.util

        ctypes.util.find_library = lambda name: None
    try:
        from reportgen.render.typesetting.typesetter import Typesetter
    except OSError as error:
        reason = str(error).split(":")[0]
        raise SetupError(f"The PDF needs the Pango libraries ({reason}). {PDF_LIBRARIES}") from None
    return Typesetter()


def serve(role: str, scratch: str, module: str = "") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    use_scratch_folder(Path(scratch))  # WeasyPrint copies the fonts there
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not mix with the answers
    gc.disable()  # garbage is collected between reports, while nobody waits
    try:
        service = _service(role, module)
    except SetupError as error:
        service = error
    gc.freeze()
    if module:  # its calls may be long, and their garbage large
        gc.set_threshold(200_000)
        gc.enable()
    while True:
        try:
            method, arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        pickle.dump(_answer(service, method, arguments), answers)
        answers.flush()
        if module:
            gc.collect(1)  # the oldest objects are its libraries, loaded since the freeze
        elif method not in ("room_left", "lay_out"):
            gc.collect()


def _answer(service: Any, method: str, arguments: tuple[Any, ...]) -> Any:
    if isinstance(service, SetupError):
        return service
    try:
        return getattr(service, method)(*arguments)
    except Exception:
        return RuntimeError(f"{method} failed: {traceback.format_exc(limit=-3)}")
