"""A real webhook server on loopback."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler

from tests.loopback import serving

TOKEN = "Zq8xW2vK9mR4tY7uP1aS5dF3"
HANG_UP, STALL = "hang up", "stall"


class Service:
    def __init__(self):
        self.origin = ""
        self.requests = []  # every one, as its time, method, path and body
        self.shown = []  # the paths and bodies of those that it acted on
        self.scripts = {}  # by room: the next answers, as a status, headers and a body
        self.stalled, self.closing = threading.Event(), threading.Event()

    def url(self, room):
        return f"{self.origin}/services/{room}/{TOKEN}"

    def posts(self, room):
        return [json.loads(body) for path, body in self.shown if f"/{room}/" in path]

    def times(self):
        return [moment for moment, *_ in self.requests]


@contextmanager
def webhook_server(authority=None):
    service = Service()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            service.requests.append((time.time(), self.command, self.path, body))
            script = service.scripts.get("".join(self.path.split("/")[2:3]))
            answer = script.pop(0) if script else (200, {}, "ok")
            if answer in (HANG_UP, STALL) or answer[0] < 300:
                service.shown.append((self.path, body))
            if answer == STALL:
                service.stalled.set()
                service.closing.wait(30)
            if answer in (HANG_UP, STALL):
                return
            status, headers, text = answer
            with suppress(OSError):
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(text.encode())

        do_GET = do_HEAD = do_OPTIONS = do_CONNECT = do_POST

        def log_message(self, *_):
            pass

    with serving(Handler, authority) as service.origin:
        try:
            yield service
        finally:
            service.closing.set()
