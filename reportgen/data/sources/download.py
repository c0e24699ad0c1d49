"""Fetching one whole reply over HTTP(S)."""

import base64
import re
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from email.message import Message
from http.client import HTTPException, IncompleteRead, responses
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, quote, unquote, urlsplit

from reportgen import __version__
from reportgen.config.fields import SecretAddress
from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.core.retry_after import retry_after
from reportgen.data.sources.temporary_copies import PIECE, check_size, spool

URL_SYNTAX = "%/:=&?~+!$,;'@()*[]"
PORTS = {"http": 80, "https": 443}
BUSY = (429, 503)
PAUSES = (1, 2, 4, 8, 16)  # seconds, where a busy server names none


class Client:
    """Asks one origin for a table, or for each of its pages, within one `data.timeout`."""

    def __init__(self, url: SecretAddress, source: Source) -> None:
        parts = _split(url.get_secret_value())
        self.address = _without_login(parts)
        self.name = url.name
        self._headers = {name: value.get_secret_value() for name, value in source.headers.items()}
        self._login = _basic_login(parts)
        self._seconds = source.timeout.total_seconds()
        self._deadline = time.monotonic() + self._seconds
        self._opener = urllib.request.build_opener(_Redirects(self.address, self._headers))

    def save(self, address: str, path: Path) -> tuple[str, Message]:
        """Returns the address that answered, and the reply's headers."""
        with self._explained(), self._open_patiently(address) as reply:
            _check_whole(reply, self.name)
            check_size(reply.length or 0, self.name)
            spool(self._pieces(reply), path, self.name)
            return reply.url, reply.headers

    def _open_patiently(self, address: str) -> Any:
        for pause in PAUSES:
            try:
                return self._open(address)
            except urllib.error.HTTPError as error:
                wait = retry_after(error.headers, pause)
                if error.code not in BUSY or wait >= self._deadline - time.monotonic():
                    raise
                error.close()
            time.sleep(wait)
        return self._open(address)

    def _open(self, address: str) -> Any:
        headers = {"User-Agent": f"reportgen/{__version__}"}
        request = urllib.request.Request(_without_login(urlsplit(address)), headers=headers)
        # A redirect may lead to another host, which must be given no secret.
        for name, value in (self._login | self._headers).items():
            request.add_unredirected_header(name, value)
        return self._opener.open(request, timeout=self._time_left())

    def _pieces(self, reply: Any) -> Iterator[bytes]:
        while piece := reply.read1(PIECE):
            self._time_left()
            yield piece
        if reply.length:
            raise IncompleteRead(b"")

    def _time_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except urllib.error.HTTPError as error:
            error.close()
            status = f"{error.code} {responses.get(error.code, '')}".strip()
            if error.code in BUSY:
                remedy = "It stayed busy for too long. Try again later, or raise data.timeout."
            elif error.code >= 500:
                remedy = "The fault is the server's. Try again later."
            else:
                remedy = "Check data.url, and any login or token in it or in data.headers."
            raise DataError(f"{self.name}: the server answered {status}. {remedy}") from None
        except (OSError, HTTPException, ValueError) as error:
            cause = error.reason if isinstance(error, urllib.error.URLError) else error
            if isinstance(cause, TimeoutError):
                limit = f"{self._seconds:g} s"
                problem = f"did not arrive within {limit}. Try again, or raise data.timeout."
            elif isinstance(cause, IncompleteRead):
                problem = "the download was cut short. Try again."
            else:
                # Only the system's own wording is sure not to quote the address.
                detail = getattr(cause, "strerror", None) or type(error).__name__
                problem = f"cannot be fetched ({detail}). Check data.url and the network."
            raise DataError(f"{self.name}: {problem}") from None


class _Redirects(urllib.request.HTTPRedirectHandler):
    """Sends `data.headers` on after a redirect, but only to the origin that they are for."""

    def __init__(self, address: str, headers: dict[str, str]) -> None:
        self._address, self._headers = address, headers

    def redirect_request(self, *arguments: Any, **keywords: Any) -> Any:
        request = super().redirect_request(*arguments, **keywords)
        if request and request.type not in PORTS:
            return None
        if request and is_same_origin(request.full_url, self._address):
            for name, value in self._headers.items():
                request.add_unredirected_header(name, value)
        return request


def is_same_origin(one: str, other: str) -> bool:
    try:
        origins = {
            (parts.scheme, parts.hostname, parts.port or PORTS.get(parts.scheme))
            for parts in map(urlsplit, (one, other))
        }
    except ValueError:
        return False
    return len(origins) == 1


def _check_whole(reply: Any, name: str) -> None:
    span = re.search(r"(\d+)-(\d+)/(\d+)", reply.headers.get("Content-Range", ""))
    is_part = int(span[2]) - int(span[1]) + 1 < int(span[3]) if span else reply.status == 206
    if is_part:
        raise DataError(
            f"{name}: the server sent only a part of the table (206 or Content-Range). Remove any "
            "Range from data.headers, or use an address that gives every row."
        )


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url.strip())
        # An unescaped / or # in a password would leave the rest of it looking like a path.
        is_sound = parts.scheme in PORTS and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise DataError(
            "data.url: should be an http, https, s3, gs or az address. Write special characters "
            "of a password with percent signs, such as %2F for /."
        )
    return parts


def _host(parts: SplitResult) -> str:
    return parts.netloc.rpartition("@")[2]


def _without_login(parts: SplitResult) -> str:
    path, query = quote(parts.path, URL_SYNTAX), quote(parts.query, URL_SYNTAX)
    return SplitResult(parts.scheme, _host(parts), path, query, "").geturl()


def _basic_login(parts: SplitResult) -> dict[str, str]:
    if not parts.username:
        return {}
    login = f"{unquote(parts.username)}:{unquote(parts.password or '')}".encode()
    return {"Authorization": f"Basic {base64.b64encode(login).decode()}"}
