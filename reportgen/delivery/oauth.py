"""Asking a token server for an OAuth2 access token (RFC 6749, §4.4 and §6)."""

import json
import re
import ssl
import urllib.request
from http.client import HTTPException
from typing import Any, Literal
from urllib.parse import urlencode, urlsplit

from reportgen.config.smtp import OAuth2, Smtp
from reportgen.delivery.channel import SendFailure, UnreachableError
from reportgen.delivery.quoting import Discretion
from reportgen.delivery.tls import verifying_context
from reportgen.delivery.web import cause_of, discreet_detail, opener_for

MAX_ANSWER_BYTES = 1_000_000
TRY_LATER = (408, 429)
_TOKEN = re.compile(r"[!-~]+")  # anything else could end the SMTP command that carries it
_REMEDIES = {
    "invalid_client": "Check email.smtp.oauth2.client_id and client_secret; secrets expire.",
    "invalid_grant": "Get a new email.smtp.oauth2.refresh_token: it has expired or been revoked.",
    "invalid_scope": "Check email.smtp.oauth2.scope.",
}
_CHECK_ADDRESS = "Check email.smtp.oauth2.token_url."


def access_token(settings: Smtp, oauth2: OAuth2, discretion: Discretion) -> str:
    form = _form(oauth2)
    discretion.hide(*(form[key] for key in ("client_secret", "refresh_token") if key in form))
    try:
        status, answer = _post(settings, oauth2.token_url, form)
    except (OSError, HTTPException, ValueError) as error:
        raise _unanswered(oauth2, error) from None
    discretion.hide(*(str(value) for key, value in answer.items() if key.endswith("_token")))
    if status != 200 or "error" in answer:
        raise _refused(oauth2, status, answer, discretion)
    token = answer.get("access_token")
    if not (isinstance(token, str) and _TOKEN.fullmatch(token)):
        raise _outage("setup", oauth2, f"gave no access token. {_CHECK_ADDRESS}")
    return token


def _form(oauth2: OAuth2) -> dict[str, str]:
    form = {"grant_type": "client_credentials", "client_id": oauth2.client_id}
    if oauth2.client_secret:
        form["client_secret"] = oauth2.client_secret.get_secret_value()
    if oauth2.refresh_token:
        form["grant_type"] = "refresh_token"
        form["refresh_token"] = oauth2.refresh_token.get_secret_value()
    if oauth2.scope:
        form["scope"] = oauth2.scope
    return form


def _post(settings: Smtp, url: str, form: dict[str, str]) -> tuple[int, dict[str, Any]]:
    context = verifying_context()
    if settings.ca_file:  # beside the system's: a private mail server may take a public token
        context.load_verify_locations(settings.ca_file)
    body = urlencode(form, errors="surrogateescape").encode()
    request = urllib.request.Request(url, body, {"Accept": "application/json"})
    opener = opener_for(url, context)
    with opener.open(request, timeout=settings.timeout.total_seconds()) as response:
        status, content = response.status, response.read(MAX_ANSWER_BYTES)
    try:
        answer = json.loads(content)
    except (ValueError, RecursionError):
        answer = None
    return status, answer if isinstance(answer, dict) else {}


def _refused(
    oauth2: OAuth2, status: int, answer: dict[str, Any], discretion: Discretion
) -> UnreachableError:
    words = [str(answer[key]) for key in ("error", "error_description") if key in answer]
    reply = f"{status} {discretion.quote(': '.join(words))}".strip()
    if status >= 500 or status in TRY_LATER:
        return _outage("temporary", oauth2, f"answered {reply}.")
    general = "Check the values in email.smtp.oauth2." if words else _CHECK_ADDRESS
    remedy = _REMEDIES.get(str(answer.get("error")), general)
    return _outage("setup", oauth2, f"answered {reply}. {remedy}")


def _unanswered(oauth2: OAuth2, error: Exception) -> UnreachableError:
    cause = cause_of(error)
    if isinstance(cause, ssl.SSLCertVerificationError):
        problem = f"has a certificate that is not trusted ({cause.verify_message})."
        return _outage("setup", oauth2, f"{problem} Give its CA's as SSL_CERT_FILE or ca_file.")
    detail = discreet_detail(cause)
    remedy = "Check email.smtp.oauth2.token_url, the network and HTTPS_PROXY."
    return _outage("temporary", oauth2, f"cannot be reached ({detail}). {remedy}")


def _outage(kind: Literal["temporary", "setup"], oauth2: OAuth2, problem: str) -> UnreachableError:
    host = urlsplit(oauth2.token_url).netloc
    return UnreachableError(SendFailure(kind, f"the token server {host} {problem}"))
