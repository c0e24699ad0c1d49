"""A marker is planted in every secret place, and every output is searched for it."""

import io
import json
import socketserver
import threading
import zipfile
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from secrets import token_hex

import pdfplumber
import pytest
from click.testing import CliRunner

from reportgen.cli import main
from reportgen.config.schema import Config
from tests.chat.server import webhook_server
from tests.delivery import token_server as tokens
from tests.delivery.mail_job import ANALYST, TEAM, email_section
from tests.support import linear_table

TABLE = linear_table(rows=60).to_csv(index=False).encode()
PLANTED = {
    "Source.url",
    "Source.headers",
    "Sql.url",
    "Smtp.username",
    "Smtp.password",
    "OAuth2.client_secret",
    "OAuth2.refresh_token",
    "Hook.slack",
    "Hook.teams",
    "Hook.webhook",
}
# <secret> stands for a fresh marker, and <host> for this test's own server.
WEB = "http://ann:<secret>@<host>/<secret>/{}?access=<secret>"
DATABASE = "postgresql://ann:<secret>/<secret> <secret>@<host>/shop"
ODBC = "mssql+pyodbc:///?odbc_connect=SERVER=127.0.0.1,<port>;PWD=<secret>"
HEADERS = {"X-Key": "Bearer <secret>"}


class Tables(BaseHTTPRequestHandler):
    """A careless service, which quotes the request that it cannot serve."""

    def do_GET(self):
        pieces = [*self.path.replace("=", "/").split("/"), self.headers["X-Key"] or "none"]
        echo = f"{','.join(pieces)}\n{','.join('1' * len(pieces))}\n".encode()
        self.send_response(403 if "refused" in self.path else 200, self.path)
        self.end_headers()
        self.wfile.write(echo if "echo" in self.path else TABLE)

    def handle(self):
        if self.rfile.peek(1).startswith(b"G"):  # a database's client is hung up on
            super().handle()

    def log_message(self, *_):
        pass


@contextmanager
def table_server():
    with socketserver.TCPServer(("127.0.0.1", 0), Tables) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def readable(content):
    if content.startswith(b"%PDF"):
        with pdfplumber.open(io.BytesIO(content)) as pdf:
            text = "".join(page.extract_text() for page in pdf.pages)
            return text.replace("\n", "") + str(pdf.metadata)
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as workbook:
            return "".join(readable(workbook.read(name)) for name in workbook.namelist())
    return content.decode(errors="replace")


class Job:
    def __init__(self, path, inbox, port):
        self.path, self.inbox, self.port = path, inbox, port
        self.file, self.env = path / "job.yaml", path / "env"
        self.markers, self.terminal = [], []
        self.env.write_text("")
        self.username, inbox.password = self.marker(), self.marker()

    def marker(self):
        self.markers.append(f"Mk{token_hex(5)}")
        return self.markers[-1]

    def plant(self, text):
        while "<secret>" in text:
            text = text.replace("<secret>", self.marker(), 1)
        return text.replace("<host>", "127.0.0.1:<port>").replace("<port>", str(self.port))

    def configure(self, data, url="", formats=("html",), notify=(), **smtp):
        login = {"username": self.username, "password": self.inbox.password}
        values = {
            "data": data,
            "target": "y",
            "models": ["linear"],
            "output": {"formats": formats, "dir": "out"},
            "schedule": {"cron": "0 2 * * *"},
            "email": email_section(self.inbox, smtp=login | smtp, attach=formats),
            "notify": notify,
        }
        self.file.write_text(self.plant(json.dumps(values)))
        self.env.write_text(f"URL='{self.plant(url)}'")

    def invoke(self, command, *words):
        return self.command(command, self.file, *words, "--env-file", self.env)

    def command(self, *words):
        result = CliRunner().invoke(main, ["--verbose", *map(str, words)], catch_exceptions=False)
        self.terminal.append(result.output)
        return result.exit_code

    def outputs(self):
        found = {"terminal": "\n".join(self.terminal)}
        for path in self.path.rglob("*"):
            if path.is_file() and path not in (self.file, self.env):
                found[str(path.relative_to(self.path))] = readable(path.read_bytes())
        for number, mail in enumerate(self.inbox.mails):
            parts = [part.get_payload(decode=True) or b"" for part in mail.message.walk()]
            found[f"mail {number}"] = str(mail.message.items()) + "".join(map(readable, parts))
        return found

    def leaks(self):
        self.invoke("history")
        self.invoke("history", "--json")
        encoded = [b64encode(marker.encode()).decode() for marker in self.markers]
        spellings = [each.lower() for each in self.markers + encoded]
        outputs = self.outputs()
        return [name for name in outputs if any(s in outputs[name].lower() for s in spellings)]


@pytest.fixture
def job(tmp_path, inbox, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "job").mkdir()
    with table_server() as port:
        yield Job(tmp_path / "job", inbox, port)


