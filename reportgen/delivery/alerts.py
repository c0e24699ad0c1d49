"""What `alert_to` is told."""

import platform
import shlex
from pathlib import Path

from reportgen.config.nightly import Email
from reportgen.config.schema import Config
from reportgen.core.letter import Letter
from reportgen.delivery.courier import Envelope, Transmit, send_all
from reportgen.delivery.message import alert_message
from reportgen.delivery.record import audience, message_id


def release_command(config: Config, run_path: Path) -> str:
    words = ["reportgen", "send", _config_name(config), "--release", run_path.name]
    if config.output.dir:  # it may have come from --out
        words += ["--out", str(config.output.dir.absolute())]
    return shlex.join(words)


def run_alert(config: Config, letter: Letter, run_path: Path) -> tuple[str, list[str]]:
    """The subject and paragraphs of the mail about a run's hold or notices."""
    points = dict.fromkeys([*letter.hold_reasons, *letter.notices])
    listed = "\n".join(f"- {point}" for point in points)
    stored = f"The report is in {run_path.absolute()} on {platform.node()}."
    if not letter.hold_reasons:
        return f"Notice: {letter.title}", [f"Run {run_path.name} needs a look:", listed, stored]
    return f"Held: {letter.title}", [
        f"Run {run_path.name} is held. Its recipients have not been sent it, because:",
        listed,
        stored,
        f"To send it as it is (add --env-file if you use one):\n"
        f"{release_command(config, run_path)}",
    ]


def send_alert(config: Config, email: Email, headline: str, text: str) -> list[str]:
    """Mails an alert that belongs to no stored run. Returns lines for the terminal."""
    subject = config.document.redact(f"{headline}: {config.title or config.document.name}")
    origin = f"Config: {_config_name(config)} on {platform.node()}"
    message = alert_message(
        email, subject, [config.document.redact(text), origin], message_id(email)
    )
    alert = _Alert(audience("alert", email), message)
    send_all(email, [alert])
    lines = [f"Alerted {', '.join(alert.delivered)}."] if alert.delivered else []
    for failure, mailboxes in alert.mailboxes_by_failure().items():
        lines.append(f"Could not alert {mailboxes}: {failure.reason}")
    return lines


class _Alert(Envelope):
    def __init__(self, mailboxes: list[str], message: bytes) -> None:
        super().__init__(mailboxes)
        self.message = message

    def send(self, transmit: Transmit) -> None:
        self.note(transmit(self.message))


def _config_name(config: Config) -> str:
    return str(config.document.path.absolute()) if config.document.path else "CONFIG"
