"""Web addresses that a secret is sent to."""

import re
from urllib.parse import urlsplit

from reportgen.config.addresses import is_loopback


def is_web_address(url: str) -> bool:
    """Of http or https, with a host and without a login."""
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(is_sound) and "@" not in parts.netloc


def safe_address(url: str) -> str:
    """Its errors never quote it."""
    if not (is_web_address(url) and re.fullmatch(r"[!-~]+", url)):
        raise ValueError("should be an https address, in ASCII and without a login.")
    parts = urlsplit(url)
    if parts.scheme == "http" and not is_loopback(parts.hostname or ""):
        raise ValueError("the secret would travel in clear. Use https.")
    return url
