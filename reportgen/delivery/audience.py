"""Who hears of a job's runs, and by which channels."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from email.utils import make_msgid
from typing import Self

from reportgen.config.nightly import Email
from reportgen.config.notify import Hook
from reportgen.config.schema import Config
from reportgen.delivery.channel import Channel, MessageKind
from reportgen.delivery.mail import MailChannel

NO_DOMAIN = "reportgen.invalid"
NOBODY_ALERTED = "Add an entry with `send: alerts` to `notify`, or an `email` section."


@dataclass(frozen=True)
class Audience:
    channels: Sequence[Channel]
    domain: str  # of its messages' ids
    has_analyst: bool  # someone is named for the alerts
    # The value whose readers these are. Their mail waits until every segment has been run, and
    # their troubles go into that run's one alert.
    segment: str | None = None

    @classmethod
    def of(cls, config: Config) -> Self:
        if not config.has_channels:
            problem = "is missing. Add it, with smtp, from and to, or add `notify`."
            raise config.document.error([(("email",), problem)])
        email = config.email
        alerts_in_chat = any(hook.takes_alerts for hook in config.notify)
        mail = [MailChannel(email, alerts_go_elsewhere=alerts_in_chat)] if email else []
        return cls(
            channels=[*mail, *_chat_channels(config, config.notify)],
            domain=email.sender_domain if email else NO_DOMAIN,
            has_analyst=alerts_in_chat or bool(email and email.alert_to),
        )

    @classmethod
    def of_segment(cls, config: Config, segment: str, readers: list[str]) -> Self:
        """Only mail has readers by segment. Chat can be owed word that their mail was refused."""
        mail = [MailChannel(config.email.for_segment(readers))] if config.email else []
        no_reports = {"send": "alerts", "when": "always"}
        hooks = [each.model_copy(update=no_reports) for each in config.notify if each.takes_alerts]
        channels = [*mail, *_chat_channels(config, hooks)]
        return replace(cls.of(config), channels=channels, segment=segment)

    @property
    def formats(self) -> list[str]:
        return list(dict.fromkeys(name for channel in self.channels for name in channel.formats))

    def without_news(self) -> Self:
        """Those who want a run in which nothing changed."""
        channels = [each for each in self.channels if not each.wants_only_changes]
        return replace(self, channels=channels)

    def succeeding(self, gone: Collection[str]) -> Self:
        channels = [each for each in self.channels if any(map(each.succeeds, gone))]
        return replace(self, channels=channels)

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


def _chat_channels(config: Config, hooks: Sequence[Hook]) -> list[Channel]:
    if not hooks:
        return []
    from reportgen.delivery.chat.channel import ChatChannel

    paths = [str(each.absolute()) for each in (config.document.path, config.output_dir) if each]
    return [ChatChannel(hook, paths) for hook in hooks]
