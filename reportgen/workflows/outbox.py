"""A stored run's messages: composed from its files, with each outcome written to its record."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from reportgen.config.schema import Config
from reportgen.core.errors import ReportgenError
from reportgen.core.letter import Letter
from reportgen.delivery.alerts import run_alert
from reportgen.delivery.audience import Audience
from reportgen.delivery.channel import (
    Channel,
    Message,
    MessageKind,
    ReportMessage,
    SendFailure,
    SendFailures,
    UnreachableError,
)
from reportgen.delivery.courier import Envelope
from reportgen.delivery.record import RECORD_FILE, DeliveryRecord
from reportgen.store.files import staged, write_atomically, writing
from reportgen.store.names import CHART, MAIL_HELD, MAIL_OWED
from reportgen.store.run import StoredRun


def queue_files(audience: Audience, letter: Letter) -> dict[str, bytes]:
    """Published together with a run, so that its mail is owed from the moment it exists."""
    record = DeliveryRecord.plan(audience, letter)
    held = {MAIL_HELD: b""} if record.decision == "held" else {}
    return {RECORD_FILE: record.to_bytes(), MAIL_OWED: b"", **held}


def delivery_record(run: StoredRun) -> DeliveryRecord | None:
    """None for a run that was made without mail."""
    has_mail = run.has(RECORD_FILE) or run.has(MAIL_OWED)
    return run.record(RECORD_FILE, DeliveryRecord) if has_mail else None


def save_record(run: StoredRun, record: DeliveryRecord) -> None:
    write_atomically(run.path / RECORD_FILE, record.to_bytes())


def clear_markers(run: StoredRun, record: DeliveryRecord) -> None:
    with writing(run.path):
        if record.decision != "held":
            (run.path / MAIL_HELD).unlink(missing_ok=True)
        if not record.is_owed:
            (run.path / MAIL_OWED).unlink(missing_ok=True)


def report_message(
    run: StoredRun, formats: Sequence[str], message_id: str, promised: Collection[str] = ()
) -> ReportMessage:
    """A format that the run lacks is left out, unless it was `promised`."""
    chart = run.read(CHART) if run.has(CHART) else None
    present = [name for name in formats if name in promised or run.has(f"report.{name}")]
    documents = {name: run.read(f"report.{name}") for name in present}
    return ReportMessage(message_id, run.letter(), chart, documents)


class StoredEnvelope(Envelope):
    """A run's report or alert. Each outcome is on disk before the next message is tried."""

    def __init__(
        self,
        config: Config,
        run: StoredRun,
        record: DeliveryRecord,
        kind: MessageKind,
        channel: Channel,
    ) -> None:
        own = {name.lower() for name in channel.recipients(kind)}
        pending = record.postings[kind].recipients("pending")
        super().__init__(channel, [name for name in pending if name.lower() in own])
        self.config = config
        self.run = run
        self.kind = kind
        self.name = f"the {kind} of run {run.run_id}"

    def send(self, recipients: Sequence[str]) -> SendFailures:
        try:
            record = self.run.record(RECORD_FILE, DeliveryRecord)
            message = self._compose(record)
            # Success is written down beforehand, or a full disk could make the mail repeat.
            done = record.tried(self.kind, recipients, {})
            with staged(self.run.path / RECORD_FILE, done.to_bytes()) as commit:
                failures = self.channel.send(message, recipients)
                if not failures:
                    commit()
                    clear_markers(self.run, done)
        except UnreachableError:
            raise
        except ReportgenError as error:
            return dict.fromkeys(recipients, SendFailure("setup", str(error)))
        return failures

    def note(self, recipients: Sequence[str], failures: SendFailures) -> None:
        if failures:
            # Where this cannot be written, the mail stays owed and the failure is still reported.
            with suppress(ReportgenError):
                record = self.run.record(RECORD_FILE, DeliveryRecord)
                record = record.tried(self.kind, recipients, failures)
                save_record(self.run, record)
                clear_markers(self.run, record)
        super().note(recipients, failures)

    def _compose(self, record: DeliveryRecord) -> Message:
        message_id = record.postings[self.kind].message_id
        if self.kind == "report":
            return report_message(self.run, self.channel.formats, message_id, record.attach)
        return run_alert(self.config, self.run.letter(), self.run.path, message_id)
