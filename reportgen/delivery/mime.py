"""Letters and alerts as MIME messages."""

import re
from collections.abc import Mapping
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formataddr, formatdate

from reportgen.config.addresses import split_address
from reportgen.config.nightly import Email
from reportgen.core.letter import CHART_CONTENT_ID
from reportgen.delivery.channel import AlertMessage, Message, ReportMessage

# The email package loses spaces when it refolds a long Korean header, so ours are set ready-made.
_POLICY = SMTP.clone(cte_type="7bit", refold_source="none")
_UNFIT_FOR_A_FILE_NAME = re.compile(r'[\x00-\x1f\x7f-\x9f\u2028\u2029\\/:*?"<>|]+')
_MEDIA_TYPES = {
    "pdf": ("application", "pdf"),
    "html": ("text", "html"),
    "xlsx": ("application", "vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "docx": ("application", "vnd.openxmlformats-officedocument.wordprocessingml.document"),
    "pptx": ("application", "vnd.openxmlformats-officedocument.presentationml.presentation"),
}


def as_mime(email: Email, message: Message) -> bytes:
    if isinstance(message, AlertMessage):
        return _alert(email, message).as_bytes()
    return _report(email, message).as_bytes()


def _report(email: Email, report: ReportMessage) -> EmailMessage:
    """Bcc appears in no header."""
    letter = report.letter
    mail = _headed(email, letter.subject, report.message_id, {"To": email.to, "Cc": email.cc})
    mail.set_content(letter.text)
    mail.add_alternative(letter.html, subtype="html")
    if report.chart:
        *_, html = mail.iter_parts()
        content_id = f"<{CHART_CONTENT_ID}>"
        html.add_related(report.chart, "image", "png", cid=content_id, disposition="inline")
    stem = _UNFIT_FOR_A_FILE_NAME.sub("-", letter.attachment_stem)
    for extension, content in report.documents.items():
        _attach(mail, content, _MEDIA_TYPES[extension], f"{stem}.{extension}")
    return mail


def _attach(mail: EmailMessage, content: bytes, media_type: tuple[str, str], name: str) -> None:
    mail.add_attachment(content, *media_type, filename=name)
    # Older Outlook cannot read RFC 2231's `filename*`, and looks for an RFC 2047 `name`.
    *_, part = mail.iter_parts()
    del part["Content-Type"]
    part.set_raw("Content-Type", f'{"/".join(media_type)};\n name="{_header_text(name)}"')


def _alert(email: Email, alert: AlertMessage) -> EmailMessage:
    """Plain text alone, so that whatever stopped the report cannot stop this too."""
    mail = _headed(email, f"[reportgen] {alert.subject}", alert.message_id, {"To": email.alerted})
    mail.set_content(_encodable("\n\n".join(alert.paragraphs)))
    return mail


def _headed(
    email: Email, subject: str, message_id: str, recipients: Mapping[str, list[str]]
) -> EmailMessage:
    message = EmailMessage(_POLICY)
    for name, addresses in {"From": [email.sender], **recipients}.items():
        if addresses:
            message.set_raw(name, ",\n ".join(formataddr(split_address(a)) for a in addresses))
    message.set_raw("Subject", _header_text(subject))
    message.set_raw("Message-ID", message_id)
    message["Date"] = formatdate(localtime=True)
    message["Auto-Submitted"] = "auto-generated"  # keeps out-of-office replies away
    return message


def _header_text(text: str) -> str:
    text = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", _encodable(text)).split())
    # Text that looks like an encoded word is encoded too, or the reader would decode it.
    if text.isascii() and "=?" not in text and len(text) < 900:
        return text
    return Header(text, "utf-8", header_name="Subject").encode()


def _encodable(text: str) -> str:
    """A path that is not UTF-8 reaches Python with lone surrogates in it."""
    return text.encode(errors="replace").decode()
