"""Temporary copies of downloaded and unpacked tables. Imports nothing heavy."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from reportgen.core import scratch
from reportgen.core.errors import DataError, SetupError

PIECE = 2**20
MAX_BYTES = 64 * 2**30


def scratch_folder(cleanup: ExitStack, name: str) -> Path:
    with _needing_room(name):
        return cleanup.enter_context(scratch.scratch_folder())


def spool(pieces: Iterator[bytes], path: Path, name: str) -> None:
    """Writes every byte or raises. The failures of `pieces` are left for the caller to word."""
    with _needing_room(name):
        file = path.open("wb", buffering=0)
    with file:
        for piece in pieces:
            unwritten = memoryview(piece)
            with _needing_room(name):
                while unwritten:  # a disk that fills up takes a part, and objects only next time
                    unwritten = unwritten[file.write(unwritten) :]
            check_size(file.tell(), name)


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise DataError(f"{name}: is over {MAX_BYTES // 2**30} GB. Use fewer rows.")


@contextmanager
def _needing_room(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(
            f"{name}: no room for a temporary copy ({error.strerror}). Free some space, or set "
            "TMPDIR."
        ) from None
