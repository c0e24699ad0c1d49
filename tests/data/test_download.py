import base64
import gzip
import socket
import threading
from http.server import BaseHTTPRequestHandler

import pytest

from reportgen.core.errors import DataError
from tests.loopback import serving

TABLE = b"x,y\n1,2\n2,3\n3,5\n"
LOGIN = "Basic " + base64.b64encode(b"ann:hunter/2").decode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        if path == "/slow":
            self.finished.wait(5)
            return
        has_login = self.headers["Authorization"] == LOGIN
        status = {"/gone": 404, "/moved": 302, "/private": 200 if has_login else 401}
        status["/elsewhere"] = 400 if has_login else 200
        body = gzip.compress(TABLE) if path == "/packed" else TABLE
        self.send_response(status.get(path, 200))
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", len(body) + (9 if path == "/short" else 0))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def host():
    Handler.finished = threading.Event()
    with serving(Handler) as origin:
        yield origin.removeprefix("http://")
        Handler.finished.set()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.mark.parametrize(
    ("path", "shown"),
    [("/private", "..."), ("/packed", "..."), ("/moved", "..."), ("/매출 1.csv", "매출 1.csv")],
)
def test_a_table_is_fetched_and_named_without_secrets(load, host, path, shown):
    dataset = load(f"http://ann:hunter%2F2@{host}{path}?token=sesame")
    assert dataset.y.tolist() == [2, 3, 5]
    assert dataset.table.source.name == f"http://{host}/{shown}"


@pytest.mark.parametrize(
    ("path", "message"),
    [("/gone", "404"), ("/private", "401"), ("/short", "cut short"), ("/slow", r"data\.timeout")],
)
def test_failures_are_explained_without_secrets(load, host, path, message):
    timeout = "0.2s" if path == "/slow" else "30s"
    with pytest.raises(DataError, match=message) as caught:
        load({"url": f"http://ann:hunter3@{host}{path}?token=sesame", "timeout": timeout})
    assert "hunter" not in str(caught.value)
    assert "sesame" not in str(caught.value)


def test_a_refused_connection(load):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(DataError, match="cannot be fetched"):
            load(f"http://127.0.0.1:{unheard.getsockname()[1]}/t.csv")


def test_only_http_addresses_are_taken(load, save, host):
    for url in (save(TABLE).as_uri(), f"http://ann:hunter/2@{host}/t.csv"):
        with pytest.raises(DataError, match="should be an http") as caught:
            load({"url": url})
        assert "hunter" not in str(caught.value)
