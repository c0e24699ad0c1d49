"""Who hears of a job's runs, and by which channels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from email.utils import make_msgid
from typing import Self

from reportgen.config.nightly import Email
from reportgen.config.schema import Config
from reportgen.delivery.channel import Channel, MessageKind
from reportgen.delivery.mail import MailChannel


@dataclass(frozen=True)
class Audience:
    channels: Sequence[Channel]
    domain: str  # of its messages' ids
    wants_only_changes: bool
    has_analyst: bool  # someone is named for the alerts
    # The value whose readers these are. Their mail waits until every segment has been run, and
    # their troubles go into that run's one alert.
    segment: str | None = None

    @classmethod
    def of(cls, config: Config) -> Self:
        email = required_email(config)
        return cls(
            channels=[MailChannel(email)],
            domain=email.sender_domain,
            wants_only_changes=email.when == "changed",
            has_analyst=bool(email.alert_to),
        )

    @classmethod
    def of_segment(cls, config: Config, segment: str, readers: list[str]) -> Self:
        email = required_email(config).for_segment(readers)
        return replace(cls.of(config), channels=[MailChannel(email)], segment=segment)

    @property
    def formats(self) -> list[str]:
        return list(dict.fromkeys(name for channel in self.channels for name in channel.formats))

    def recipients(self, kind: MessageKind) -> list[str]:
        if self.segment is not None and kind == "alert":
            return []
        return [name for channel in self.channels for name in channel.recipients(kind)]

    def new_message_id(self) -> str:
        return make_msgid(domain=self.domain)


def required_email(config: Config) -> Email:
    if config.email is None:
        raise config.document.error([(("email",), "is missing. Add it, with smtp, from and to.")])
    return config.email
