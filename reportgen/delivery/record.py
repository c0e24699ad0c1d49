"""`delivery.json`: who is owed which message of one run, and what became of it."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Literal, Self, get_args

from reportgen.core.letter import Letter
from reportgen.core.record import FORMAT_VERSION, Record
from reportgen.delivery.audience import Audience
from reportgen.delivery.channel import MessageKind, SendFailures

RECORD_FILE = "delivery.json"

# `quiet`: nothing changed, so the report is owed only to channels that want every run.
Decision = Literal["send", "quiet", "held", "released", "failed"]
# `dropped`: taken out of the config before the message could be delivered.
# `posting`: on its way through a channel where a repeat would show. Left by a kill, or with no
# answer, it becomes `unconfirmed`, and is not sent again unasked.
State = Literal["delivered", "pending", "refused", "dropped", "posting", "unconfirmed"]
_STATE_AFTER: dict[str, State] = {"permanent": "refused", "doubtful": "unconfirmed"}


class Receipt(Record):
    state: State = "pending"
    at: datetime | None = None  # of the last try
    reason: str = ""


class Posting(Record):
    """One message. It keeps its id over retries, so that mail programs can fold a repeat."""

    message_id: str
    receipts: dict[str, Receipt]  # by recipient, of every channel
    text: str = ""  # of a refusal; other messages are composed from the run's files

    def recipients(self, *states: State) -> list[str]:
        return [name for name, receipt in self.receipts.items() if receipt.state in states]


class DeliveryRecord(Record):
    format_version: int = FORMAT_VERSION
    decision: Decision
    attach: list[str]  # as configured then, so that a lost document is noticed
    postings: dict[MessageKind, Posting]
    checksums: dict[str, str] = {}  # SHA-256 of the files that a message may hold

    @classmethod
    def of_failure(cls) -> Self:
        return cls(decision="failed", attach=[], postings={})

    @classmethod
    def plan(cls, audience: Audience, letter: Letter, checksums: dict[str, str]) -> Self:
        willing = audience if letter.changed else audience.without_news()
        is_quiet = len(willing.channels) < len(audience.channels)
        decision: Decision = "quiet" if is_quiet else "send"
        if letter.hold_reasons:
            decision = "held"
        record = cls(decision=decision, attach=audience.formats, postings={}, checksums=checksums)
        if decision == "send" or (decision == "quiet" and willing.recipients("report")):
            record = record.addressed("report", willing)
        # A report that goes out carries its own notices, so the sender need not stand in.
        if letter.hold_reasons or (letter.notices and (audience.has_analyst or is_quiet)):
            record = record.addressed("alert", audience)
        return record

    @property
    def is_owed(self) -> bool:
        is_pending = any(each.recipients("pending", "posting") for each in self.postings.values())
        return is_pending or self._is_unaddressed

    @property
    def _is_unaddressed(self) -> bool:
        """The run failed while its config's channels could not be read."""
        return self.decision == "failed" and not self.postings

    def addressed(self, kind: MessageKind, audience: Audience) -> Self:
        """With this message owed to everyone in the audience who cannot have had it."""
        posting = self.postings.get(kind)
        if posting is None:
            posting = Posting(message_id=audience.new_message_id(), receipts={})
        served = {
            name.lower() for name in posting.recipients("delivered", "posting", "unconfirmed")
        }
        owed = [name for name in audience.recipients(kind) if name.lower() not in served]
        return self._with(kind, posting, dict.fromkeys(owed, Receipt()))

    def begun(self, kind: MessageKind, recipients: Iterable[str]) -> Self:
        receipt = Receipt(state="posting", at=datetime.now(UTC))
        return self._with(kind, self.postings[kind], dict.fromkeys(recipients, receipt))

    def tried(self, kind: MessageKind, recipients: Iterable[str], failures: SendFailures) -> Self:
        now = datetime.now(UTC)
        receipts = dict.fromkeys(recipients, Receipt(state="delivered", at=now))
        for name, failure in failures.items():
            state = _STATE_AFTER.get(failure.kind, "pending")
            receipts[name] = Receipt(state=state, at=now, reason=failure.reason)
        return self._with(kind, self.postings[kind], receipts)

    def gone(self, kind: MessageKind, audience: Audience) -> list[str]:
        """Those who are owed this message, and have left the config."""
        current = {name.lower() for name in audience.recipients(kind)}
        owed = self.postings[kind].recipients("pending")
        return [name for name in owed if name.lower() not in current]

    def updated_for(self, audience: Audience) -> Self:
        """With nothing owed to those who have left the config, and alerts owed to the current."""
        record = self.addressed("alert", audience) if self._is_unaddressed else self
        for kind, posting in self.postings.items():
            gone = self.gone(kind, audience)
            record = record._with(kind, posting, dict.fromkeys(gone, Receipt(state="dropped")))
            if gone and kind != "report":
                record = record.addressed(kind, audience)
            elif gone:
                heirs = dict.fromkeys(_heirs(posting, kind, audience), Receipt())
                record = record._with(kind, record.postings[kind], heirs)
        return record

    def reposting(self) -> Self:
        """With whatever may or may not have arrived owed again."""
        record = self
        for kind, posting in self.postings.items():
            in_doubt = posting.recipients("posting", "unconfirmed")
            record = record._with(kind, posting, dict.fromkeys(in_doubt, Receipt()))
        return record

    def with_refusal(self, text: str, recipients: Iterable[str], message_id: str) -> Self:
        posting = Posting(message_id=message_id, receipts={}, text=text)
        return self._with("refusal", posting, dict.fromkeys(recipients, Receipt()))

    def sending(self, audience: Audience) -> Self:
        """With the report let out, whatever had been decided."""
        decision = "released" if self.decision in ("held", "released") else "send"
        return self.addressed("report", audience).model_copy(update={"decision": decision})

    def describe(self) -> str:
        """A few words for `reportgen history`."""
        if self._is_unaddressed:
            return "alert pending"
        words: list[str] = [] if self.decision in ("send", "failed") else [self.decision]
        for kind, posting in self.postings.items():
            label = "" if kind == "report" else "alert "
            for state in get_args(State):
                if count := len(posting.recipients(state)):
                    words.append(f"{count} {label}{state}")
        return ", ".join(words) or "none"

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=2).encode()

    def _with(self, kind: MessageKind, posting: Posting, receipts: Mapping[str, Receipt]) -> Self:
        posting = posting.model_copy(update={"receipts": {**posting.receipts, **receipts}})
        return self.model_copy(update={"postings": {**self.postings, kind: posting}})


def _heirs(posting: Posting, kind: MessageKind, audience: Audience) -> list[str]:
    """Newcomers in the place of one who left unserved, if they cannot be one who left served."""
    current = audience.recipients(kind)

    def successors(*states: State) -> list[str]:
        gone = [name for name in posting.recipients(*states) if name not in current]
        return audience.succeeding(gone).recipients(kind)

    barred = {*posting.receipts, *successors("delivered", "unconfirmed")}
    return [name for name in successors("pending") if name not in barred]
