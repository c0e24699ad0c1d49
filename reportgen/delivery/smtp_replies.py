"""What a mail server's refusal means: whether to try again, and what to mend."""

import re
import smtplib
import ssl

from reportgen.config.smtp import Smtp
from reportgen.delivery.channel import SendFailure
from reportgen.delivery.quoting import Discretion

LOGIN_REQUIRED = 530
TOO_LARGE = 552
SHRINK = "Attach less (email.attach), or have the limit raised."

# RFC 3463: 5.3.4 and 5.2.3 are about size whatever the code, and 5.7 about policy.
_SIZE = re.compile(rf"{TOO_LARGE}(?! 5\.7\.)|\d+ 5\.(3\.4|2\.3)\b")
_QUOTA = re.compile(
    r"(?i)\b5\.(4\.5|1\.90|7\.23[23])\b|(send(ing)?|submission|relay|daily) ?(quota|limit|rate)"
    r"|(messages|recipients) per (day|hour)"
)
# Servers answer for the sender or the connection as late as at a recipient, or after the message.
_SENDER = re.compile(
    r"(?i)relay(ing)? (access )?(denied|not)|unable to relay|not (permitted|allowed) to relay"
    r"|authenticat|(sender address|client host|helo command) rejected"
    r"|\b5\.(1\.8|2\.252|7\.60|7\.705|7\.708)\b|send ?as ?denied|not verified|sending (is )?paused"
)
_CHECK_SENDER = "Check email.from, and the login and security in email.smtp."
_USE_OAUTH = "Microsoft 365 has turned password login off. Use email.smtp.oauth2."
_ENABLE_AUTH = "Have an administrator enable SMTP AUTH for this mailbox. It may need oauth2 too."
_USE_APP_PASSWORD = "Google takes an app password or email.smtp.oauth2, not the account's password."
_LOGIN_ADVICE = {"5.7.30": _USE_OAUTH, "5.7.139": _ENABLE_AUTH, "5.7.9": _USE_APP_PASSWORD}


class Replies:
    def __init__(self, settings: Smtp, discretion: Discretion) -> None:
        self.settings = settings
        self.discretion = discretion
        self.server = f"the mail server {settings.host}:{settings.effective_port}"

    def to_recipient(self, code: int, text: bytes) -> SendFailure:
        reply = self._quote(code, text)
        # RFC 5321 has a 552 to a recipient read as "too many recipients, send again".
        if code < 500 or (code == TOO_LARGE and b"recipients" in text.lower()):
            return SendFailure("temporary", f"{reply}.")
        if remedy := _account_remedy(reply):
            return SendFailure("setup", f"{reply}. {remedy}")
        return SendFailure("permanent", f"{reply}. Check the address.")

    def to_message(self, error: OSError) -> SendFailure:
        """Once the message has gone out, silence does not mean that it was lost."""
        if not isinstance(error, smtplib.SMTPServerDisconnected):
            return self.diagnose(error)
        doubt = "so it may have arrived."
        if isinstance(error.__context__, TimeoutError):
            return SendFailure("setup", f"{self.server} never confirmed the message, {doubt}")
        return SendFailure("unconfirmed", f"{self.server} hung up on the message, {doubt}")

    def diagnose(self, error: OSError) -> SendFailure:
        if isinstance(error, smtplib.SMTPResponseException):
            return self._refusal(error)
        if isinstance(error, ssl.SSLCertVerificationError):
            return SendFailure(
                "setup",
                f"the certificate of {self.server} is not trusted ({error.verify_message}). "
                "Check email.smtp.host, or give a private CA's certificate as email.smtp.ca_file.",
            )
        # Lost connections come as SMTP and TLS errors too; the rest of those mean a mismatch.
        is_lost = isinstance(error, smtplib.SMTPServerDisconnected | ssl.SSLEOFError)
        is_mismatch = isinstance(error, smtplib.SMTPException | ssl.SSLError) and not is_lost
        cause = self.discretion.quote(str(error.strerror or error))
        return SendFailure(
            "setup" if is_mismatch else "temporary",
            f"cannot talk to {self.server} ({cause}). Check that it is up, and email.smtp.host, "
            f"port and security (now {self.settings.security}).",
        )

    def _refusal(self, error: smtplib.SMTPResponseException) -> SendFailure:
        server, reply = self.server, self._quote(error.smtp_code, error.smtp_error)
        if error.smtp_code < 500:
            return SendFailure("temporary", f"{server} answered {reply}.")
        if isinstance(error, smtplib.SMTPAuthenticationError):
            remedy = _login_advice(reply) or self._check_login()
            return SendFailure("setup", f"{server} refused the login: {reply}. {remedy}")
        if remedy := _account_remedy(reply):
            return SendFailure("setup", f"{server} answered {reply}. {remedy}")
        if _SIZE.match(reply):
            reason = f"the message is too large for the size limit of {server} ({reply})."
            return SendFailure("setup", f"{reason} {SHRINK}")
        if isinstance(error, smtplib.SMTPDataError):
            return SendFailure("permanent", f"{server} rejected the message: {reply}.")
        return SendFailure("setup", f"{server} answered {reply}. {_CHECK_SENDER}")

    def _check_login(self) -> str:
        if self.settings.oauth2:
            return "Check email.smtp.username and oauth2.scope, and that the app may send as it."
        return "Check email.smtp.username and password."

    def _quote(self, code: int, text: bytes | str) -> str:
        return f"{code} {self.discretion.quote(text)}"


def _login_advice(reply: str) -> str:
    enhanced_code = re.match(r"\d+ (5\.\d+\.\d+)", reply)
    return _LOGIN_ADVICE.get(enhanced_code[1], "") if enhanced_code else ""


def _account_remedy(reply: str) -> str:
    """Empty unless the refusal is about the sending account, and so can pass."""
    if advice := _login_advice(reply):
        return advice
    if _QUOTA.search(reply):
        return "The sending quota is used up. Wait for it to renew, or have it raised."
    if reply.startswith(f"{LOGIN_REQUIRED} ") or _SENDER.search(reply):
        return _CHECK_SENDER
    return ""
