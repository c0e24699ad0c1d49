import json

import pytest
from click.testing import CliRunner

from reportgen.cli import main
from reportgen.config.load import load_config
from reportgen.delivery.audience import Audience
from reportgen.delivery.chat import channel
from reportgen.store.folder import OutputFolder
from tests.chat.server import webhook_server
from tests.delivery.mail_job import MailJob
from tests.delivery.server import mail_server


class ChatJob(MailJob):
    def __init__(self, path):
        self.file = path / "prices.yaml"

    def configure(self, *hooks, **sections):
        notify = [{"retry_wait": "0.01s", **hook} for hook in hooks]
        values = {"data": "a.csv", "target": "price", "notify": notify, **sections}
        self.file.write_text(json.dumps(values))
        self.config = load_config(self.file)
        self.folder = OutputFolder.of(self.config)
        self.audience = Audience.of(self.config)

    def command(self, name, *options):
        return CliRunner().invoke(main, [name, str(self.file), *options])

    def history(self):
        return [each["mail"] for each in json.loads(self.command("history", "--json").stdout)]


@pytest.fixture
def service():
    with webhook_server() as service:
        yield service


@pytest.fixture
def inbox(tmp_path):
    with mail_server(tmp_path) as inbox:
        yield inbox


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.setattr(channel, "SECONDS_BETWEEN_POSTS", {"slack": 0, "teams": 0, "webhook": 0})
    return ChatJob(tmp_path)
