"""A config, its output folder and its mail, with hand-made letters in place of fits."""

import json

from reportgen.config.load import load_config
from reportgen.core.errors import Exit
from reportgen.delivery.audience import Audience
from reportgen.store.folder import OutputFolder
from reportgen.workflows.deliver import deliver
from reportgen.workflows.failed_run import report_failure
from reportgen.workflows.outbox import queue_files
from tests.store.sample import NOON, make_letter, run_files

SENDER, TEAM, BOSS, ANALYST = (f"{n}@example.org" for n in ("reports", "team", "boss", "analyst"))


def email_section(inbox, **changes):
    smtp = inbox.settings | changes.pop("smtp", {})
    return {"smtp": smtp, "from": SENDER, "to": [TEAM, BOSS], "alert_to": [ANALYST]} | changes


class MailJob:
    def __init__(self, path, inbox, **email):
        self.file, self.inbox = path / "prices.yaml", inbox
        self.configure(**email)

    def configure(self, **email):
        values = {"data": "a.csv", "target": "price", "email": email_section(self.inbox, **email)}
        self.file.write_text(json.dumps(values, ensure_ascii=False), "utf-8")
        self.config = load_config(self.file)
        self.folder = OutputFolder.of(self.config)
        self.audience = Audience.of(self.config)

    def queue(self, **changes):
        letter = make_letter(**changes)
        with self.folder.locked():
            run_id = self.folder.new_run_id(NOON)
            files = run_files(run_id, letter)
            return self.folder.publish(run_id, files | queue_files(self.audience, letter, files))

    def fail(self, cause="No table."):
        return report_failure(self.config, cause, Exit.BAD_INPUT, mail=True)

    def send(self, release=None):
        with self.folder.locked():
            return deliver(self.config, self.folder, self.audience, release=release)

    def check_login(self):
        return self.audience.channels[0].check()

    def night(self, **changes):
        self.queue(**changes)
        return self.send()
