"""What the analyst is told, by `alert_to` or by a channel that takes the alerts."""

import platform
import re
import shlex
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.core.letter import FailedRun, Letter
from reportgen.delivery.audience import Audience
from reportgen.delivery.channel import AlertMessage, Channel, MessageKind, SendFailures
from reportgen.delivery.courier import Envelope, recipients_by_failure, send_all

_PLAIN_WORD = re.compile(r"[\w.:\\/-]+")
# Not `a.org`, which a chat message must break up lest it become a link.
_PLAIN_VALUE = re.compile(r"(?!.*\w\.[^\W\d_]{2})\w[\w .-]{0,59}")


def release_command(
    config: Config, run_path: Path, segment: str | None = None, option: str = "--release"
) -> str:
    words = ["reportgen", "send", _config_name(config), option, run_path.name]
    if segment is not None:  # its folder's name is accepted too, and is safe in any shell
        is_plain = _PLAIN_VALUE.fullmatch(segment)
        words += ["--segment", segment if is_plain else run_path.parents[1].name]
    if config.output.dir:  # it may have come from --out
        words += ["--out", str(config.output.dir.absolute())]
    if sys.platform == "win32":  # cmd.exe reads no single quotes, and no path holds a double one
        return " ".join(word if _PLAIN_WORD.fullmatch(word) else f'"{word}"' for word in words)
    return shlex.join(words)


def run_alert(config: Config, letter: Letter, run_path: Path, message_id: str) -> AlertMessage:
    """About a run's hold or notices."""
    points = dict.fromkeys([*letter.hold_reasons, *letter.notices])
    listed = "\n".join(f"- {point}" for point in points)
    stored = f"The report is in {run_path.absolute()} on {platform.node()}."
    if not letter.hold_reasons:
        opening = f"Run {run_path.name} needs a look:"
        headline = "Held" if letter.tells_of_a_hold else "Notice"
        return AlertMessage(message_id, f"{headline}: {letter.title}", [opening, listed, stored])
    opening = f"Run {run_path.name} is held. Its recipients have not been sent it, because:"
    command = release_command(config, run_path)
    remedy = f"To send it as it is (add --env-file if you use one):\n{command}"
    return AlertMessage(message_id, f"Held: {letter.title}", [opening, listed, stored, remedy])


def failure_alert(config: Config, failed: FailedRun, message_id: str) -> AlertMessage:
    """It says when, since it may arrive after later runs have gone well."""
    text = f"The run failed at {failed.created:%Y-%m-%d %H:%M %z}:\n\n{failed.cause}"
    return config_alert(config, "Failed", text, message_id)


def config_alert(config: Config, headline: str, text: str, message_id: str) -> AlertMessage:
    """About the config as a whole."""
    subject = config.document.redact(f"{headline}: {config.title or config.document.name}")
    origin = f"Config: {_config_name(config)} on {platform.node()}"
    return AlertMessage(message_id, subject, [config.document.redact(text), origin])


@dataclass(frozen=True)
class SentAlert:
    """What became of an alert that waits nowhere."""

    delivered: list[str]
    failures: SendFailures

    @property
    def lines(self) -> list[str]:
        lines = [f"Alerted {', '.join(self.delivered)}."] if self.delivered else []
        for failure, recipients in recipients_by_failure(self.failures).items():
            lines.append(f"Could not alert {recipients}: {failure.reason}")
        return lines


def send_alert(
    config: Config,
    audience: Audience,
    headline: str,
    text: str,
    unreachable: Collection[str] = (),
    kind: MessageKind = "alert",
) -> SentAlert:
    message = config_alert(config, headline, text, audience.new_message_id())
    channels = audience.channels if audience.segment is None else []
    return send_now(message, [each for each in channels if each.name not in unreachable], kind)


def send_now(
    message: AlertMessage, channels: Sequence[Channel], kind: MessageKind = "alert"
) -> SentAlert:
    envelopes = [_UnstoredEnvelope(channel, message, kind) for channel in channels]
    send_all(envelopes)
    delivered = [name for envelope in envelopes for name in envelope.delivered]
    failures = {name: why for envelope in envelopes for name, why in envelope.failures.items()}
    return SentAlert(delivered, failures)


class _UnstoredEnvelope(Envelope):
    def __init__(self, channel: Channel, message: AlertMessage, kind: MessageKind) -> None:
        super().__init__(channel, channel.recipients(kind))
        self.message = message

    def send(self, recipients: Sequence[str]) -> SendFailures:
        return self.channel.send(self.message, recipients)


def _config_name(config: Config) -> str:
    return str(config.document.path.absolute()) if config.document.path else "CONFIG"
