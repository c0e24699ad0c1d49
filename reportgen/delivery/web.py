"""Posting a secret to a web address: verified, by the environment's proxy, and never redirected."""

import ssl
import urllib.error
import urllib.request
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from reportgen.config.addresses import is_loopback


def opener_for(url: str, context: ssl.SSLContext) -> urllib.request.OpenerDirector:
    return _opener(url, urllib.request.HTTPSHandler(context=context), _AsAnswered())


def knock(url: str, context: ssl.SSLContext, seconds: float) -> None:
    """Connects as a request would, and sends none: to a webhook, even a GET may be a message."""
    with suppress(_ConnectedError):
        _opener(url, _Knocking(context=context)).open(url, timeout=seconds)


def cause_of(error: Exception) -> object:
    return error.reason if isinstance(error, urllib.error.URLError) else error


def discreet_detail(cause: object) -> str:
    """Only the system's own wording is sure to quote nothing that was sent."""
    return getattr(cause, "strerror", None) or type(cause).__name__


def _opener(url: str, *handlers: urllib.request.BaseHandler) -> urllib.request.OpenerDirector:
    if is_loopback(urlsplit(url).hostname or ""):  # a proxy could read plain http
        handlers += (urllib.request.ProxyHandler({}),)
    return urllib.request.build_opener(*handlers)


class _AsAnswered(urllib.request.HTTPErrorProcessor):
    """Hands over a refusal with its body, and follows no redirect."""

    def http_response(self, request: urllib.request.Request, response: Any) -> Any:
        return response

    https_response = http_response


class _ConnectedError(Exception):
    pass


class _Knocking(urllib.request.HTTPSHandler, urllib.request.HTTPHandler):
    def do_open(self, http_class: Any, req: urllib.request.Request, **options: Any) -> Any:
        class Connection(http_class):  # type: ignore[misc]
            def request(self, *_: Any, **__: Any) -> None:
                self.connect()
                raise _ConnectedError

        return super().do_open(Connection, req, **options)
