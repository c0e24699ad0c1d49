"""Fetching a table over HTTP(S)."""

import base64
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from datetime import timedelta
from http.client import HTTPException, IncompleteRead, responses
from pathlib import Path
from urllib.parse import SplitResult, quote, unquote, urlsplit

from reportgen import __version__
from reportgen.core.errors import DataError
from reportgen.data.sources.files import PIECE, spool

URL_SYNTAX = "%/:=&?~+!$,;'@()*[]"


def download(url: str, timeout: timedelta, path: Path) -> str:
    """Saves the answer at `path`, and returns the address without its login and query."""
    parts = _split(url)
    name = f"{parts.scheme}://{_host(parts)}{unquote(parts.path).partition(';')[0]}"
    seconds = timeout.total_seconds()
    try:
        spool(_fetch(parts, seconds), path, name)
    except urllib.error.HTTPError as error:
        error.close()
        status = f"{error.code} {responses.get(error.code, '')}".strip()
        raise DataError(
            f"{name}: the server answered {status}. Check data.url and any login or token in it."
        ) from None
    except (OSError, HTTPException, ValueError) as error:
        cause = error.reason if isinstance(error, urllib.error.URLError) else error
        if isinstance(cause, TimeoutError):
            problem = f"did not arrive within {seconds:g} s. Try again, or raise data.timeout."
        elif isinstance(cause, IncompleteRead):
            problem = "the download was cut short. Try again."
        else:
            # Only the system's own wording is sure not to quote the address.
            detail = getattr(cause, "strerror", None) or type(error).__name__
            problem = f"cannot be fetched ({detail}). Check data.url and the network."
        raise DataError(f"{name}: {problem}") from None
    return name


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url.strip())
        # An unescaped / or # in a password would leave the rest of it looking like a path.
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise DataError(
            "data.url: should be an http or https address. Write special characters of a "
            "password with percent signs, such as %2F for /."
        )
    return parts


def _host(parts: SplitResult) -> str:
    return parts.netloc.rpartition("@")[2]


def _fetch(parts: SplitResult, seconds: float) -> Iterator[bytes]:
    path, query = quote(parts.path, URL_SYNTAX), quote(parts.query, URL_SYNTAX)
    address = SplitResult(parts.scheme, _host(parts), path, query, "").geturl()
    request = urllib.request.Request(address, headers={"User-Agent": f"reportgen/{__version__}"})
    if parts.username:
        login = f"{unquote(parts.username)}:{unquote(parts.password or '')}".encode()
        # A redirect may lead to another host, which must not be given the login.
        request.add_unredirected_header(
            "Authorization", f"Basic {base64.b64encode(login).decode()}"
        )
    deadline = time.monotonic() + seconds
    with urllib.request.urlopen(request, timeout=seconds) as answer:
        while piece := answer.read1(PIECE):
            if time.monotonic() > deadline:
                raise TimeoutError
            yield piece
        if getattr(answer, "length", None):
            raise IncompleteRead(b"")
