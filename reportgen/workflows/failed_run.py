"""A run that failed is stored, and its alert is owed like any message."""

from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.core.errors import BusyError, Exit, ReportgenError
from reportgen.core.letter import FailedRun
from reportgen.delivery.alerts import SentAlert, failure_alert, send_now
from reportgen.delivery.audience import Audience
from reportgen.delivery.record import RECORD_FILE, DeliveryRecord
from reportgen.store.folder import Keep, OutputFolder
from reportgen.store.names import FAILURE, MAIL_OWED
from reportgen.workflows.salvage import salvage
from reportgen.workflows.sending import send_waiting


def report_failure(
    config: Config, cause: str, code: Exit, *, mail: bool, is_whole: bool = True
) -> list[str]:
    """Also sends what was waiting. Returns lines for the terminal, and never raises.

    A config that is not whole lacks some of its channels, which would be taken for removed, so
    only this alert is sent.
    """
    failed = _failed_now(config.document.redact(cause), code)
    folder = OutputFolder.of(config)
    try:
        if mail and config.has_channels:
            return (_store_and_send if is_whole else _send_alone)(config, folder, failed)
        store_unsent(folder, failed, None, config.output.keep)
        return []
    except Exception as error:  # it must not hide the failure that it reports
        return [f"Could not report the failure ({type(error).__name__})."]


def report_failure_of_file(
    path: Path, env_file: Path | None, out: Path | None, cause: str, code: Exit, *, mail: bool
) -> list[str]:
    """As `report_failure`, for a config that may not load."""
    remains = salvage(path, env_file, out)
    config = remains.config
    is_whole = remains.has_every_channel and not remains.would_drop_someone()
    if mail and config and (is_whole or Audience.of(config).recipients("alert")):
        return report_failure(config, cause, code, mail=True, is_whole=is_whole)
    # A mistake in a config that has never run is not worth a folder.
    with suppress(OSError, ReportgenError):
        if remains.folder.path.is_dir():
            # Its alert is addressed by the first run that can read the channels.
            record = DeliveryRecord.of_failure() if mail and remains.has_channels() else None
            store_unsent(remains.folder, _failed_now(cause, code), record, "all")
    return []


def _failed_now(cause: str, code: Exit) -> FailedRun:
    printable = cause.encode(errors="replace").decode()
    now = datetime.now(UTC).astimezone().replace(microsecond=0)
    return FailedRun(created=now, exit_code=code, cause=printable)


def _store_and_send(config: Config, folder: OutputFolder, failed: FailedRun) -> list[str]:
    audience = Audience.of(config)
    record = DeliveryRecord.of_failure().addressed("alert", audience)
    with ExitStack() as stack:
        try:
            stack.enter_context(folder.locked(publishing=False))
            _store(folder, failed, record)
        except ReportgenError as error:
            sent, record = _send_unstored(config, failed)
            # Stored only now, so that the run that holds the lock cannot send it as well.
            if isinstance(error, BusyError):
                with suppress(ReportgenError):
                    _store(folder, failed, record)
            return sent.lines
        lines = send_waiting(config, folder).messages
        return lines + folder.prune(config.output.keep)


def _send_alone(config: Config, folder: OutputFolder, failed: FailedRun) -> list[str]:
    sent, record = _send_unstored(config, failed)
    store_unsent(folder, failed, record, "all")
    return sent.lines


def _send_unstored(config: Config, failed: FailedRun) -> tuple[SentAlert, DeliveryRecord]:
    audience = Audience.of(config)
    record = DeliveryRecord.of_failure().addressed("alert", audience)
    message = failure_alert(config, failed, record.postings["alert"].message_id)
    sent = send_now(message, audience.channels)
    return sent, record.tried("alert", sent.delivered, sent.failures)


def store_unsent(
    folder: OutputFolder, failed: FailedRun, record: DeliveryRecord | None, keep: Keep
) -> None:
    """Where the folder cannot be written, the terminal has the failure already."""
    with suppress(ReportgenError):
        try:
            with folder.locked(publishing=False):
                _store(folder, failed, record)
                folder.prune(keep)
        except BusyError:
            _store(folder, failed, record)


def _store(folder: OutputFolder, failed: FailedRun, record: DeliveryRecord | None) -> None:
    files = {FAILURE: failed.model_dump_json(indent=2).encode()}
    if record:
        files[RECORD_FILE] = record.to_bytes()
    if record and record.is_owed:
        files[MAIL_OWED] = b""
    folder.add_failure(failed.created, files)
