"""The channel for mail."""

from collections.abc import Sequence

from reportgen.config.addresses import split_address
from reportgen.config.nightly import Email
from reportgen.delivery.channel import Channel, Message, MessageKind, SendFailures
from reportgen.delivery.mime import as_mime
from reportgen.delivery.smtp import connect


class MailChannel(Channel):
    name = topic = "mail"
    max_recipients = 50  # Amazon SES takes no more

    def __init__(self, email: Email, *, alerts_go_elsewhere: bool = False) -> None:
        self.email = email
        self.formats = email.attach
        self.retry_waits = email.smtp.retry_waits
        self.wants_only_changes = email.when == "changed"
        self._addresses: dict[MessageKind, list[str]] = {
            "report": [*email.to, *email.cc, *email.bcc],
            "alert": email.alert_to if alerts_go_elsewhere else email.alerted,
            "refusal": email.alerted,  # it may be the alerts' own channel that has failed
        }

    def recipients(self, kind: MessageKind) -> list[str]:
        distinct: dict[str, str] = {}
        for _, mailbox in map(split_address, self._addresses[kind]):
            distinct.setdefault(mailbox.lower(), mailbox)
        return list(distinct.values())

    def send(self, message: Message, recipients: Sequence[str]) -> SendFailures:
        content = as_mime(self.email, message)
        with connect(self.email) as connection:
            return connection.send(self.email.sender_mailbox, recipients, content)

    def check(self) -> str:
        with connect(self.email):
            return f"{self.email.smtp.host} accepts the connection and any login"
