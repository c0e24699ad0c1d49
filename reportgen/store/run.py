"""One stored run."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from reportgen.core.errors import SetupError
from reportgen.core.letter import FailedRun, Letter, RunSummary
from reportgen.core.record import FORMAT_VERSION, Record
from reportgen.store.migrations import migrated
from reportgen.store.names import FAILURE, LETTER, MAIL_RELEASED, OVERVIEW, SUMMARY

AnyRecord = TypeVar("AnyRecord", bound=Record)


@dataclass(frozen=True)
class StoredRun:
    path: Path

    @property
    def run_id(self) -> str:
        return self.path.name

    @property
    def has_failed(self) -> bool:
        return self.has(FAILURE)

    @property
    def is_overview(self) -> bool:
        return self.has(OVERVIEW)

    @property
    def is_released(self) -> bool:
        """Whether it was held, and then let out by `send --release`."""
        return self.has(MAIL_RELEASED)

    def failure(self) -> FailedRun:
        return self.record(FAILURE, FailedRun)

    def summary(self) -> RunSummary:
        return self.record(SUMMARY, RunSummary)

    def letter(self) -> Letter:
        return self.record(LETTER, Letter)

    def has(self, name: str) -> bool:
        try:
            return (self.path / name).exists()
        except PermissionError:
            return False

    def read(self, name: str) -> bytes:
        try:
            return (self.path / name).read_bytes()
        except OSError as error:
            raise self.damaged(name, str(error.strerror)) from None

    def record(self, name: str, kind: type[AnyRecord]) -> AnyRecord:
        """A JSON file of this run, refused where it is damaged or from a later reportgen."""
        try:
            values = json.loads(self.read(name))
            version = values.get("format_version") if isinstance(values, dict) else None
            if isinstance(version, int) and version > FORMAT_VERSION:
                raise SetupError(
                    f"{self.path / name}: stored by a newer reportgen (format {version}; this one "
                    f"reads up to {FORMAT_VERSION}). Upgrade reportgen, or use another run."
                )
            return kind.model_validate(migrated(name, values))
        except (ValueError, RecursionError):
            raise self.damaged(name, "not what reportgen wrote") from None

    def damaged(self, name: str, reason: str) -> SetupError:
        return SetupError(
            f"{self.path / name}: run {self.run_id} is damaged ({reason}). "
            "Restore its folder from a backup, or delete that folder."
        )
