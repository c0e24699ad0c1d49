"""Apartment sales, with a config that mails to a test server."""

import json
import subprocess
import sys
import time

from click.testing import CliRunner

from reportgen.cli import main
from reportgen.store.folder import OutputFolder
from tests.delivery.mail_job import email_section
from tests.nightly.apartments import add_sales


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Project:
    def __init__(self, path, inbox):
        path.mkdir()
        self.inbox = inbox
        self.file, self.table, self.env = (path / n for n in ("sales.yaml", "sales.csv", "env"))
        self.folder = OutputFolder(path / "reports" / "sales", self.file)
        self.env.write_text(f"SMTP_PASSWORD={inbox.password}\n")
        add_sales(self.table)
        self.configure()

    def configure(self, smtp=None, pdf=False, **changes):
        """Without `pdf`, the mail carries the HTML report, which is much quicker to make."""
        form = "pdf" if pdf else "html"
        smtp = {"password": "${SMTP_PASSWORD}", **(smtp or {})}
        values = {
            "data": "sales.csv",
            "target": "price",
            "models": ["linear"],
            "output": {"formats": [form]},
            "email": email_section(self.inbox, smtp=smtp, attach=[form], subject="{run_id}"),
        }
        self.file.write_text(json.dumps(values | changes), "utf-8")

    def arguments(self, *words):
        return [*words, str(self.file), "--env-file", str(self.env)]

    def invoke(self, *words, after=()):
        return CliRunner().invoke(main, [*self.arguments(*words), *after], catch_exceptions=False)

    def start(self, *words, **options):
        command = [sys.executable, "-m", "reportgen", *self.arguments(*words)]
        return subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", **options)

    def mailed_to(self, address):
        """The ids of the runs that this address has been sent, in order."""
        return [mail.message["Subject"] for mail in self.inbox.to(address)]
