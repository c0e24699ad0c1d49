"""Web services: headers, pages, parts and busy servers."""

import json
from http.server import BaseHTTPRequestHandler

import pytest

from reportgen.core.errors import DataError
from reportgen.data.sources import download, temporary_copies
from tests.loopback import serving

FIRST, SECOND = [{"x": 1, "y": 2}, {"x": 2, "y": 3}], [{"x": 3, "y": 5}, {"x": 4, "y": 9}]
TABLE = "x,y\n1,2\n2,3\n3,5\n4,9\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.keys.append(self.headers["X-Key"])
        body, status, headers = self.replies.pop(0)
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def reply(body, status=200, **headers):
    return body, status, {name.replace("_", "-"): value for name, value in headers.items()}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    monkeypatch.setattr(download, "PAUSES", (0.01, 0.01))
    Handler.keys = []
    with serving(Handler) as origin:
        yield origin


@pytest.fixture
def fetch(server, load):
    def fetch(*replies):
        Handler.replies = list(replies)
        return load({"url": f"{server}/rows", "headers": {"X-Key": "sesame"}})

    return fetch


@pytest.mark.parametrize(
    "replies",
    [
        [reply({"count": 4, "next": "?p=2", "results": FIRST}), reply({"next": None, "r": SECOND})],
        [reply({"value": FIRST, "@odata.nextLink": "rows?$skip=2"}), reply({"value": SECOND})],
        [reply({"features": FIRST, "links": [{"rel": "next", "href": "/2"}]}), reply(SECOND)],
        [reply(FIRST, Link='</9>; rel="last", </2>; rel="next"'), reply(SECOND)],
        [reply("x,y\n1,2\n2,3\n", Link="</2>; rel=next"), reply("x,y\n3,5\n4,9\n")],
        [
            reply({"result": {"records": rows, "_links": {"next": f"/{page}"}}})
            for page, rows in enumerate([FIRST, SECOND, []])
        ],
    ],
)
def test_every_page_is_read(fetch, replies):
    dataset = fetch(*replies)
    assert (dataset.y.tolist(), dataset.table.source.pages) == ([2, 3, 5, 9], 2)
    assert Handler.keys == ["sesame"] * len(replies)


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([reply(TABLE, 206)], "only a part"),
        ([reply(FIRST, Content_Range="0-1/4")], "only a part"),
        ([reply({"data": FIRST, "next": "https://127.0.0.1/2"})], "another host, port or scheme"),
        ([reply({"data": FIRST, "next": "/rows"})], "circle"),
        ([reply({"data": FIRST, "has_more": True})], "more rows follow"),
        ([reply([{"page": 1, "total": 4}, FIRST])], "2 of 4 rows"),
        ([reply(FIRST * 500, X_SODA2_Fields="[]")], r"\$limit"),
        ([reply({"data": FIRST, "next": "/2"}), reply("", 500)], "500"),
        ([reply("", 503)] * 3, "stayed busy"),
        ([reply("", 429, Retry_After="86400")], "stayed busy"),
    ],
)
def test_a_part_is_never_taken_for_the_table(fetch, replies, message):
    with pytest.raises(DataError, match=message) as caught:
        fetch(*replies)
    assert "sesame" not in str(caught.value)


def test_a_sum_called_total_is_no_count_of_rows(fetch):
    assert fetch(reply({"total": 19, "data": FIRST + SECOND})).rows_read == 4


def test_pages_share_the_size_limit(fetch, monkeypatch):
    monkeypatch.setattr(temporary_copies, "MAX_BYTES", 200)
    with pytest.raises(DataError, match="is over"):
        fetch(*(reply({"data": FIRST, "next": f"/{page}"}) for page in range(9)))


def test_a_busy_server_is_asked_again(fetch):
    assert fetch(reply("", 429, Retry_After="0"), reply("", 503), reply(TABLE)).rows_read == 4


def test_headers_follow_a_redirect_only_on_their_own_origin(fetch, server):
    elsewhere = server.replace("127.0.0.1", "localhost") + "/t"
    fetch(reply("", 302, Location="/t"), reply("", 302, Location=elsewhere), reply(TABLE))
    assert Handler.keys == ["sesame", "sesame", None]


@pytest.mark.parametrize(
    ("encoding", "declared"), [("cp1250", "windows-1250"), ("utf-8", "latin1")]
)
def test_a_declared_charset_counts_unless_it_is_a_default(fetch, encoding, declared):
    content = TABLE.replace("x", "Łan").encode(encoding)
    assert fetch(reply(content, Content_Type=f"text/csv; charset={declared}")).features == ["Łan"]
