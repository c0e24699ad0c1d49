"""Temporary folders that the next run removes, however their process ended.

They hold copies of the user's table. A folder is in use for as long as its lock is held.
"""

import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = "reportgen-"
_LOCK = "in-use.lock"
_READY = "scratch-folder"  # made under the lock, so that no sweep takes a folder that is too new
_DRAFTS = "drafts"  # names a folder elsewhere that goes with this one
_DRAFTS_PREFIX = ".reportgen-draft-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
    try:
        with FileLock(folder / _LOCK):
            (folder / _READY).touch()
            yield folder
    finally:
        _remove(folder)


def drafts_beside(output: Path, scratch: Path) -> Path:
    """Names a folder on the disk of `output`, which is removed along with `scratch`."""
    drafts = output.absolute().parent / f"{_DRAFTS_PREFIX}{secrets.token_hex(4)}"
    with suppress(OSError):  # a full temporary folder must not stop the work
        (scratch / _DRAFTS).write_bytes(os.fsencode(drafts))
    return drafts


def sweep() -> None:
    """Removes what killed processes of this user have left."""
    with suppress(OSError):
        for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
            with suppress(OSError):  # a held lock among them
                if _is_ours(folder):
                    with FileLock(folder / _LOCK, blocking=False):
                        pass
                    _remove(folder)


def _is_ours(folder: Path) -> bool:
    is_own = sys.platform == "win32" or folder.lstat().st_uid == os.getuid()
    return is_own and not folder.is_symlink() and (folder / _READY).exists()


def _remove(folder: Path) -> None:
    with suppress(OSError):
        drafts = Path(os.fsdecode((folder / _DRAFTS).read_bytes()))
        if drafts.name.startswith(_DRAFTS_PREFIX):
            shutil.rmtree(drafts)
    shutil.rmtree(folder, ignore_errors=True)
