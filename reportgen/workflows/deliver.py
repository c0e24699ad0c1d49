"""Mailing stored runs: the store knows what is owed, and delivery how to send it."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from reportgen.config.nightly import Email
from reportgen.config.schema import Config
from reportgen.core.errors import Exit, ReportgenError, SetupError
from reportgen.core.letter import Letter
from reportgen.delivery.alerts import release_command, run_alert, send_alert
from reportgen.delivery.courier import Envelope, SendFailures, Transmit, send_all
from reportgen.delivery.message import alert_message, report_message
from reportgen.delivery.record import RECORD_FILE, DeliveryRecord, Kind, message_id
from reportgen.delivery.smtp import SendFailure, connect
from reportgen.store.files import clear_partials, staged, write_atomically, writing
from reportgen.store.folder import OutputFolder
from reportgen.store.names import CHART, MAIL_HELD, MAIL_OWED
from reportgen.store.run import StoredRun


@dataclass
class Delivery:
    exit_code: Exit = Exit.DONE
    messages: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # the messages that --quiet must still show

    def warn(self, *lines: str) -> None:
        self.messages += lines
        self.problems += lines


def queue_files(config: Config, letter: Letter) -> dict[str, bytes]:
    """Published together with a run, so that its mail is owed from the moment it exists."""
    if config.email is None:
        return {}
    record = DeliveryRecord.plan(config.email, letter)
    held = {MAIL_HELD: b""} if record.decision == "held" else {}
    return {RECORD_FILE: record.to_bytes(), MAIL_OWED: b"", **held}


def deliver(config: Config, folder: OutputFolder, *, release: str | None = None) -> Delivery:
    """Sends all that is owed, oldest first. Call it under the folder's lock."""
    delivery = Delivery()
    if config.email is None:
        return delivery
    if release is not None:
        _release(folder.run(release), config.email)
    runs = list(folder.runs())
    if not _send_owed(config, config.email, runs, delivery):
        delivery.exit_code = Exit.UNDELIVERED
    if release is None and runs and runs[0].has(MAIL_HELD):
        delivery.exit_code = Exit.HELD
        with suppress(ReportgenError):
            delivery.warn(*(f"Held: {reason}" for reason in runs[0].letter().hold_reasons))
        delivery.warn(f"The report is held. To send it: {release_command(config, runs[0].path)}")
    return delivery


def preview(config: Config, run: StoredRun, path: Path) -> None:
    """Writes the mail as an .eml file, and sends nothing."""
    email = required_email(config)
    write_atomically(path, _report_message(email, run, message_id(email)))


def alert_failure(config: Config, cause: str) -> list[str]:
    """Tells `alert_to` that a run failed. Returns lines for the terminal, and never raises."""
    if config.email is None:
        return []
    try:
        return send_alert(config, config.email, "Failed", f"The run failed:\n\n{cause}")
    except Exception as error:  # it must not hide the failure that it reports
        return [f"Could not send the alert ({type(error).__name__})."]


def check_login(config: Config) -> None:
    """Connects and logs in, sending nothing. Raises a SetupError where that fails."""
    with connect(required_email(config).smtp):
        pass


def required_email(config: Config) -> Email:
    if config.email is None:
        raise config.document.error([(("email",), "is missing. Add it, with smtp, from and to.")])
    return config.email


def delivery_record(run: StoredRun) -> DeliveryRecord | None:
    """None for a run that was made without mail."""
    has_mail = run.has(RECORD_FILE) or run.has(MAIL_OWED)
    return run.record(RECORD_FILE, DeliveryRecord) if has_mail else None


def _release(run: StoredRun, email: Email) -> None:
    if (record := delivery_record(run)) is None:
        raise SetupError(
            f"Run {run.run_id} was made without mail. Run the config again to mail it."
        )
    with writing(run.path):
        (run.path / MAIL_OWED).touch()
    write_atomically(run.path / RECORD_FILE, record.sending(email).to_bytes())


