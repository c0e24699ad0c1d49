"""Talking to the mail server."""

import smtplib
import ssl
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from reportgen.config.nightly import Email
from reportgen.config.smtp import Smtp
from reportgen.delivery.channel import SendFailure, SendFailures, UnreachableError
from reportgen.delivery.quoting import Discretion
from reportgen.delivery.smtp_login import log_in
from reportgen.delivery.smtp_replies import SHRINK, Replies
from reportgen.delivery.tls import verifying_context

ACCEPTED = 250
WILL_FORWARD = 251
CLOSING = 421
# RFC 5321 §4.5.3.2.6. The server may be delivering meanwhile, so giving up sooner makes copies.
FINAL_REPLY_SECONDS = 600


class Connection:
    def __init__(self, client: smtplib.SMTP, replies: Replies) -> None:
        self.client = client
        self.replies = replies

    def send(self, sender: str, mailboxes: Sequence[str], message: bytes) -> SendFailures:
        """The server has accepted the message for every mailbox that has no failure."""
        limit = self.client.esmtp_features.get("size", "")
        if limit.isdecimal() and 0 < int(limit) < len(message):
            reason = (
                f"the message is too large: {len(message):,} bytes, over the server's size limit "
                f"of {int(limit):,}. {SHRINK}"
            )
            return dict.fromkeys(mailboxes, SendFailure("setup", reason))
        # Step by step, since `sendmail` has one timeout for all and hides how far it came.
        try:
            refused = self._address(sender, mailboxes, len(message))
        except OSError as error:
            return dict.fromkeys(mailboxes, self.replies.diagnose(error))
        if len(refused) < len(mailboxes):
            try:
                self._hand_over(message)
            except OSError as error:
                return dict.fromkeys(mailboxes, self.replies.to_message(error)) | refused
        return refused

    def _address(self, sender: str, mailboxes: Sequence[str], size: int) -> dict[str, SendFailure]:
        options = [f"size={size}"] if self.client.has_extn("size") else []
        code, text = self.client.mail(sender, options)
        if code != ACCEPTED:
            raise smtplib.SMTPSenderRefused(code, text, sender)
        refused = {}
        for mailbox in mailboxes:
            code, text = self.client.rcpt(mailbox)
            if code == CLOSING:
                raise smtplib.SMTPResponseException(code, text)
            if code not in (ACCEPTED, WILL_FORWARD):
                refused[mailbox] = self.replies.to_recipient(code, text)
        return refused

    def _hand_over(self, message: bytes) -> None:
        assert self.client.sock
        self.client.sock.settimeout(max(self.client.timeout, FINAL_REPLY_SECONDS))
        try:
            code, text = self.client.data(message)
        finally:
            if self.client.sock:
                self.client.sock.settimeout(self.client.timeout)
        if code != ACCEPTED:
            raise smtplib.SMTPDataError(code, text)


@contextmanager
def connect(email: Email) -> Iterator[Connection]:
    """A connection that is encrypted, verified and logged in as the settings ask."""
    settings, discretion = email.smtp, Discretion()
    replies = Replies(settings, discretion)
    context = None if settings.security == "none" else _context(settings)
    try:
        client = _open(settings, context)
    except OSError as error:
        raise UnreachableError(replies.diagnose(error)) from None
    if not _is_presentable(client.local_hostname):
        client.local_hostname = email.sender_domain
    with closing(client):
        try:
            _greet(client)
            if settings.security == "starttls":
                client.starttls(context=context)
                _greet(client)
            log_in(client, settings, discretion)
        except OSError as error:
            raise UnreachableError(replies.diagnose(error)) from None
        yield Connection(client, replies)
        with suppress(OSError):  # the mail is accepted, however the goodbye goes
            client.quit()


def _open(settings: Smtp, context: ssl.SSLContext | None) -> smtplib.SMTP:
    host, port, timeout = settings.host, settings.effective_port, settings.timeout.total_seconds()
    if settings.security == "tls":
        return smtplib.SMTP_SSL(host, port, timeout=timeout, context=context)
    return smtplib.SMTP(host, port, timeout=timeout)


def _context(settings: Smtp) -> ssl.SSLContext:
    try:
        return verifying_context(settings.ca_file)
    except OSError:
        reason = f"email.smtp.ca_file: {settings.ca_file} is not a readable PEM certificate file."
        raise UnreachableError(SendFailure("setup", reason)) from None


def _is_presentable(computer_name: str) -> bool:
    """Google's relay refuses a name that every computer has, and smtplib one that is not ASCII."""
    return computer_name.isascii() and not computer_name.startswith(("[127.", "localhost"))


def _greet(client: smtplib.SMTP) -> None:
    """smtplib would go on to HELO after any refusal, and lose the reason if the server hung up."""
    code, text = client.ehlo()
    if code >= 500:
        with suppress(smtplib.SMTPServerDisconnected):
            code, text = client.helo()
    if code != ACCEPTED:
        raise smtplib.SMTPHeloError(code, text)
