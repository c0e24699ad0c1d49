"""What is said, and to whom, of messages that did not arrive or may not have."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.core.errors import ReportgenError
from reportgen.delivery.alerts import SentAlert, release_command
from reportgen.delivery.audience import Audience
from reportgen.delivery.channel import SendFailure
from reportgen.delivery.courier import recipients_by_failure
from reportgen.delivery.record import RECORD_FILE, DeliveryRecord
from reportgen.store.run import StoredRun
from reportgen.workflows.outbox import (
    StoredEnvelope,
    message_name,
    owe,
    save_record,
)

_CUT_SHORT = SendFailure("doubtful", "the run ended before the answer, so it may have arrived.")


def problems_of(config: Config, envelope: StoredEnvelope) -> Iterator[str]:
    for failure, recipients in recipients_by_failure(envelope.failures).items():
        line = f"Could not send {envelope.name} to {recipients}: {failure.reason}"
        if failure.kind == "doubtful":
            yield _in_doubt(config, envelope.run, f"{envelope.name} to {recipients}", failure)
        elif failure.kind != "permanent":
            yield f"{line} `reportgen send`, or the next run, tries again."
        elif envelope.kind == "report":
            command = release_command(config, envelope.run.path, envelope.segment)
            yield f"{line} To try again: {command}"
        else:  # a release would send the report, which is no remedy for a lost alert
            yield line


def settle_cut_short(config: Config, run: StoredRun) -> list[str]:
    """Posts that a killed process left on their way."""
    record, lines = run.record(RECORD_FILE, DeliveryRecord), []
    for kind, posting in record.postings.items():
        if names := posting.recipients("posting"):
            record = record.tried(kind, names, dict.fromkeys(names, _CUT_SHORT))
            save_record(run, record)
            what = f"{message_name(run, kind)} to {', '.join(names)}"
            lines.append(_in_doubt(config, run, what, _CUT_SHORT))
    return lines


def _in_doubt(config: Config, run: StoredRun, what: str, failure: SendFailure) -> str:
    line = f"Could not confirm {what}: {failure.reason} It is not posted again."
    if run.has_failed:
        return line
    command = release_command(config, run.path, option="--repost")
    return f"{line} If it is not there: {command}"


def is_shut_out(envelope: StoredEnvelope) -> bool:
    """Where a server takes no alert for anyone, one more would fare no better."""
    kinds = {failure.kind for failure in envelope.failures.values()}
    return envelope.kind != "report" and not envelope.delivered and kinds == {"temporary"}


def owe_refusals(
    config: Config, audience: Audience, envelopes: list[StoredEnvelope], sent: SentAlert
) -> None:
    """Other problems come up again at each try. A refusal is final, so word of it must wait."""
    settled = {*sent.delivered, *(name for name, why in sent.failures.items() if why.is_final)}
    untold = [name for name in audience.recipients("refusal") if name not in settled]
    by_run: dict[Path, list[StoredEnvelope]] = {}
    for envelope in envelopes:
        if envelope.kind == "report" and any(why.is_final for why in envelope.failures.values()):
            by_run.setdefault(envelope.run.path, []).append(envelope)
    for own in by_run.values() if untold else ():
        lines = [line for envelope in own for line in problems_of(config, envelope)]
        text = config.document.redact("\n\n".join(lines))
        with suppress(ReportgenError):
            record = own[0].run.record(RECORD_FILE, DeliveryRecord)
            owe(own[0].run, record.with_refusal(text, untold, audience.new_message_id()))
