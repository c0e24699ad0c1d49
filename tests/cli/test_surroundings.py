"""What the shell, the env file and Windows change about a command."""

import os
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from unittest import mock

import click
import pytest
from click.testing import CliRunner

from reportgen import __main__
from reportgen.cli import main
from reportgen.cli.common import configs_argument
from reportgen.config.load import load_config
from reportgen.delivery.alerts import release_command
from reportgen.delivery.environment import shell_only_note
from tests.delivery.mail_job import ANALYST, email_section
from tests.delivery.server import free_port, mail_server
from tests.loopback import serving
from tests.support import linear_table, write_job

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")

SLIM = {"output": {"formats": ["html"]}, "models": ["linear"]}


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def own_environment():
    """Loading an env file sets its proxies for the rest of the process."""
    with mock.patch.dict(os.environ):
        for name in ("http_proxy", "no_proxy"):
            os.environ.pop(name, None)
        yield


@pytest.fixture
def proxy():
    class Table(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(linear_table().to_csv(index=False).encode())

    with serving(Table) as origin:
        yield origin


def test_libraries_see_the_env_files_proxy_and_certificate(tmp_path, proxy, monkeypatch):
    monkeypatch.setattr("urllib.request._opener", None)  # it remembers an earlier test's proxies
    with mail_server(tmp_path, "starttls") as inbox:
        email = email_section(inbox, smtp={"ca_file": None}, attach=[])
        only_by_proxy = f"http://127.0.0.1:{free_port()}/rows.csv"
        job = write_job(tmp_path, linear_table(), data=only_by_proxy, email=email, **SLIM)
        lines = [f"HTTP_PROXY={proxy}", "NO_PROXY=", f"SSL_CERT_FILE={tmp_path / 'ca.pem'}"]
        (tmp_path / "env").write_text("\n".join(lines))
        done = invoke("check", job, "--env-file", tmp_path / "env", "--send-test")
    assert done.exit_code == 0, done.output
    (mail,) = inbox.mails
    assert (mail.recipients, mail.message["Subject"]) == ([ANALYST], "[reportgen] Test: job")
    assert not (tmp_path / "reports").exists()


def test_what_libraries_read_is_named_if_only_the_shell_has_it():
    shell = dict.fromkeys(["REQUESTS_CA_BUNDLE", "PGPASSWORD", "https_proxy", "EDITOR"], "sesame")
    with mock.patch.dict(os.environ, shell, clear=True):
        note = shell_only_note({"HTTPS_PROXY": "given"})
    assert "shell's PGPASSWORD, REQUESTS_CA_BUNDLE." in note
    assert "sesame" not in note


def test_a_test_message_that_is_refused_fails_the_check(tmp_path):
    with mail_server(tmp_path) as inbox:
        inbox.script[ANALYST] = ["550 no such user"]
        job = write_job(tmp_path, linear_table(), email=email_section(inbox, attach=[]), **SLIM)
        done = invoke("check", job, "--send-test")
    assert (done.exit_code, "550 no such user" in done.stderr) == (2, True)


def test_a_proxy_that_only_this_shell_has_is_pointed_out(tmp_path, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:3128")
    job = write_job(tmp_path, linear_table(), schedule={"cron": "0 2 * * *"})
    words = ["schedule", job, "--print", "cron"]
    assert "HTTPS_PROXY" in invoke(*words).stdout.splitlines()[0]
    (tmp_path / "env").write_text("https_proxy=http://127.0.0.1:3128")
    assert "HTTPS_PROXY" not in invoke(*words, "--env-file", tmp_path / "env").output


def test_on_windows_only_globs_of_configs_are_expanded(tmp_path, monkeypatch):
    options, seen = {}, []
    monkeypatch.setattr("reportgen.cli.main", lambda **given: options.update(given))
    monkeypatch.setattr("gc.set_threshold", lambda _: None)
    __main__.start()
    assert options["windows_expand_args"] is False
    for name in ("a.yaml", "b.yaml"):
        (tmp_path / name).touch()
    command = click.command()(configs_argument(lambda configs: seen.extend(configs)))
    monkeypatch.setattr("sys.platform", "win32")
    command([str(tmp_path / "*.yaml"), "missing.yaml"], standalone_mode=False)
    assert [path.name for path in seen] == ["a.yaml", "b.yaml", "missing.yaml"]


def test_on_windows_the_release_command_has_double_quotes(tmp_path, monkeypatch):
    config = load_config(write_job(tmp_path, linear_table(), "R&D sales"))
    monkeypatch.setattr("sys.platform", "win32")
    command = release_command(config, Path("20270102T020000Z"))
    assert command == f'reportgen send "{config.document.path}" --release 20270102T020000Z'
