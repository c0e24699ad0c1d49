"""One round of mail for an output folder and all its segments. Needs that folder's lock."""

from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from reportgen.config.schema import Config
from reportgen.core.errors import Exit, ReportgenError
from reportgen.delivery.audience import Audience
from reportgen.delivery.record import RECORD_FILE
from reportgen.store.files import writing
from reportgen.store.folder import OutputFolder
from reportgen.store.names import MAIL_HELD, MAIL_OWED, WITHDRAWN
from reportgen.store.segments import SegmentFolder, stored_segments
from reportgen.workflows.deliver import Delivery, Mailbox, note_hold, release_run, send_round
from reportgen.workflows.segments.readers import Readers
from reportgen.workflows.segments.stored import newest_overview


def analysts_audience(config: Config) -> Audience:
    """The overview does not carry its troubles in full, so someone is always alerted."""
    return replace(Audience.of(config), has_analyst=True)


def send_all_owed(config: Config, folder: OutputFolder, readers: Readers | None = None) -> Delivery:
    audience = analysts_audience(config)
    withdraw_unfinished(folder)
    mailboxes: list[Mailbox] = [(folder, audience)]
    try:
        known = readers or Readers.of(config)
    except ReportgenError as error:  # to send now would take every reader for removed
        delivery = send_round(config, audience, mailboxes)
        delivery.warn(f"The segments' mail waits until their readers can be read. {error}")
        delivery.exit_code = Exit.UNDELIVERED
        return delivery
    mailboxes += [(each, known.audience(each)) for each in stored_segments(folder.path)]
    return send_round(config, audience, mailboxes)


def send_command(
    config: Config, folder: OutputFolder, segment: SegmentFolder | None, release: str | None
) -> Delivery:
    """`reportgen send`. A release is of one run: the segment's, or else the overview's."""
    readers, audience = Readers.of(config), analysts_audience(config)
    withdraw_unfinished(folder)
    own: Mailbox = (segment, readers.audience(segment)) if segment else (folder, audience)
    if release is not None:
        release_run(own[0].run(release), own[1])
    if segment:
        delivery = send_round(config, audience, [own])
        if not readers.addresses.get(segment.name):
            delivery.warn(f"email.to_by names no reader for '{segment.value}'.")
    else:
        delivery = send_all_owed(config, folder, readers)
    if release is None:
        note_hold(delivery, config, own[0], own[1].segment)
        for each in [] if segment else _held_tonight(folder):
            note_hold(delivery, config, each, each.value)
    return delivery


def _held_tonight(folder: OutputFolder) -> list[SegmentFolder]:
    overview = newest_overview(folder)
    held = {entry.dir for entry in overview.with_status("held")} if overview else set()
    return [each for each in stored_segments(folder.path) if each.relative in held]


def withdraw_unfinished(folder: OutputFolder) -> None:
    """A run that died before its overview is made again, so what it stored must not be mailed."""
    finished = next((run.run_id for run in folder.runs() if run.is_overview), "")
    for segment in stored_segments(folder.path):
        for run in takewhile(lambda run: run.run_id > finished, segment.runs()):
            if run.has(MAIL_OWED):
                with suppress(ReportgenError), writing(run.path):
                    (run.path / WITHDRAWN).touch()  # nor is the next one compared with it
                    for name in (MAIL_OWED, MAIL_HELD, RECORD_FILE):
                        (run.path / name).unlink(missing_ok=True)
