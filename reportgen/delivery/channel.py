"""A channel sends one message, and says what became of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from reportgen.core.errors import SetupError
from reportgen.core.letter import Letter

# A `refusal` is the alert that a report was refused for good.
MessageKind = Literal["report", "alert", "refusal"]


@dataclass(frozen=True)
class ReportMessage:
    message_id: str
    letter: Letter
    chart: bytes | None
    documents: Mapping[str, bytes]  # by format


@dataclass(frozen=True)
class AlertMessage:
    message_id: str
    subject: str
    paragraphs: Sequence[str]


Message = ReportMessage | AlertMessage


@dataclass(frozen=True)
class SendFailure:
    # `temporary` may pass by itself; `setup` passes once someone mends it; `permanent` never does.
    # `unconfirmed` may have arrived after all.
    kind: Literal["temporary", "unconfirmed", "setup", "permanent"]
    reason: str


SendFailures = Mapping[str, SendFailure]  # by recipient


class UnreachableError(SetupError):
    """The channel can send nothing at all just now."""

    def __init__(self, failure: SendFailure) -> None:
        super().__init__(failure.reason)
        self.failure = failure


class Channel(Protocol):
    """Knows nothing of runs, records or retries."""

    name: str  # its topic in `reportgen check`
    formats: Sequence[str]  # the documents that it attaches to a report
    max_recipients: int  # of one `send`
    retry_waits: Sequence[float]  # seconds before each further try within a run

    def recipients(self, kind: MessageKind) -> list[str]:
        """Names that are stored and shown: no secret, and none that another channel uses."""

    def send(self, message: Message, recipients: Sequence[str]) -> SendFailures:
        """One try. Whoever has no failure has been served. May raise UnreachableError."""

    def check(self) -> str:
        """Says what was found to work, sending nothing. May raise UnreachableError."""
