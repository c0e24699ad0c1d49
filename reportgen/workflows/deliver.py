"""Sending stored runs: the store knows what is owed, and the channels how to send it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product, zip_longest
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.core.errors import Exit, ReportgenError, SetupError
from reportgen.delivery.alerts import SentAlert, release_command, send_alert
from reportgen.delivery.audience import Audience, required_email
from reportgen.delivery.courier import recipients_by_failure, send_all
from reportgen.delivery.mime import as_mime
from reportgen.delivery.record import RECORD_FILE, DeliveryRecord
from reportgen.delivery.watch import uninterrupted
from reportgen.store.files import clear_partials, write_atomically, writing
from reportgen.store.folder import OutputFolder
from reportgen.store.names import MAIL_HELD, MAIL_OWED, MAIL_RELEASED
from reportgen.store.run import StoredRun
from reportgen.workflows.outbox import (
    StoredEnvelope,
    clear_markers,
    delivery_record,
    report_message,
    save_record,
)


@dataclass
class Delivery:
    exit_code: Exit = Exit.DONE
    messages: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # the messages that --quiet must still show

    def warn(self, *lines: str) -> None:
        self.messages += lines
        self.problems += lines


def deliver(
    config: Config, folder: OutputFolder, audience: Audience, *, release: str | None = None
) -> Delivery:
    """Sends all that is owed, and says if the newest run is held. Needs the folder's lock."""
    if release is not None:
        _release(folder.run(release), audience)
    delivery = send_owed(config, folder, audience)
    newest = next(folder.runs(), None)
    if release is None and newest and newest.has(MAIL_HELD):
        delivery.exit_code = Exit.HELD
        with suppress(ReportgenError):
            delivery.warn(*(f"Held: {reason}" for reason in newest.letter().hold_reasons))
        delivery.warn(f"The report is held. To send it: {release_command(config, newest.path)}")
    return delivery


def send_owed(config: Config, folder: OutputFolder, audience: Audience) -> Delivery:
    """Oldest first. Needs the folder's lock."""
    delivery = Delivery()
    unreadable: list[str] = []
    envelopes: list[StoredEnvelope] = []
    for run, previous in _owing(folder):
        try:
            record = _review(run, previous, audience)
        except ReportgenError as error:
            unreadable.append(f"Run {run.run_id} cannot be mailed: {error}")
            continue
        if record.decision == "quiet":
            delivery.messages.append(f"Run {run.run_id} is not mailed: nothing changed.")
        for kind, channel in product(record.postings, audience.channels):
            envelopes.append(StoredEnvelope(config, run, record, kind, channel))
    with uninterrupted():
        unreachable = send_all(envelopes)
        problems = list(unreadable)
        for envelope in envelopes:
            if served := ", ".join(envelope.delivered):
                delivery.messages.append(f"Sent {envelope.name} to {served}.")
            problems += _problems(config, envelope)
        delivery.warn(*problems)
        if problems:
            delivery.exit_code = Exit.UNDELIVERED
        if unreadable or any(map(_is_worth_an_alert, envelopes)):
            sent = send_alert(config, audience, "Not delivered", "\n\n".join(problems), unreachable)
            delivery.warn(*sent.lines)
            _owe_refusals(config, audience, envelopes, sent)
    return delivery


def preview(config: Config, run: StoredRun, path: Path) -> None:
    """Writes the mail as an .eml file, and sends nothing."""
    email = required_email(config)
    message = report_message(run, email.attach, Audience.of(config).new_message_id())
    write_atomically(path, as_mime(email, message))


def _release(run: StoredRun, audience: Audience) -> None:
    if (record := delivery_record(run)) is None:
        raise SetupError(
            f"Run {run.run_id} was made without mail. Run the config again to mail it."
        )
    sending = record.sending(audience)
    _owe(run, sending)
    if sending.decision == "released":
        with writing(run.path):
            (run.path / MAIL_RELEASED).touch()


def _owe(run: StoredRun, record: DeliveryRecord) -> None:
    with writing(run.path):
        (run.path / MAIL_OWED).touch()
    save_record(run, record)


def _owing(folder: OutputFolder) -> list[tuple[StoredRun, StoredRun | None]]:
    """The runs that owe a message, oldest first, each with the run before it."""
    runs = list(folder.runs())
    pairs = [*zip_longest(runs, runs[1:]), *((run, None) for run in folder.failures())]
    owing = [(run, previous) for run, previous in pairs if run.has(MAIL_OWED)]
    return sorted(owing, key=lambda pair: pair[0].run_id)


def _review(run: StoredRun, previous: StoredRun | None, audience: Audience) -> DeliveryRecord:
    """The run's record, brought up to date with the config and with the run before it."""
    clear_partials(run.path)
    stored = run.record(RECORD_FILE, DeliveryRecord)
    record = stored.updated_for(audience)
    # "Nothing changed" is news to those who were never sent the run that it refers to.
    follows_unsent = previous and (previous.has(MAIL_HELD) or not previous.has(RECORD_FILE))
    if record.decision == "quiet" and follows_unsent:
        record = record.sending(audience)
    if record != stored:
        save_record(run, record)
    clear_markers(run, record)
    return record


def _problems(config: Config, envelope: StoredEnvelope) -> Iterator[str]:
    for failure, recipients in recipients_by_failure(envelope.failures).items():
        line = f"Could not send {envelope.name} to {recipients}: {failure.reason}"
        if failure.kind != "permanent":
            yield f"{line} `reportgen send`, or the next run, tries again."
        elif envelope.kind == "report":
            yield f"{line} To try again: {release_command(config, envelope.run.path)}"
        else:  # a release would send the report, which is no remedy for a lost alert
            yield line


def _is_worth_an_alert(envelope: StoredEnvelope) -> bool:
    """Where the server takes no alert for anyone, one more would fare no better."""
    kinds = {failure.kind for failure in envelope.failures.values()}
    is_shut_out = envelope.kind != "report" and not envelope.delivered and kinds == {"temporary"}
    return bool(kinds) and not is_shut_out


def _owe_refusals(
    config: Config, audience: Audience, envelopes: list[StoredEnvelope], sent: SentAlert
) -> None:
    """Other problems come up again at each try. A refusal is final, so word of it must wait."""
    refusing = [name for name, failure in sent.failures.items() if failure.kind == "permanent"]
    settled = {*sent.delivered, *refusing}
    untold = [name for name in audience.recipients("refusal") if name not in settled]
    for envelope in envelopes:
        is_refused = any(failure.kind == "permanent" for failure in envelope.failures.values())
        if untold and is_refused and envelope.kind == "report":
            text = config.document.redact("\n\n".join(_problems(config, envelope)))
            with suppress(ReportgenError):
                record = envelope.run.record(RECORD_FILE, DeliveryRecord)
                _owe(envelope.run, record.with_refusal(text, untold, audience.new_message_id()))
