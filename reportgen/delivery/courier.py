"""Sending messages, and trying again after temporary failures."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence

from reportgen.delivery.channel import Channel, SendFailure, SendFailures, UnreachableError

# A server that takes messages without a word would leave a whole backlog in doubt.
_BEHIND_A_DOUBT = SendFailure("setup", "the message before it was not confirmed.")


class Envelope(ABC):
    """A message on its way through one channel, and how it has fared so far."""

    def __init__(self, channel: Channel, recipients: Sequence[str]) -> None:
        self.channel = channel
        self.due = list(recipients)  # worth another try in this run
        self.delivered: list[str] = []
        self.failures: dict[str, SendFailure] = {}
        self._in_doubt: set[str] = set()

    @abstractmethod
    def send(self, recipients: Sequence[str]) -> SendFailures:
        """Composes the message and hands it to the channel."""

    def note(self, recipients: Sequence[str], failures: SendFailures) -> None:
        for recipient in recipients:
            failure = failures.get(recipient)
            if failure:
                self.failures[recipient] = failure
            else:
                self.failures.pop(recipient, None)
                self.delivered.append(recipient)
            if not (failure and self._is_worth_retrying(recipient, failure)):
                self.due.remove(recipient)

    def _is_worth_retrying(self, recipient: str, failure: SendFailure) -> bool:
        # Each unconfirmed try may leave a copy, so a run risks only one more.
        if failure.kind == "unconfirmed" and recipient not in self._in_doubt:
            self._in_doubt.add(recipient)
            return True
        return failure.kind == "temporary"

    @property
    def asked_wait(self) -> float:
        return max((self.failures[name].wait for name in self.due), default=0)

    def batches(self) -> list[list[str]]:
        size = self.channel.max_recipients
        return [self.due[start : start + size] for start in range(0, len(self.due), size)]


def recipients_by_failure(failures: SendFailures) -> dict[SendFailure, str]:
    grouped: dict[SendFailure, list[str]] = {}
    for recipient, failure in failures.items():
        grouped.setdefault(failure, []).append(recipient)
    return {failure: ", ".join(recipients) for failure, recipients in grouped.items()}


def send_all(envelopes: Sequence[Envelope]) -> list[str]:
    """Returns the names of the channels that could not be reached in the end.

    Channels of one name, such as the segments' mail, share a server, and so its outages.
    """
    by_name: dict[str, list[Envelope]] = {}
    for envelope in envelopes:
        by_name.setdefault(envelope.channel.name, []).append(envelope)
    return [name for name, own in by_name.items() if _send_with_retries(own[0].channel, own)]


def _send_with_retries(channel: Channel, envelopes: Sequence[Envelope]) -> SendFailure | None:
    """All share each wait, so a backlog takes no longer to give up on than one message."""
    outage = _try_each(envelopes)
    for seconds in channel.retry_waits:
        if not any(envelope.due for envelope in envelopes):
            break
        time.sleep(max(seconds, *(envelope.asked_wait for envelope in envelopes)))
        outage = _try_each(envelopes)
    return outage


def _try_each(envelopes: Sequence[Envelope]) -> SendFailure | None:
    """Returns the outage, if there is one. Envelopes behind it fail with it, untried."""
    outage = None
    for envelope in envelopes:
        for recipients in envelope.batches():
            if outage:
                envelope.note(recipients, dict.fromkeys(recipients, outage))
                continue
            try:
                failures = envelope.send(recipients)
            except UnreachableError as error:
                outage = error.failure
                failures = dict.fromkeys(recipients, outage)
            envelope.note(recipients, failures)
            if any(failure.kind == "doubtful" for failure in failures.values()):
                outage = _BEHIND_A_DOUBT
    return outage
