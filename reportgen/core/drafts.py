"""Replacing a file so that a kill, a power cut or a full disk never leaves half of it."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DRAFTS = ".reportgen-*.partial"


@contextmanager
def draft_for(path: Path) -> Iterator[Path]:
    """A free name beside `path`. Whatever still has that name at the end is removed."""
    draft = path.parent / DRAFTS.replace("*", secrets.token_hex(4))
    try:
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


def put_in_place(draft: Path, path: Path) -> None:
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    draft.replace(path)
    sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    # Windows and some network drives cannot sync a folder.
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
