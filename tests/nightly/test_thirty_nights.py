import json

import pytest

from examples.nightly.add_sales import add_sales
from tests.delivery.mail_job import ANALYST, BOSS, TEAM
from tests.delivery.server import HANG_UP, free_port
from tests.store.sample import snapshot

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")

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
    22: ("gate missed", 4, "Held"),
    24: ("folder busy", 5, "Failed"),
    27: ("larger apartments", 0, None),
}


def play(project, fault):
    project.configure()
    if fault != "no new rows":
        add_sales(project.table, "larger" if fault == "larger apartments" else "usual")
    match fault:
        case "greylisting":
            project.inbox.script[TEAM] = ["450 greylisted"]
        case "mailbox full":
            project.inbox.script[BOSS] = ["452 full"] * 4
        case "connection dropped":
            project.inbox.script["DATA"] = [HANG_UP]
        case "mail server down":
            project.configure(smtp={"port": free_port()})
        case "password expired":
            project.configure(smtp={"password": "expired"})
        case "table missing":
            project.configure(data="gone.csv")
        case "config mistyped":
            project.configure(modles=["linear"])
        case "gate missed":
            project.configure(gate={"min": {"r2": 0.999}})
        case "last run damaged":
            (project.folder.run().path / "results.json").write_text('{"format_')
        case "folder busy":
            with project.folder.locked():
                return project.invoke("run")
    return project.invoke("run")


def test_thirty_nights_store_every_report_and_serve_every_recipient(project, inbox):
    stored = {}
    for night in range(1, 31):
        fault, exit_code, headline = FAULTS.get(night, (None, 0, None))
        heard = len(inbox.to(ANALYST))
        result = play(project, fault)
        assert result.exit_code == exit_code, (night, result.output)
        assert inbox.password not in result.output
        alerts = [subject.split(":")[0] for subject in project.mailed_to(ANALYST)[heard:]]
        assert alerts == ([f"[reportgen] {headline}"] if headline else []), night
        if exit_code in (0, 3, 4):
            stored[night] = project.folder.run()
        assert (project.folder.path / "report.html").read_bytes() == (
            project.folder.run().read("report.html")
        )

    ids = [run.run_id for run in stored.values()]
    history = json.loads(project.invoke("history", "--json").stdout)
    history.reverse()
    assert [entry["run_id"] for entry in history if not entry["error"]] == ids
    failed = {night: entry["exit_code"] for night, entry in enumerate(history, 1) if entry["error"]}
    assert failed == {10: 2, 18: 2, 24: 5}
    assert len(set(ids)) == 27
    assert "drift" in stored[27].summary().findings

    held = stored[22].run_id
    assert project.invoke("send").exit_code == 0
    assert held not in project.mailed_to(TEAM)
    assert project.invoke("send", "--release", held).exit_code == 0
    for address in (TEAM, BOSS):
        assert project.mailed_to(address) == [*(each for each in ids if each != held), held]
    for mail in inbox.to(TEAM):
        run = project.folder.run(mail.message["Subject"])
        assert run.run_id in next(iter(mail.attachments.values()))
    contents = filter(None, snapshot(project.folder.path).values())
    assert not any(inbox.password.encode() in content for content in contents)
