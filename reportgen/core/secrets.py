"""Keeping secrets out of messages, logs and stored configs."""

import re
from collections.abc import Iterable
from urllib.parse import unquote, unquote_plus

MASK = "***"
_URL_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
_URL_QUERY = re.compile(r"(://[^\s?]*)\?[^\s'\"]*")
_SECRET_OPTION = re.compile(r"(?i)(?:pwd|password|secret|token|key|sig)=(\{[^}]*\}|[^;&]+)")


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    """`text` without the given secrets, and without the login and query of any address in it."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        # Whole words only: masking a one-letter password inside words would spell it out.
        text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", MASK, text)
    return _URL_QUERY.sub(rf"\1?{MASK}", _URL_LOGIN.sub(f"{MASK}@", text))


def redact_address(address: str) -> str:
    """For text that is one address and no more, whose password may hold any character."""
    scheme, separator, rest = address.partition("://")
    if not separator:
        return address
    if scheme.strip().lower() in ("http", "https"):
        rest = re.sub(r"^[^/]*@|^[^/:]*:(?!\d+[/?]).*@", f"{MASK}@", rest)
    elif "@" in rest and not rest.startswith("/"):
        login, _, host = rest.rpartition("@")
        # With a ? before it, the @ may be in the password or in the query, and so may the rest.
        rest = MASK if "?" in login else f"{MASK}@{host}"
    place, has_query, _ = rest.partition("?")
    return f"{scheme}://{place}?{MASK}" if has_query else f"{scheme}://{place}"


def secrets_in(address: str) -> set[str]:
    """The passwords, keys and signatures in an address, as written and as meant."""
    found = set(re.findall(r"://[^/:@]*:(.+)@", address))
    query = address.partition("?")[2]
    for spelling in (query, unquote_plus(query)):
        found |= {value.strip("{}") for value in _SECRET_OPTION.findall(spelling)}
    return found | set(map(unquote, found))