def _send_owed(config: Config, email: Email, runs: list[StoredRun], delivery: Delivery) -> bool:
    """Returns whether all of it was delivered."""
    problems: list[str] = []
    envelopes: list[_StoredEnvelope] = []
    for run, previous in reversed(list(zip_longest(runs, runs[1:]))):
        if run.has(MAIL_OWED):
            try:
                record = _review(run, previous, email, delivery)
            except ReportgenError as error:
                problems.append(f"Run {run.run_id} cannot be mailed: {error}")
            else:
                envelopes += [_StoredEnvelope(config, run, record, k) for k in record.postings]
    is_reachable = send_all(email, envelopes)
    for envelope in envelopes:
        if envelope.delivered:
            delivery.messages.append(f"Sent {envelope.name} to {', '.join(envelope.delivered)}.")
        for failure, mailboxes in envelope.mailboxes_by_failure().items():
            if failure.kind == "permanent":
                remedy = f"To try again: {release_command(config, envelope.run.path)}"
            else:
                remedy = "`reportgen send`, or the next run, tries again."
            # The release command would send the report, which is no remedy for a lost alert.
            remedy = "" if (envelope.kind, failure.kind) == ("alert", "permanent") else remedy
            line = f"Could not send {envelope.name} to {mailboxes}: {failure.reason} {remedy}"
            problems.append(line.strip())
    delivery.warn(*problems)
    if problems and is_reachable:
        delivery.warn(*send_alert(config, email, "Not delivered", "\n\n".join(problems)))
    return not problems


def _review(
    run: StoredRun, previous: StoredRun | None, email: Email, delivery: Delivery
) -> DeliveryRecord:
    """The run's record, brought up to date with the config and with the run before it."""
    clear_partials(run.path)
    stored = run.record(RECORD_FILE, DeliveryRecord)
    record = stored.updated_for(email)
    if record.decision == "quiet":
        # "Nothing changed" is news to those who were never sent the run that it refers to.
        if previous and (previous.has(MAIL_HELD) or not previous.has(RECORD_FILE)):
            record = record.sending(email)
        else:
            delivery.messages.append(f"Run {run.run_id} is not mailed: nothing changed.")
    if record != stored:
        write_atomically(run.path / RECORD_FILE, record.to_bytes())
    _clear_markers(run, record)
    return record


def _clear_markers(run: StoredRun, record: DeliveryRecord) -> None:
    with writing(run.path):
        if record.decision != "held":
            (run.path / MAIL_HELD).unlink(missing_ok=True)
        if not record.is_owed:
            (run.path / MAIL_OWED).unlink(missing_ok=True)


def _report_message(
    email: Email, run: StoredRun, identifier: str, promised: Collection[str] = ()
) -> bytes:
    chart = run.read(CHART) if run.has(CHART) else None
    formats = [name for name in email.attach if name in promised or run.has(f"report.{name}")]
    documents: dict[str, bytes] = {name: run.read(f"report.{name}") for name in formats}
    return report_message(email, run.letter(), identifier, chart, documents)


class _StoredEnvelope(Envelope):
    """A run's report or alert. Each outcome is on disk before the next message is tried."""

    def __init__(self, config: Config, run: StoredRun, record: DeliveryRecord, kind: Kind) -> None:
        super().__init__(record.postings[kind].mailboxes("pending"))
        self.config, self.run, self.kind = config, run, kind
        self.name = f"the {kind} of run {run.run_id}"

    def send(self, transmit: Transmit) -> None:
        try:
            record = self.run.record(RECORD_FILE, DeliveryRecord)
            message = self._compose(record)
            # Success is written down beforehand, or a full disk could make the mail repeat.
            done = record.tried(self.kind, self.due, {})
            with staged(self.run.path / RECORD_FILE, done.to_bytes()) as commit:
                if not (failures := transmit(message)):
                    commit()
                    _clear_markers(self.run, done)
        except ReportgenError as error:
            failures = dict.fromkeys(self.due, SendFailure("setup", str(error)))
        self.note(failures)

    def note(self, failures: SendFailures) -> None:
        if failures:
            # Where this cannot be written, the mail stays owed and the failure is still reported.
            with suppress(ReportgenError):
                record = self.run.record(RECORD_FILE, DeliveryRecord)
                record = record.tried(self.kind, self.due, failures)
                write_atomically(self.run.path / RECORD_FILE, record.to_bytes())
                _clear_markers(self.run, record)
        super().note(failures)

    def _compose(self, record: DeliveryRecord) -> bytes:
        email, identifier = required_email(self.config), record.postings[self.kind].message_id
        if self.kind == "report":
            return _report_message(email, self.run, identifier, record.attach)
        subject, paragraphs = run_alert(self.config, self.run.letter(), self.run.path)
        return alert_message(email, subject, paragraphs, identifier)
