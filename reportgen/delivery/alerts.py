"""What `alert_to` is told."""

import platform
import shlex
from collections.abc import Collection, Sequence
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.core.letter import Letter
from reportgen.delivery.audience import Audience
from reportgen.delivery.channel import AlertMessage, Channel, SendFailures
from reportgen.delivery.courier import Envelope, send_all


def release_command(config: Config, run_path: Path) -> str:
    words = ["reportgen", "send", _config_name(config), "--release", run_path.name]
    if config.output.dir:  # it may have come from --out
        words += ["--out", str(config.output.dir.absolute())]
    return shlex.join(words)


def run_alert(config: Config, letter: Letter, run_path: Path, message_id: str) -> AlertMessage:
    """About a run's hold or notices."""
    points = dict.fromkeys([*letter.hold_reasons, *letter.notices])
    listed = "\n".join(f"- {point}" for point in points)
    stored = f"The report is in {run_path.absolute()} on {platform.node()}."
    if not letter.hold_reasons:
        opening = f"Run {run_path.name} needs a look:"
        return AlertMessage(message_id, f"Notice: {letter.title}", [opening, listed, stored])
    opening = f"Run {run_path.name} is held. Its recipients have not been sent it, because:"
    command = release_command(config, run_path)
    remedy = f"To send it as it is (add --env-file if you use one):\n{command}"
    return AlertMessage(message_id, f"Held: {letter.title}", [opening, listed, stored, remedy])


def config_alert(config: Config, headline: str, text: str, message_id: str) -> AlertMessage:
    """About the config as a whole."""
    subject = config.document.redact(f"{headline}: {config.title or config.document.name}")
    origin = f"Config: {_config_name(config)} on {platform.node()}"
    return AlertMessage(message_id, subject, [config.document.redact(text), origin])


class UnstoredAlert(Envelope):
    def __init__(self, channel: Channel, message: AlertMessage) -> None:
        super().__init__(channel, channel.recipients("alert"))
        self.message = message

    def send(self, recipients: Sequence[str]) -> SendFailures:
        return self.channel.send(self.message, recipients)

    def outcome(self) -> list[str]:
        """Lines for the terminal."""
        lines = [f"Alerted {', '.join(self.delivered)}."] if self.delivered else []
        for failure, recipients in self.recipients_by_failure().items():
            lines.append(f"Could not alert {recipients}: {failure.reason}")
        return lines


def send_alert(
    config: Config,
    audience: Audience,
    headline: str,
    text: str,
    unreachable: Collection[Channel] = (),
) -> list[str]:
    """Sends an alert that is stored nowhere. Returns lines for the terminal."""
    message = config_alert(config, headline, text, audience.new_message_id())
    channels = [channel for channel in audience.channels if channel not in unreachable]
    alerts = [UnstoredAlert(channel, message) for channel in channels]
    send_all(alerts)
    return [line for alert in alerts for line in alert.outcome()]


def _config_name(config: Config) -> str:
    return str(config.document.path.absolute()) if config.document.path else "CONFIG"
