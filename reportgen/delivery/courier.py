"""Sending messages, and trying again after temporary failures."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from reportgen.config.nightly import Email, split_address
from reportgen.delivery.smtp import SendFailure, UnreachableError, connect

SendFailures = Mapping[str, SendFailure]
Transmit = Callable[[bytes], SendFailures]


class Envelope(ABC):
    """A message on its way, and how it has fared so far."""

    def __init__(self, mailboxes: Sequence[str]) -> None:
        self.due = list(mailboxes)  # worth another try in this run
        self.delivered: list[str] = []
        self.failures: dict[str, SendFailure] = {}

    @abstractmethod
    def send(self, transmit: Transmit) -> None:
        """Composes the message, transmits it to `due`, and calls `note` with the outcome."""

    def note(self, failures: SendFailures) -> None:
        self.delivered += [mailbox for mailbox in self.due if mailbox not in failures]
        earlier = {key: failure for key, failure in self.failures.items() if key not in self.due}
        self.failures = {**earlier, **failures}
        self.due = [key for key, failure in failures.items() if failure.kind == "temporary"]

    def mailboxes_by_failure(self) -> dict[SendFailure, str]:
        return {
            failure: ", ".join(key for key, each in self.failures.items() if each == failure)
            for failure in self.failures.values()
        }


def send_all(email: Email, envelopes: Sequence[Envelope]) -> bool:
    """Returns whether the server could be reached in the end.

    All envelopes share each wait, so a backlog takes no longer to give up on than one message.
    """
    sender = split_address(email.sender)[1]
    outage: SendFailure | None = None
    for attempt in range(email.smtp.retries + 1):
        if not (due := [envelope for envelope in envelopes if envelope.due]):
            break
        if attempt:
            time.sleep(email.smtp.retry_wait.total_seconds() * 2 ** (attempt - 1))
        outage = None
        for envelope in due:
            if outage is None:
                try:
                    with connect(email.smtp) as connection:
                        envelope.send(partial(connection.send, sender, envelope.due))
                except UnreachableError as error:
                    outage = error.failure
            if outage:
                envelope.note(dict.fromkeys(envelope.due, outage))
    return outage is None
