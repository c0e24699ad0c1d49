"""Writing files so that a kill, a power cut or a full disk never leaves half of one."""

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reportgen.core.drafts import DRAFTS, draft_for, sync_folder
from reportgen.core.errors import SetupError


def write_atomically(path: Path, content: bytes) -> None:
    """Afterwards `path` holds all of `content`; after a SetupError, what it held before."""
    with staged(path, content) as commit:
        commit()


@contextmanager
def staged(path: Path, content: bytes) -> Iterator[Callable[[], None]]:
    """Takes the disk space now, and yields the step that puts `content` at `path`."""
    with draft_for(path) as draft:

        def commit() -> None:
            with writing(path):
                draft.replace(path)
                sync_folder(path.parent)

        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_durably(draft, content)
        yield commit


@contextmanager
def writing(place: Path) -> Iterator[None]:
    """Turns the system's refusal into a message with a remedy."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            remedy = "Free some disk space; output.keep limits the runs that are stored."
        else:
            remedy = "Check the path and its permissions, and close any program that has it open."
        raise SetupError(f"{place}: cannot write ({error.strerror}). {remedy}") from None


def write_durably(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def clear_partials(folder: Path) -> None:
    """Removes what a killed `staged` left. Only for the holder of the output folder's lock."""
    for path in folder.glob(DRAFTS):
        with suppress(OSError):
            path.unlink()
