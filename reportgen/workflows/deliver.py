"""Sending stored runs: the store knows what is owed, and the channels how to send it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product, zip_longest
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.core.errors import Exit, ReportgenError, SetupError
from reportgen.delivery.alerts import release_command, send_alert
from reportgen.delivery.audience import Audience, required_email
from reportgen.delivery.courier import send_all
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
    owe,
    report_message,
    save_record,
)
from reportgen.workflows.undelivered import is_shut_out, owe_refusals, problems_of, settle_cut_short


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
    envelopes, troubles = _envelopes(config, mailboxes, delivery)
    # An overview's alert goes last, so that it can also tell of tonight's undelivered mail.
    last = [each for each in envelopes if each.kind == "alert" and each.run.is_overview]
    first = [each for each in envelopes if each not in last]
    with uninterrupted():
        unreachable = send_all(first)
        problems = [*troubles, *(line for each in first for line in problems_of(config, each))]
        for envelope in last:
            envelope.postscript = [config.document.redact(line) for line in problems]
        unreachable += send_all(last)
        problems += [line for each in last for line in problems_of(config, each)]
        for envelope in [*first, *last]:
            if served := ", ".join(envelope.delivered):
                delivery.messages.append(f"Sent {envelope.name} to {served}.")
        delivery.warn(*problems)
        if problems:
            delivery.exit_code = Exit.UNDELIVERED
        is_told = any(each.delivered for each in last) and not any(each.failures for each in last)
        unreachable += [each.channel.name for each in envelopes if is_shut_out(each)]
        if problems and not is_told:
            text = "\n\n".join(problems)
            sent = send_alert(config, audience, "Not delivered", text, unreachable, "refusal")
            delivery.warn(*sent.lines)
            owe_refusals(config, audience, envelopes, sent)
    return delivery


def _envelopes(
    config: Config, mailboxes: Sequence[Mailbox], delivery: Delivery
) -> tuple[list[StoredEnvelope], list[str]]:
    """What is owed, and what cannot be read or was cut short."""
    envelopes, troubles = [], []
    for folder, audience in mailboxes:
        whose = "" if audience.segment is None else f" for '{audience.segment}'"
        for run, previous in _owing(folder):
            try:
                troubles += settle_cut_short(config, run)
                record = _review(run, previous, audience)
            except ReportgenError as error:
                troubles.append(f"Run {run.run_id}{whose} cannot be sent: {error}")
                continue
            if record.decision == "quiet":
                topics = {each.topic: 0 for each in audience.channels if each.wants_only_changes}
                how = f" by {', '.join(topics)}" if "report" in record.postings else ""
                quiet = f"Run {run.run_id}{whose} is not sent{how}: nothing changed."
                delivery.messages.append(quiet)
            for kind, channel in product(record.postings, audience.channels):
                envelopes.append(
                    StoredEnvelope(config, run, record, kind, channel, audience.segment)
                )
    return envelopes, troubles


def preview(config: Config, run: StoredRun, path: Path) -> None:
    """Writes the mail as an .eml file, and sends nothing."""
    email = required_email(config)
    message = report_message(run, email.attach, Audience.of(config).new_message_id())
    write_atomically(path, as_mime(email, message))


def release_run(run: StoredRun, audience: Audience) -> None:
    record = _required_record(run)
    sending = record.sending(audience)
    owe(run, sending)
    if sending.decision == "released":
        with writing(run.path):
            (run.path / MAIL_RELEASED).touch()


def repost_run(run: StoredRun) -> None:
    owe(run, _required_record(run).reposting())


def _required_record(run: StoredRun) -> DeliveryRecord:
    if (record := delivery_record(run)) is None:
        raise SetupError(
            f"Run {run.run_id} was made without mail or chat. Run the config again to send it."
        )
    return record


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
