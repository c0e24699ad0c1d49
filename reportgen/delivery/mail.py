"""The channel for mail."""

from collections.abc import Sequence

from reportgen.config.addresses import split_address
from reportgen.config.nightly import Email
from reportgen.delivery.channel import Message, MessageKind, SendFailures
from reportgen.delivery.mime import as_mime
from reportgen.delivery.smtp import connect


class MailChannel:
    name = "mail"
    max_recipients = 50  # Amazon SES takes no more

    def __init__(self, email: Email) -> None:
        self.email = email
        self.formats: Sequence[str] = email.attach
        first_wait = email.smtp.retry_wait.total_seconds()
        self.retry_waits: Sequence[float] = [first_wait * 2**n for n in range(email.smtp.retries)]

    def recipients(self, kind: MessageKind) -> list[str]:
        email = self.email
        addresses = [*email.to, *email.cc, *email.bcc] if kind == "report" else email.alerted
        distinct: dict[str, str] = {}
        for _, mailbox in map(split_address, addresses):
            distinct.setdefault(mailbox.lower(), mailbox)
        return list(distinct.values())

    def send(self, message: Message, recipients: Sequence[str]) -> SendFailures:
        content = as_mime(self.email, message)
        with connect(self.email) as connection:
            return connection.send(self.email.sender_mailbox, recipients, content)

    def check(self) -> str:
        with connect(self.email):
            return f"{self.email.smtp.host} accepts the connection and any login"
