"""`delivery.json`: who is owed which mail of one run, and what became of it."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from email.utils import make_msgid
from typing import Literal, Self, get_args

from reportgen.config.nightly import Email, split_address
from reportgen.core.letter import Letter
from reportgen.core.record import FORMAT_VERSION, Record
from reportgen.delivery.smtp import SendFailure

RECORD_FILE = "delivery.json"

Kind = Literal["report", "alert"]
# `dropped`: taken out of the config before the mail could be delivered.
State = Literal["delivered", "pending", "refused", "dropped"]


class Receipt(Record):
    state: State = "pending"
    at: datetime | None = None  # of the last try
    reason: str = ""


class Posting(Record):
    """One message. It keeps its id over retries, so that mail programs can fold a repeat."""

    message_id: str
    receipts: dict[str, Receipt]  # by mailbox

    def mailboxes(self, state: State) -> list[str]:
        return [mailbox for mailbox, receipt in self.receipts.items() if receipt.state == state]


class DeliveryRecord(Record):
    format_version: int = FORMAT_VERSION
    decision: Literal["send", "quiet", "held", "released"]
    attach: list[str]  # as configured then, so that a lost document is noticed
    postings: dict[Kind, Posting]

    @classmethod
    def plan(cls, email: Email, letter: Letter) -> Self:
        quiet = email.when == "changed" and not letter.changed
        record = cls(
            decision="held" if letter.hold_reasons else "quiet" if quiet else "send",
            attach=list(email.attach),
            postings={},
        )
        if record.decision == "send":
            record = record.addressed("report", email)
        # A report that goes out carries its own notices, so the sender need not stand in.
        if letter.hold_reasons or (letter.notices and (email.alert_to or quiet)):
            record = record.addressed("alert", email)
        return record

    @property
    def is_owed(self) -> bool:
        return any(posting.mailboxes("pending") for posting in self.postings.values())

    def addressed(self, kind: Kind, email: Email) -> Self:
        """With this mail owed to everyone in the config who has not had it."""
        posting = self.postings.get(kind) or Posting(message_id=message_id(email), receipts={})
        served = {mailbox.lower() for mailbox in posting.mailboxes("delivered")}
        owed = {each: Receipt() for each in audience(kind, email) if each.lower() not in served}
        return self._with(kind, posting, owed)

    def tried(
        self, kind: Kind, mailboxes: Iterable[str], failures: Mapping[str, SendFailure]
    ) -> Self:
        now = datetime.now(UTC)
        receipts = dict.fromkeys(mailboxes, Receipt(state="delivered", at=now))
        for mailbox, failure in failures.items():
            state: State = "refused" if failure.kind == "permanent" else "pending"
            receipts[mailbox] = Receipt(state=state, at=now, reason=failure.reason)
        return self._with(kind, self.postings[kind], receipts)

    def updated_for(self, email: Email) -> Self:
        """With nothing owed to those who have left the config, and alerts owed to the current."""
        record = self
        for kind, posting in self.postings.items():
            current = {mailbox.lower() for mailbox in audience(kind, email)}
            gone = [each for each in posting.mailboxes("pending") if each.lower() not in current]
            record = record._with(kind, posting, dict.fromkeys(gone, Receipt(state="dropped")))
            if gone and kind == "alert":
                record = record.addressed(kind, email)
        return record

    def sending(self, email: Email) -> Self:
        """With the report let out, whatever had been decided."""
        decision = "released" if self.decision in ("held", "released") else "send"
        return self.addressed("report", email).model_copy(update={"decision": decision})

    def describe(self) -> str:
        """A few words for `reportgen history`."""
        words: list[str] = [] if self.decision == "send" else [self.decision]
        for kind, posting in self.postings.items():
            for state in get_args(State):
                if count := len(posting.mailboxes(state)):
                    words.append(f"{count} {'alert ' if kind == 'alert' else ''}{state}")
        return ", ".join(words)

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=2).encode()

    def _with(self, kind: Kind, posting: Posting, receipts: Mapping[str, Receipt]) -> Self:
        posting = posting.model_copy(update={"receipts": {**posting.receipts, **receipts}})
        return self.model_copy(update={"postings": {**self.postings, kind: posting}})


def audience(kind: Kind, email: Email) -> list[str]:
    return _mailboxes([*email.to, *email.cc, *email.bcc] if kind == "report" else alerted(email))


def alerted(email: Email) -> list[str]:
    """Without `alert_to` the sender is told, as it would be of a bounce."""
    return email.alert_to or [email.sender]


def message_id(email: Email) -> str:
    return make_msgid(domain=split_address(email.sender)[1].rpartition("@")[2])


def _mailboxes(addresses: Iterable[str]) -> list[str]:
    distinct: dict[str, str] = {}
    for _, mailbox in map(split_address, addresses):
        distinct.setdefault(mailbox.lower(), mailbox)
    return list(distinct.values())
