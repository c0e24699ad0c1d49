"""Keeping secrets out of messages, logs and stored configs."""

import re
from collections.abc import Iterable

MASK = "***"
_URL_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
_URL_QUERY = re.compile(r"(://[^\s?]*)\?[^\s'\"]*")


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    """`text` without the given secrets, and without the login and query of any address in it."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        # Whole words only: masking a one-letter password inside words would spell it out.
        text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", MASK, text)
    return _URL_QUERY.sub(rf"\1?{MASK}", _URL_LOGIN.sub(f"{MASK}@", text))
