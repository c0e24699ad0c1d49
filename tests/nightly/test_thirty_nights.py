"""The job in examples/nightly, for a month in which much goes wrong."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
import yaml
from click.testing import CliRunner

from examples.nightly import add_sales as export
from reportgen.cli import main
from reportgen.store.folder import OutputFolder
from tests.delivery.server import HANG_UP, free_port
from tests.store.sample import snapshot

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")

DIRECTOR, ANALYST = "director@example.org", "analyst@example.org"
MANAGERS = {region: f"{region.lower()}@example.org" for region in export.REGIONS}
# By night: what goes wrong, the exit code, and what the analyst is told.
FAULTS = {
    3: ("greylisting", 0, None),
    5: ("mail server down", 3, None),
    6: ("mail server down", 3, None),
    8: ("no new rows", 0, "Notice"),
    10: ("table missing", 2, "Failed"),
    12: ("mailbox full", 3, "Not delivered"),
    14: ("connection dropped", 0, None),
    16: ("last run damaged", 0, "Notice"),
    18: ("config mistyped", 2, "Failed"),
    20: ("password expired", 3, None),
    22: ("broken load", 4, "Held"),
    24: ("folder busy", 5, "Failed"),
}


class Job:
    def __init__(self, path, inbox):
        path.mkdir()
        self.inbox, self.file, self.table = inbox, path / "sales.yaml", path / "sales.csv"
        self.folder = OutputFolder(path / "reports" / "sales", self.file)
        self.env = path / "env"
        self.env.write_text(f"SMTP_PASSWORD={inbox.password}\n")

    def configure(self, smtp=None, form="html", **changes):
        values = yaml.safe_load(Path(export.__file__).with_name("sales.yaml").read_text("utf-8"))
        smtp = self.inbox.settings | {"password": "${SMTP_PASSWORD}"} | (smtp or {})
        values["email"] |= {"smtp": smtp, "attach": [form], "subject": "{run_id}"}
        values |= {"output": {"formats": [form]}, "compute": {"jobs": 1}}
        values["data"] = {"path": "sales.csv", "max_age": "36500d"}  # its days are fixed
        self.file.write_text(json.dumps(values | changes), "utf-8")

    def invoke(self, command, *words):
        words = [command, str(self.file), "--env-file", str(self.env), *words]
        return CliRunner().invoke(main, words, catch_exceptions=False)

    def history(self, *words):
        return json.loads(self.invoke("history", "--json", *words).stdout)[::-1]

    def subjects(self, address):
        return [mail.message["Subject"] for mail in self.inbox.to(address)]

    def play(self, night, fault):
        self.configure(form="pdf" if night == 30 else "html")
        if fault != "no new rows":
            export.add_sales(self.table, broken=fault == "broken load", first="2024-01-01")
        match fault:
            case "greylisting":
                self.inbox.script[MANAGERS["North"]] = ["450 greylisted"]
            case "mailbox full":
                self.inbox.script[MANAGERS["West"]] = ["452 full"] * 4
            case "connection dropped":
                self.inbox.script["DATA"] = [HANG_UP]
            case "mail server down":
                self.configure(smtp={"port": free_port()})
            case "password expired":
                self.configure(smtp={"password": "expired"})
            case "table missing":
                self.configure(data="gone.csv")
            case "config mistyped":
                self.configure(forcast={"horizon": 7})
            case "last run damaged":
                newest = Path(self.history("--segment", "West")[-1]["path"])
                (newest / "results.json").write_text('{"format_')
            case "folder busy":
                with self.folder.locked():
                    return self.invoke("run")
        return self.invoke("run")


def test_thirty_nights_store_every_report_and_serve_every_reader(tmp_path, inbox, monkeypatch):
    monkeypatch.setattr(export, "FIRST_DAYS", 120)  # a longer past only slows the backtests
    # A name that a shell, cron and systemd would each misread.
    job, stored, alerts = Job(tmp_path / "it's 100% $HOME 보고서", inbox), {}, {}
    for night in range(1, 31):
        fault, exit_code, headline = FAULTS.get(night, (None, 0, None))
        heard, sent = len(inbox.to(ANALYST)), len(inbox.mails)
        result = job.play(night, fault)
        assert result.exit_code == exit_code, (night, result.output)
        assert inbox.password not in result.output
        told = [subject.split(":")[0] for subject in job.subjects(ANALYST)[heard:]]
        assert told == ([f"[reportgen] {headline}"] if headline else []), (night, result.output)
        alerts[night] = "".join(mail.text for mail in inbox.to(ANALYST)[heard:])
        if fault in ("mail server down", "password expired"):
            assert len(inbox.mails) == sent
        if exit_code in (0, 3, 4):
            stored[night] = job.folder.run()
        assert (job.folder.path / "forecast.csv").read_bytes() == job.folder.run().read(
            "forecast.csv"
        )

    history = job.history()
    failed = {night: entry["exit_code"] for night, entry in enumerate(history, 1) if entry["error"]}
    assert failed == {10: 2, 18: 2, 24: 5}
    assert job.subjects(DIRECTOR) == [run.run_id for run in stored.values()]
    assert len(set(job.subjects(DIRECTOR))) == 27

    # The broken load reaches only the analyst, and the overview says what it lacks.
    overviews = dict(zip(stored, inbox.to(DIRECTOR), strict=True))
    assert [night for night, mail in overviews.items() if "leaves out" in mail.text] == [22]
    assert "This leaves out South." in " ".join(overviews[22].text.split())
    assert set(pd.read_csv(stored[22].path / "forecast.csv").region) == {"North", "West"}
    assert "Segment 'South': held." in alerts[22]
    (held,) = (each["run_id"] for each in job.history("--segment", "South") if each["held"])
    assert f"--release {held}" in alerts[22]

    for region, address in MANAGERS.items():
        runs = job.history("--segment", region)
        assert len(runs) == 27
        assert job.subjects(address) == [each["run_id"] for each in runs if not each["held"]]
        for night, mail in enumerate(inbox.to(address)):
            assert mail.recipients == [address]
            assert ("how the last forecast did" in mail.text.lower()) == (night > 0)
            (document,) = mail.attachments.values()
            if isinstance(document, str):
                assert f"{region}: Sales outlook" in document
                words = mail.text + re.sub(r'base64,[^")]*', "", document)
                assert not any(other in words for other in MANAGERS.keys() - {region})
        assert document.startswith(b"%PDF")
    assert [len(inbox.to(address)) for address in MANAGERS.values()] == [27, 26, 27]

    sent = len(inbox.mails)
    job.invoke("send")
    assert len(inbox.mails) == sent
    assert job.invoke("send", "--segment", "South", "--release", held).exit_code == 0
    assert [mail.recipients for mail in inbox.mails[sent:]] == [[MANAGERS["South"]]]
    contents = filter(None, snapshot(job.folder.path).values())
    assert not any(inbox.password.encode() in content for content in contents)
