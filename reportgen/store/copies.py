"""The newest run's documents, copied to the top of the output folder."""

import filecmp
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from reportgen.core.drafts import sync_folder
from reportgen.core.errors import SetupError
from reportgen.core.formats import FORMATS, document_name
from reportgen.store.files import write_atomically, writing
from reportgen.store.names import FORECAST, LATEX, RESULTS, STATSMODELS, TEST_PREDICTIONS
from reportgen.store.run import StoredRun

ALWAYS_COPIED = (RESULTS, TEST_PREDICTIONS, LATEX, STATSMODELS)  # where the run has them
COPIED = (*map(document_name, FORMATS), *ALWAYS_COPIED, FORECAST)


class Copies:
    def __init__(self, folder: Path, ledger: Path) -> None:
        self.folder = folder
        self.ledger = ledger  # lists the copies that reportgen wrote

    def refuse_foreign(self, names: Iterable[str], newest: StoredRun | None) -> None:
        listed = self._listed()
        for name in sorted(set(names) - listed):
            path = self.folder / name
            # A folder restored without its hidden files has no ledger, but its copies still match.
            if os.path.lexists(path) and not (newest and _same(path, newest.path / name)):
                raise SetupError(
                    f"{path}: reportgen did not write this file and will not overwrite it. "
                    "Move it away, or set another output.dir."
                )

    def reserve(self, names: Iterable[str]) -> None:
        self._list(self._listed() | set(names))

    def refresh(self, staging: Path, run: StoredRun) -> None:
        """Moves the staged copies into place. Safe to repeat after a kill."""
        ours = self._listed()
        for name in COPIED:
            # Windows cannot replace a file that is open, and that must not stop the mail.
            with writing(self.folder / name), suppress(PermissionError):
                if (staging / name).exists():
                    (staging / name).replace(self.folder / name)
                elif name in ours and not run.has(name):
                    (self.folder / name).unlink(missing_ok=True)
        sync_folder(self.folder)
        self._list({name for name in ours if run.has(name) or (self.folder / name).exists()})

    def _listed(self) -> set[str]:
        if not self.ledger.is_file():
            return set()
        return set(self.ledger.read_text("ascii", errors="replace").split())

    def _list(self, names: set[str]) -> None:
        if names != self._listed():
            write_atomically(self.ledger, "\n".join(sorted(names)).encode())


def _same(copy: Path, original: Path) -> bool:
    return copy.is_file() and original.is_file() and filecmp.cmp(copy, original, shallow=False)
