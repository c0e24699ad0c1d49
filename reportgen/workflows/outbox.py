"""A stored run's messages: composed from its files, with each outcome written to its record."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from reportgen.config.schema import Config
from reportgen.core.errors import ReportgenError
from reportgen.core.formats import document_name
from reportgen.core.letter import Letter
from reportgen.delivery.alerts import config_alert, failure_alert, run_alert
from reportgen.delivery.audience import Audience
from reportgen.delivery.channel import (
    AlertMessage,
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
from reportgen.store.names import CHART, LETTER, MAIL_HELD, MAIL_OWED
from reportgen.store.run import StoredRun
from reportgen.store.soundness import checksum, require_sound


def queue_files(audience: Audience, letter: Letter, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Published together with a run, so that its mail is owed from the moment it exists."""
    sendable = [name for name in files if name in (LETTER, CHART) or name.startswith("report.")]
    checksums = {name: checksum(files[name]) for name in sendable}
    record = DeliveryRecord.plan(audience, letter, checksums)
    held = {MAIL_HELD: b""} if record.decision == "held" else {}
    return {RECORD_FILE: record.to_bytes(), MAIL_OWED: b"", **held}


def delivery_record(run: StoredRun) -> DeliveryRecord | None:
    """None for a run that was made without mail."""
    has_mail = run.has(RECORD_FILE) or run.has(MAIL_OWED)
    return run.record(RECORD_FILE, DeliveryRecord) if has_mail else None


def save_record(run: StoredRun, record: DeliveryRecord) -> None:
    write_atomically(run.path / RECORD_FILE, record.to_bytes())


def owe(run: StoredRun, record: DeliveryRecord) -> None:
    with writing(run.path):
        (run.path / MAIL_OWED).touch()
    save_record(run, record)


def clear_markers(run: StoredRun, record: DeliveryRecord) -> None:
    with writing(run.path):
        if record.decision != "held":
            (run.path / MAIL_HELD).unlink(missing_ok=True)
        if not record.is_owed:
            (run.path / MAIL_OWED).unlink(missing_ok=True)


def report_message(run: StoredRun, formats: Sequence[str], message_id: str) -> ReportMessage:
    chart = run.read(CHART) if run.has(CHART) else None
    present = [name for name in formats if run.has(document_name(name))]
    documents = {name: run.read(document_name(name)) for name in present}
    return ReportMessage(message_id, run.letter(), chart, documents, run.run_id)


def _require_sound_report(run: StoredRun, formats: Sequence[str], record: DeliveryRecord) -> None:
    """A file that the run never had is not missed: `attach` may have grown since."""
    promised = {*record.checksums, *map(document_name, record.attach)}
    for name in [LETTER, CHART, *map(document_name, formats)]:
        if name in promised or run.has(name):
            require_sound(run, name, record.checksums)


def message_name(run: StoredRun, kind: MessageKind) -> str:
    return f"the {'report' if kind == 'report' else 'alert'} of run {run.run_id}"


class StoredEnvelope(Envelope):
    """A run's report or alert. Each outcome is on disk before the next message is tried."""

    def __init__(
        self,
        config: Config,
        run: StoredRun,
        record: DeliveryRecord,
        kind: MessageKind,
        channel: Channel,
        segment: str | None = None,
    ) -> None:
        own = {name.lower() for name in channel.recipients(kind)}
        pending = record.postings[kind].recipients("pending")
        super().__init__(channel, [name for name in pending if name.lower() in own])
        self.config = config
        self.run = run
        self.kind = kind
        self.name = message_name(run, kind)
        self.segment = segment
        if segment is not None:
            self.name += f" for '{segment}'"
        self.postscript: Sequence[str] = ()  # of an alert: what has gone wrong since it was stored

    def send(self, recipients: Sequence[str]) -> SendFailures:
        try:
            record = self.run.record(RECORD_FILE, DeliveryRecord)
            message = self._compose(record)
            if isinstance(message, AlertMessage):
                paragraphs = [*message.paragraphs, *self.postscript]
                message = replace(message, paragraphs=paragraphs, run_id=self.run.run_id)
            hand_over = self._at_least_once if self.channel.folds_repeats else self._at_most_once
            return hand_over(record, message, recipients)
        except UnreachableError:
            raise
        except ReportgenError as error:
            return dict.fromkeys(recipients, SendFailure("setup", str(error)))

    def _at_least_once(
        self, record: DeliveryRecord, message: Message, recipients: Sequence[str]
    ) -> SendFailures:
        # Success is written down beforehand, or a full disk could make the mail repeat.
        done = record.tried(self.kind, recipients, {})
        with staged(self.run.path / RECORD_FILE, done.to_bytes()) as commit:
            failures = self.channel.send(message, recipients)
            if not failures:
                commit()
                clear_markers(self.run, done)
        return failures

    def _at_most_once(
        self, record: DeliveryRecord, message: Message, recipients: Sequence[str]
    ) -> SendFailures:
        """The try is on disk before it is made, so that no kill can make it repeat."""
        save_record(self.run, record.begun(self.kind, recipients))
        failures = self.channel.send(message, recipients)
        if not failures:
            with suppress(ReportgenError):  # the next run then reports it as unconfirmed
                done = record.tried(self.kind, recipients, {})
                save_record(self.run, done)
                clear_markers(self.run, done)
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
        run, posting = self.run, record.postings[self.kind]
        if self.kind == "report":
            _require_sound_report(run, self.channel.formats, record)
            return report_message(run, self.channel.formats, posting.message_id)
        if self.kind == "refusal":
            return config_alert(self.config, "Not delivered", posting.text, posting.message_id)
        if run.has_failed:
            return failure_alert(self.config, run.failure(), posting.message_id)
        return run_alert(self.config, run.letter(), run.path, posting.message_id)
