"""Sending stored runs: the store knows what is owed, and the channels how to send it."""

from collections.abc import Iterator, Sequence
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


Mailbox = tuple[OutputFolder, Audience]


def deliver(
    config: Config, folder: OutputFolder, audience: Audience, *, release: str | None = None
) -> Delivery:
    """Sends all that is owed, and says if the newest run is held. Needs the folder's lock."""
    if audience.segment is not None:
        return Delivery()
    if release is not None:
        release_run(folder.run(release), audience)
    delivery = send_owed(config, folder, audience)
    if release is None:
        note_hold(delivery, config, folder)
    return delivery


def note_hold(
    delivery: Delivery, config: Config, folder: OutputFolder, segment: str | None = None
) -> None:
    newest = next(folder.runs(), None)
    if newest and newest.has(MAIL_HELD):
        delivery.exit_code = Exit.HELD
        whose = "" if segment is None else f" for '{segment}'"
        with suppress(ReportgenError):
            delivery.warn(*(f"Held{whose}: {reason}" for reason in newest.letter().hold_reasons))
        command = release_command(config, newest.path, segment)
        delivery.warn(f"The report{whose} is held. To send it: {command}")


def send_owed(config: Config, folder: OutputFolder, audience: Audience) -> Delivery:
    """Oldest first. Needs the folder's lock."""
    return send_round(config, audience, [(folder, audience)])


def send_round(config: Config, audience: Audience, mailboxes: Sequence[Mailbox]) -> Delivery:
    """What all these folders owe. The alerts of `audience` tell of any that fails."""
    delivery = Delivery()
    envelopes, unreadable = _envelopes(config, mailboxes, delivery)
    # An overview's alert goes last, so that it can also tell of tonight's undelivered mail.
    last = [each for each in envelopes if each.kind == "alert" and each.run.is_overview]
    first = [each for each in envelopes if each not in last]
    with uninterrupted():
        unreachable = send_all(first)
        problems = [*unreadable, *(line for each in first for line in _problems(config, each))]
        for envelope in last:
            envelope.postscript = [config.document.redact(line) for line in problems]
        unreachable += send_all(last)
        problems += [line for each in last for line in _problems(config, each)]
        for envelope in [*first, *last]:
            if served := ", ".join(envelope.delivered):
                delivery.messages.append(f"Sent {envelope.name} to {served}.")
        delivery.warn(*problems)
        if problems:
            delivery.exit_code = Exit.UNDELIVERED
        is_told = any(each.delivered and not each.failures for each in last)
        if not is_told and (unreadable or any(map(_is_worth_an_alert, envelopes))):
            sent = send_alert(config, audience, "Not delivered", "\n\n".join(problems), unreachable)
            delivery.warn(*sent.lines)
            _owe_refusals(config, audience, envelopes, sent)
    return delivery


def _envelopes(
    config: Config, mailboxes: Sequence[Mailbox], delivery: Delivery
) -> tuple[list[StoredEnvelope], list[str]]:
    """What is owed, and why any of it cannot be read."""
    envelopes, unreadable = [], []
    for folder, audience in mailboxes:
        whose = "" if audience.segment is None else f" for '{audience.segment}'"
        for run, previous in _owing(folder):
            try:
                record = _review(run, previous, audience)
            except ReportgenError as error:
                unreadable.append(f"Run {run.run_id}{whose} cannot be mailed: {error}")
                continue
            if record.decision == "quiet":
                delivery.messages.append(f"Run {run.run_id}{whose} is not mailed: nothing changed.")
            for kind, channel in product(record.postings, audience.channels):
                envelopes.append(
                    StoredEnvelope(config, run, record, kind, channel, audience.segment)
                )
    return envelopes, unreadable


def preview(config: Config, run: StoredRun, path: Path) -> None:
    """Writes the mail as an .eml file, and sends nothing."""
    email = required_email(config)
    message = report_message(run, email.attach, Audience.of(config).new_message_id())
    write_atomically(path, as_mime(email, message))


def release_run(run: StoredRun, audience: Audience) -> None:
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
            command = release_command(config, envelope.run.path, envelope.segment)
            yield f"{line} To try again: {command}"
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
