"""What a webhook's answer means: whether to try again, and what to mend."""

import re
import ssl
from email.message import Message
from urllib.parse import unquote, urlsplit

from reportgen.config.notify import Hook
from reportgen.core.retry_after import retry_after
from reportgen.core.secrets import secrets_in
from reportgen.delivery.channel import SendFailure, UnreachableError
from reportgen.delivery.quoting import Discretion
from reportgen.delivery.web import cause_of, discreet_detail

BUSY = (408, 425, 429, 503)
BAD_MESSAGE = (400, 413, 415, 422)
GATEWAY_TIMEOUT = 504  # the service behind the gateway has the post, and may yet show it
SEE_OTHER = (302, 303)  # a form's way to say "done", and Slack's to say "no such webhook"
LONGEST_WAIT = 120  # seconds within a run, which holds its folder's lock meanwhile
_NOT_OK = re.compile(rb'\s*\{\s*"ok"\s*:\s*false')
_CHECK_ADDRESS = "Check its address in `notify`, and that the webhook and its channel still exist."


def refusal(hook: Hook, status: int, headers: Message, body: bytes) -> SendFailure | None:
    """Raises UnreachableError where no other message would fare better."""
    if 200 <= status < 300 and not _NOT_OK.match(body):
        return None
    is_page = body.lstrip().startswith(b"<")
    words = "" if is_page else _discretion(hook).quote(body)
    reply = f"it answered {status} {words}".strip()
    if status == GATEWAY_TIMEOUT or (status in SEE_OTHER and hook.service == "webhook"):
        return SendFailure("doubtful", f"{reply}, so it may have arrived.")
    wait = retry_after(headers, 0)
    if status in BUSY or (status >= 500 and wait):
        if wait > LONGEST_WAIT:
            raise _outage(f"{reply}, and asks for a wait of {wait:,.0f} s.")
        raise UnreachableError(SendFailure("temporary", f"{reply}.", wait))
    if status >= 500:
        return SendFailure("temporary", f"{reply}.")
    if status in BAD_MESSAGE or status < 300:
        remedy = f"Check that its address in `notify` is for `{hook.service}`, and turned on."
        return SendFailure("permanent", f"{reply}. {remedy}")
    if status < 400:
        raise _outage(f"it answered {status}, a redirect, which is not followed. {_CHECK_ADDRESS}")
    raise _outage(f"{reply}. {_CHECK_ADDRESS}")


def unreached(error: Exception) -> UnreachableError:
    """Before the whole post had gone out. Even the host may be a secret, so none is named."""
    cause = cause_of(error)
    if isinstance(cause, ssl.SSLCertVerificationError):
        why = cause.verify_message.partition(",")[0]
        return _outage(f"its certificate is not trusted ({why}). Give its CA's as SSL_CERT_FILE.")
    remedy = "Check its address in `notify`, the network and HTTPS_PROXY."
    reason = f"it cannot be reached ({discreet_detail(cause)}). {remedy}"
    return UnreachableError(SendFailure("temporary", reason))


def unanswered(hook: Hook, error: Exception) -> SendFailure:
    """After the whole post had gone out."""
    what = "the connection ended without an answer"
    if isinstance(error, TimeoutError):
        what = f"no answer came within {hook.timeout.total_seconds():g} s"
    return SendFailure("doubtful", f"{what}, so it may have arrived.")


def _outage(reason: str) -> UnreachableError:
    return UnreachableError(SendFailure("setup", reason))


def _discretion(hook: Hook) -> Discretion:
    """A server may quote any part of the address that it does not know."""
    parts, discretion = urlsplit(hook.address), Discretion()
    pieces = {hook.address, parts.path.strip("/"), parts.query, *secrets_in(hook.address)}
    pieces.add(parts.path.rstrip("/").rpartition("/")[2])
    discretion.hide(*filter(None, {*pieces, *map(unquote, pieces)}))
    discretion.hide_name(parts.hostname or "")
    return discretion