@pytest.fixture
def oauth2(job, monkeypatch):
    monkeypatch.setattr(tokens, "CLIENT_SECRET", job.marker())
    monkeypatch.setattr(tokens, "REFRESH_TOKEN", job.marker())
    proofs = {"client_secret": tokens.CLIENT_SECRET, "refresh_token": tokens.REFRESH_TOKEN}
    with tokens.token_server(job.inbox) as issuer:
        issuer.issued = job.markers  # so that its tokens are searched for too
        yield {"token_url": f"{issuer.url}?code=<secret>", "client_id": "app", **proofs}


def test_every_secret_field_gets_a_marker():
    sections = Config.model_json_schema()["$defs"]
    secret = {
        f"{section}.{key}"
        for section, about in sections.items()
        for key, field in about.get("properties", {}).items()
        if "writeOnly" in json.dumps(field)
    }
    assert secret == PLANTED


def test_webhooks_that_quote_their_address(job):
    with webhook_server() as service:
        urls = {
            name: job.plant(f"{service.origin}/<secret>/{name}/<secret>?sig=<secret>")
            for name in ("slack", "teams", "webhook")
        }
        service.scripts = {name: [(404, {}, f"No {url}")] for name, url in urls.items()}
        job.configure("${URL}", WEB.format("t.csv"), notify=[{n: url} for n, url in urls.items()])
        assert (job.invoke("check"), job.invoke("run"), job.invoke("send")) == (0, 3, 0)
    assert job.leaks() == []


def test_a_good_night(job):
    data = {"url": "${URL}", "headers": HEADERS}
    job.configure(data, WEB.format("<secret>.csv"), formats=["html", "pdf", "xlsx"])
    assert job.invoke("check", "--send-test") == 0
    assert job.invoke("run") == 0
    assert job.invoke("predict", "${URL}", "-o", job.path / "predicted.csv") == 0
    assert job.invoke("schedule", "--print", "systemd") == 0
    assert len(job.inbox.to(TEAM)[0].attachments) == 3
    assert f"http://127.0.0.1:{job.port}/..." in job.outputs()["out/report.pdf"]
    assert job.leaks() == []

    echo = job.plant(WEB.format("echo"))
    assert job.invoke("predict", echo, "-o", job.path / "none.csv") == 2
    assert job.command("init", echo, "--target", "y", "-o", job.path / "new.yaml") == 2
    assert job.leaks() == []


@pytest.mark.parametrize("address", [WEB.format("sales.csv"), "http://<host>/<secret>/sales.csv"])
def test_init_leaves_a_secret_address_to_the_environment(job, address):
    assert job.command("init", job.plant(address), "--target", "y", "-o", job.path / "a.yaml") == 0
    assert "${DATA_URL}" in job.outputs()["a.yaml"]
    assert job.leaks() == []


def test_a_good_night_with_oauth2_and_a_typed_address(job, oauth2):
    job.configure(WEB.format("sales.csv"), password=None, oauth2=oauth2)
    assert job.invoke("run", "--json") == 0
    assert job.inbox.to(TEAM)
    assert "/.../sales.csv" in job.outputs()["out/report.html"]
    assert job.leaks() == []


@pytest.mark.parametrize(
    ("data", "url"),
    [
        (DATABASE, ""),
        ("${URL}", DATABASE),
        ({"path": WEB.format("sales.csv")}, ""),
        ({"path": "${URL}"}, DATABASE),
        ({"sql": {"url": DATABASE, "query": "select 1"}}, ""),
        ({"sql": {"url": "${URL}", "query": "select 1"}}, f"{DATABASE}?sslmode=<secret>"),
        ({"sql": {"url": ODBC, "query": "select 1"}}, ""),
        ({"url": WEB.format("refused"), "headers": HEADERS}, ""),
        ({"url": WEB.format("echo"), "headers": HEADERS}, ""),
        ("${URL}", WEB.format("echo")),
        ({"url": "${URL}", "headers": {"X-Key:<secret>": None}}, WEB.format("sales.csv")),
        ({"sql": {"url:" + DATABASE: None}}, ""),
    ],
)
def test_a_night_that_fails(job, data, url):
    job.configure(data, url)
    assert job.invoke("run") == 2
    assert job.invoke("check") == 2
    assert job.inbox.to(ANALYST)
    assert any(name.endswith("failure.json") for name in job.outputs())
    assert job.leaks() == []


@pytest.mark.parametrize("wrong", ["password", "client_secret", "refresh_token", "token"])
def test_a_login_that_is_refused_and_quoted(job, oauth2, wrong):
    login = {"password": None, "oauth2": oauth2}
    if wrong == "password":
        login = {"password": "<secret>"}
    elif wrong == "token":
        job.inbox.script["AUTH"] = ["535 5.7.3 no"] * 20
    else:
        oauth2[wrong] = "<secret>"
    job.configure(WEB.format("refused"), **login)
    assert job.invoke("run") == 2
    assert job.invoke("send") == 3
    assert job.inbox.mails == []
    assert job.leaks() == []
