"""An output folder: its lock, its runs, and publishing a new one."""

import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock, Timeout

from reportgen.config.schema import Config
from reportgen.core.drafts import sync_folder
from reportgen.core.errors import BusyError, SetupError
from reportgen.core.formats import document_name
from reportgen.store.copies import ALWAYS_COPIED, COPIED, Copies
from reportgen.store.files import clear_partials, write_durably, writing
from reportgen.store.names import FAILURE, MAIL_HELD, MAIL_OWED, SUMMARY, WITHDRAWN
from reportgen.store.owner import Claim
from reportgen.store.run import StoredRun

_RUN_ID = re.compile(r"\d{8}T\d{6}Z", re.ASCII)
_STAGED_FAILURE = "new-failure-"

Keep = int | Literal["all"]


class OutputFolder:
    """Reading needs no lock. `new_run_id`, `publish` and `prune` belong inside `locked()`."""

    def __init__(
        self, path: Path, config_path: Path | None, formats: Collection[str] = ("html", "pdf")
    ) -> None:
        self.path = path
        self._runs = path / "runs"
        self._failures = path / "failures"
        self._state = path / ".reportgen"
        self._staged_run = self._state / "new-run"
        self._staged_copies = self._state / "new-copies"
        self._trash = self._state / "trash"
        self._claim = Claim(self._state / "owner.json", config_path)
        self._copies = Copies(path, self._state / "copies.txt")
        self._planned = [*ALWAYS_COPIED, *map(document_name, formats)]

    @classmethod
    def of(cls, config: Config) -> Self:
        return cls(config.output_dir, config.document.path, config.output.formats)

    @contextmanager
    def locked(self, *, publishing: bool = True) -> Iterator[Self]:
        # The system releases this lock when its process dies, however it dies.
        lock = FileLock(self._state / "lock", blocking=False)
        with writing(self.path):
            if not self._state.exists():
                self._refuse_intrusion()  # before leaving any trace in someone else's folder
            self._state.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise BusyError(
                    f"{self.path}: another run is using this output folder. "
                    "Wait for it to end, or stop it."
                ) from None
        try:
            with writing(self.path):
                if publishing:
                    self._refuse_intrusion()
                else:
                    self._claim.verify()
            # What cannot be repaired must not stop the mail; the next `publish` reports it.
            with suppress(OSError, SetupError):
                self._recover()
            self._claim.take()
            yield self
        finally:
            lock.release()

    def check(self) -> None:
        """Raises what `locked` and `publish` would, and leaves nothing behind."""
        with writing(self.path):
            self._refuse_intrusion()
            for folder in (self.path, self._runs, self._state):
                nearest = next(filter(os.path.lexists, [folder, *folder.absolute().parents]))
                with tempfile.TemporaryFile(dir=nearest, buffering=0) as probe:
                    probe.write(b"reportgen")

    def new_run_id(self, created: datetime) -> str:
        """The time in UTC, moved past the newest run's where the clock has not passed it."""
        moment = created.astimezone(UTC)
        for newest in [*_ids(self._runs)[:1], *_ids(self._failures)[:1]]:
            moment = max(moment, datetime.fromisoformat(newest) + timedelta(seconds=1))
        return moment.strftime("%Y%m%dT%H%M%SZ")

    def publish(self, run_id: str, files: Mapping[str, bytes]) -> StoredRun:
        """Everything is written aside first, so a full disk strikes before anything is replaced."""
        run = StoredRun(self._runs / run_id)
        copies = {name: files[name] for name in COPIED if name in files}
        with writing(self.path):
            self._copies.refuse_foreign(copies, next(self.runs(), None))
            self._discard_staged()
            try:
                _write_folder(self._staged_run, files)
                _write_folder(self._staged_copies, copies)
                self._copies.reserve(copies)
                self._runs.mkdir(exist_ok=True)
                self._staged_run.rename(run.path)
            except (OSError, SetupError):
                self._discard_staged()
                raise
            sync_folder(self._runs)
            self._show(run)
        return run

    def stale_copies(self) -> list[Path]:
        """Top-level files that the newest run could not replace. The next `locked` tries again."""
        return [self.path / name for name in COPIED if (self._staged_copies / name).exists()]

    def add_failure(self, created: datetime, files: Mapping[str, bytes]) -> None:
        """Needs no lock, since finding the folder busy is a failure too."""
        staging = self._state / f"{_STAGED_FAILURE}{secrets.token_hex(4)}"
        with writing(self.path):
            self._claim.verify()
            try:
                _write_folder(staging, files)
                self._failures.mkdir(exist_ok=True)
                staging.rename(self._failures / self.new_run_id(created))
            finally:
                shutil.rmtree(staging, ignore_errors=True)
            sync_folder(self._failures)

    def runs(self) -> Iterator[StoredRun]:
        """Those that have results, newest first. A run's files are opened only when asked for."""
        return _stored_in(self._runs)

    def accepted_first(self) -> Iterator[StoredRun]:
        """A held run is no yardstick, or a second bad night would pass for normal."""
        held = []
        for run in self.runs():
            # An overview is from a time when the config had `by`.
            if run.is_overview or run.has(WITHDRAWN):
                continue
            try:
                summary = run.summary()
            except SetupError:
                summary = None  # reading its results will tell
            if summary and summary.held and not run.is_released:
                held.append(("bad_load" in summary.findings, run))
            else:
                yield run
        yield from (run for _, run in sorted(held, key=lambda pair: pair[0]))

    def failures(self) -> Iterator[StoredRun]:
        """The runs that failed, newest first."""
        return (run for run in _stored_in(self._failures) if run.has(FAILURE))

    def run(self, run_id: str | None = None) -> StoredRun:
        """The run with this id, or the newest."""
        for run in self.runs():
            if run_id in (None, run.run_id):
                return run
        if recent := ", ".join(run.run_id for run in islice(self.runs(), 3)):
            raise SetupError(
                f"{self._runs}: there is no run '{run_id}'. "
                f"The newest are {recent}; `reportgen history` lists them all."
            )
        raise SetupError(f"{self.path}: no run is stored here yet. Make one with `reportgen run`.")

    def prune(self, keep: Keep) -> list[str]:
        """Keeps the newest `keep` runs, as many failures, the one that the next run is compared
        with, and all whose mail is owed or held.

        Returns warnings: on Windows a file that someone has open keeps its whole run in place.
        """
        if keep == "all":
            return []
        finished = (run for run in self.runs() if run.has(SUMMARY))
        spared = next((run.run_id for run in self.accepted_first() if run.has(SUMMARY)), None)
        warnings = []
        for runs in (finished, self.failures()):
            ours = (run for run in runs if not run.path.is_symlink())
            for run in islice(ours, keep, None):
                try:
                    if run.run_id != spared:
                        self._delete_if_settled(run)
                except SetupError as error:
                    warnings.append(f"An old run is not deleted yet. {error}")
        return warnings

    def _delete_if_settled(self, run: StoredRun) -> None:
        if not (run.has(MAIL_OWED) or run.has(MAIL_HELD)):
            with writing(run.path):
                # Renamed first, so that a kill leaves no half-deleted run in the history.
                run.path.rename(self._trash)
                shutil.rmtree(self._trash)

    def _refuse_intrusion(self) -> None:
        self._claim.verify()
        self._copies.refuse_foreign(self._planned, next(self.runs(), None))

    def _recover(self) -> None:
        clear_partials(self._state)
        for leftover in [self._trash, *self._state.glob(f"{_STAGED_FAILURE}*")]:
            shutil.rmtree(leftover, ignore_errors=True)
        if self._staged_run.exists():
            self._discard_staged()
        elif self._staged_copies.exists():
            self._show(self.run())

    def _show(self, run: StoredRun) -> None:
        self._copies.refresh(self._staged_copies, run)
        if not self.stale_copies():
            self._staged_copies.rmdir()

    def _discard_staged(self) -> None:
        # In this order: staged copies without a staged run mean that the run was published.
        for folder in (self._staged_copies, self._staged_run):
            if folder.exists():
                shutil.rmtree(folder)


def _write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir()
    for name, content in files.items():
        write_durably(folder / name, content)
    sync_folder(folder)


def _stored_in(folder: Path) -> Iterator[StoredRun]:
    paths = (folder / run_id for run_id in _ids(folder))
    return (StoredRun(path) for path in paths if path.is_dir())


def _ids(folder: Path) -> list[str]:
    """Newest first."""
    try:
        names = [path.name for path in folder.iterdir()]
    except (FileNotFoundError, NotADirectoryError):
        names = []
    except OSError as error:
        raise SetupError(f"{folder}: {error.strerror}. Check its permissions.") from None
    return sorted(filter(_is_run_id, names), reverse=True)


def _is_run_id(name: str) -> bool:
    try:
        return bool(_RUN_ID.fullmatch(name) and datetime.fromisoformat(name))
    except ValueError:
        return False
