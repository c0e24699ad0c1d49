"""Talking to the mail server, and telling its failures apart."""

import re
import smtplib
import ssl
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from reportgen.config.nightly import USUAL_PORTS, Smtp
from reportgen.core.secrets import redact
from reportgen.delivery.channel import SendFailure, UnreachableError

LOGIN_REQUIRED = 530
TOO_LARGE = 552
# Postfix and Exchange answer for the sender or the connection only once a recipient is named.
_NOT_THE_RECIPIENT = re.compile(
    r"(?i)relay(ing)? (access )?(denied|not)|unable to relay|not (permitted|allowed) to relay"
    r"|authenticat|(sender address|client host|helo command) rejected"
)
_SHRINK = "Attach less (email.attach), or have the limit raised."
_CHECK_SENDER = "Check email.from, and the login and security in email.smtp."


class Connection:
    def __init__(self, settings: Smtp, client: smtplib.SMTP) -> None:
        self.settings = settings
        self.client = client

    def send(self, sender: str, mailboxes: Sequence[str], message: bytes) -> dict[str, SendFailure]:
        """The failures, by mailbox. The server has accepted the message for all the others."""
        limit = self.client.esmtp_features.get("size", "")
        if limit.isdecimal() and 0 < int(limit) < len(message):
            reason = (
                f"the message is too large: {len(message):,} bytes, over the server's size limit "
                f"of {int(limit):,}. {_SHRINK}"
            )
            return dict.fromkeys(mailboxes, SendFailure("setup", reason))
        try:
            refused = self.client.sendmail(sender, mailboxes, message)
        except smtplib.SMTPRecipientsRefused as error:
            # After a 421 the list stops short, and nobody has been sent anything.
            refused = dict.fromkeys(mailboxes, (421, b"the server closed the connection"))
            refused |= error.recipients
        except OSError as error:
            return dict.fromkeys(mailboxes, _diagnose(self.settings, error))
        return {mailbox: self._refusal(*reply) for mailbox, reply in refused.items()}

    def _refusal(self, code: int, text: bytes) -> SendFailure:
        reply = _reply(self.settings, code, text)
        if code == LOGIN_REQUIRED or (code >= 500 and _NOT_THE_RECIPIENT.search(reply)):
            return SendFailure("setup", f"{reply}. {_CHECK_SENDER}")
        # RFC 5321 has a 552 to a recipient read as "too many recipients, send again".
        if code < 500 or (code == TOO_LARGE and b"recipients" in text.lower()):
            return SendFailure("temporary", f"{reply}.")
        return SendFailure("permanent", f"{reply}. Check the address.")


@contextmanager
def connect(settings: Smtp) -> Iterator[Connection]:
    """A connection that is encrypted, verified and logged in as the settings ask."""
    port, timeout = _port(settings), settings.timeout.total_seconds()
    context = None if settings.security == "none" else _verifying_context(settings)
    try:
        client = (
            smtplib.SMTP_SSL(settings.host, port, timeout=timeout, context=context)
            if settings.security == "tls"
            else smtplib.SMTP(settings.host, port, timeout=timeout)
        )
    except OSError as error:
        raise UnreachableError(_diagnose(settings, error)) from None
    if not client.local_hostname.isascii():  # EHLO would raise on such a computer's name
        client.local_hostname = "[127.0.0.1]"
    with closing(client):
        try:
            if settings.security == "starttls":
                client.starttls(context=context)
            client.ehlo_or_helo_if_needed()
            _log_in(client, settings)
        except OSError as error:
            raise UnreachableError(_diagnose(settings, error)) from None
        yield Connection(settings, client)
        with suppress(OSError):  # the mail is accepted, however the goodbye goes
            client.quit()


def _port(settings: Smtp) -> int:
    return settings.port or USUAL_PORTS[settings.security]


def _verifying_context(settings: Smtp) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=settings.ca_file)
    except OSError:
        reason = f"email.smtp.ca_file: {settings.ca_file} is not a readable PEM certificate file."
        raise UnreachableError(SendFailure("setup", reason)) from None


def _login(settings: Smtp) -> list[str]:
    return [each.get_secret_value() for each in (settings.username, settings.password) if each]


def _base64(text: str) -> str:
    return b64encode(text.encode(errors="surrogateescape")).decode()


def _log_in(client: smtplib.SMTP, settings: Smtp) -> None:
    if not (login := _login(settings)):
        return
    if "".join(login).isascii():
        client.login(*login)
        return
    # smtplib's own login raises on other text, with the password in the exception.
    code, text = client.docmd("AUTH", "PLAIN " + _base64("\0".join(["", *login])))
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, text)


def _reply(settings: Smtp, code: int, text: bytes | str) -> str:
    """The server's words on one line, without the login, which some servers echo."""
    login = _login(settings)
    secrets = [*login, *map(_base64, [*login, "\0".join(["", *login])])]
    words = redact(text.decode(errors="replace") if isinstance(text, bytes) else text, secrets)
    words = "".join(filter(str.isprintable, " ".join(words.split())))
    return f"{code} {words[:300].rstrip('.')}"


def _diagnose(settings: Smtp, error: OSError) -> SendFailure:
    server = f"the mail server {settings.host}:{_port(settings)}"
    match error:
        case smtplib.SMTPResponseException(smtp_code=code, smtp_error=text):
            reply = _reply(settings, code, text)
            if code < 500:
                return SendFailure("temporary", f"{server} answered {reply}.")
            # RFC 3463: 5.3.4 and 5.2.3 are about size whatever the code, and 5.7 about policy.
            if re.match(rf"{TOO_LARGE}(?! 5\.7\.)|\d+ 5\.(3\.4|2\.3)\b", reply):
                reason = f"the message is too large for the size limit of {server} ({reply})."
                return SendFailure("setup", f"{reason} {_SHRINK}")
            if isinstance(error, smtplib.SMTPDataError):
                return SendFailure("permanent", f"{server} rejected the message: {reply}.")
            if isinstance(error, smtplib.SMTPAuthenticationError):
                remedy = "Check email.smtp.username and password."
                return SendFailure("setup", f"{server} refused the login: {reply}. {remedy}")
            return SendFailure("setup", f"{server} answered {reply}. {_CHECK_SENDER}")
        case ssl.SSLCertVerificationError():
            return SendFailure(
                "setup",
                f"the certificate of {server} is not trusted ({error.verify_message}). "
                "Check email.smtp.host, or give a private CA's certificate as email.smtp.ca_file.",
            )
    # Lost connections come as SMTP and TLS errors too; the rest of those mean a mismatch.
    is_lost = isinstance(error, smtplib.SMTPServerDisconnected | ssl.SSLEOFError)
    is_mismatch = isinstance(error, smtplib.SMTPException | ssl.SSLError) and not is_lost
    return SendFailure(
        "setup" if is_mismatch else "temporary",
        f"cannot talk to {server} ({str(error.strerror or error).rstrip('.')}). Check that it is "
        f"up, and email.smtp.host, port and security (now {settings.security}).",
    )
