"""A channel sends one message, and says what became of it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from reportgen.core.errors import SetupError
from reportgen.core.letter import Letter

# A `refusal` is the alert that a message was not delivered.
MessageKind = Literal["report", "alert", "refusal"]


@dataclass(frozen=True)
class ReportMessage:
    message_id: str
    letter: Letter
    chart: bytes | None
    documents: Mapping[str, bytes]  # by format
    run_id: str = ""


@dataclass(frozen=True)
class AlertMessage:
    message_id: str
    subject: str
    paragraphs: Sequence[str]
    run_id: str = ""  # empty where it is about no one run


Message = ReportMessage | AlertMessage


@dataclass(frozen=True)
class SendFailure:
    # `temporary` may pass by itself; `setup` passes once someone mends it; `permanent` never does.
    # `unconfirmed` may have arrived after all. So may `doubtful`, where a repeat would show.
    kind: Literal["temporary", "unconfirmed", "doubtful", "setup", "permanent"]
    reason: str
    wait: float = field(default=0, compare=False)  # the seconds that the server asks for

    @property
    def is_final(self) -> bool:
        """No run tries it again unasked."""
        return self.kind in ("permanent", "doubtful")


SendFailures = Mapping[str, SendFailure]  # by recipient


class UnreachableError(SetupError):
    """The channel can send nothing at all just now."""

    def __init__(self, failure: SendFailure) -> None:
        super().__init__(failure.reason)
        self.failure = failure

    def of(self, name: str) -> "UnreachableError":
        return UnreachableError(replace(self.failure, reason=f"{name}: {self.failure.reason}"))


class Channel(ABC):
    """Knows nothing of runs, records or retries."""

    name: str  # channels of one name share a server
    topic: str  # in `reportgen check`
    max_recipients: int  # of one `send`
    retry_waits: Sequence[float]  # seconds before each further try within a run
    formats: Sequence[str] = ()  # the documents that it attaches to a report
    wants_only_changes = False
    folds_repeats = True  # a message that arrives twice under one id shows once

    @abstractmethod
    def recipients(self, kind: MessageKind) -> list[str]:
        """Names that are stored and shown: no secret, and none that another channel uses."""

    def succeeds(self, recipient: str) -> bool:
        """Whether this channel, if new, gets what was waiting for one who has left the config."""
        return False

    @abstractmethod
    def send(self, message: Message, recipients: Sequence[str]) -> SendFailures:
        """One try. Whoever has no failure has been served. May raise UnreachableError."""

    @abstractmethod
    def check(self) -> str:
        """Says what was found to work, sending nothing. May raise UnreachableError."""
