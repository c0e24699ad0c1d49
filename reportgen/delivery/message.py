"""Letters and alerts as MIME messages."""

import re
from collections.abc import Iterable, Mapping
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formataddr, formatdate

from reportgen.config.nightly import Email, split_address
from reportgen.core.letter import CHART_CONTENT_ID, Letter
from reportgen.delivery.record import alerted

# The email package loses spaces when it refolds a long Korean header, so ours are set ready-made.
_POLICY = SMTP.clone(cte_type="7bit", refold_source="none")
_MEDIA_TYPES = {
    "pdf": ("application", "pdf"),
    "html": ("text", "html"),
    "xlsx": ("application", "vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}


def report_message(
    email: Email,
    letter: Letter,
    message_id: str,
    chart: bytes | None,
    documents: Mapping[str, bytes],
) -> bytes:
    """`documents` are the attachments, by format. Bcc appears in no header."""
    message = _headed(email, letter.subject, message_id, {"To": email.to, "Cc": email.cc})
    message.set_content(letter.text)
    message.add_alternative(letter.html, subtype="html")
    if chart:
        *_, html = message.iter_parts()
        html.add_related(chart, "image", "png", cid=f"<{CHART_CONTENT_ID}>", disposition="inline")
    stem = re.sub(r'[\x00-\x1f\x7f-\x9f\u2028\u2029\\/:*?"<>|]+', "-", letter.attachment_stem)
    for extension, content in documents.items():
        message.add_attachment(content, *_MEDIA_TYPES[extension], filename=f"{stem}.{extension}")
    return message.as_bytes()


def alert_message(email: Email, subject: str, paragraphs: Iterable[str], message_id: str) -> bytes:
    """Plain text alone, so that whatever stopped the report cannot stop this too."""
    message = _headed(email, f"[reportgen] {subject}", message_id, {"To": alerted(email)})
    message.set_content(_encodable("\n\n".join(paragraphs)))
    return message.as_bytes()


def _headed(
    email: Email, subject: str, message_id: str, recipients: Mapping[str, list[str]]
) -> EmailMessage:
    message = EmailMessage(_POLICY)
    for name, addresses in {"From": [email.sender], **recipients}.items():
        if addresses:
            message.set_raw(name, ",\n ".join(formataddr(split_address(a)) for a in addresses))
    message.set_raw("Subject", _subject(subject))
    message.set_raw("Message-ID", message_id)
    message["Date"] = formatdate(localtime=True)
    message["Auto-Submitted"] = "auto-generated"  # keeps out-of-office replies away
    return message


def _subject(text: str) -> str:
    text = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", _encodable(text)).split())
    # Text that looks like an encoded word is encoded too, or the reader would decode it.
    if text.isascii() and "=?" not in text and len(text) < 900:
        return text
    return Header(text, "utf-8", header_name="Subject").encode()


def _encodable(text: str) -> str:
    """A path that is not UTF-8 reaches Python with lone surrogates in it."""
    return text.encode(errors="replace").decode()
