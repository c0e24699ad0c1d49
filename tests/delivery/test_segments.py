"""Each segment's mail reaches its own readers, and a run's troubles make one alert."""

import json
import shlex

import pandas as pd
import pytest

from reportgen.delivery import courier
from reportgen.workflows.segments import run as segments_run
from tests.delivery.mail_job import ANALYST, BOSS, SENDER, TEAM
from tests.segments.regions import NORTH, SOUTH, Regions, readable, sales


@pytest.fixture
def regions(tmp_path, inbox):
    return Regions(tmp_path, inbox)


def test_readers_see_nothing_of_other_segments(regions, inbox):
    table = sales({"North": -2, "Zanzibar": -5})
    table["shop"] = table.region + (table.index % 2).astype(str)
    table["staff"] = table.staff.astype(object)
    table.loc[table.index[table.region == "Zanzibar"][:2], "staff"] = "closed"
    regions.load(table)
    regions.configure(
        email={
            "to_by": {"north ": NORTH, "Zanzibar": "zanzibar@example.org"},
            "cc": "copy@example.org",
            "attach": ["html", "xlsx"],
        },
        output={"formats": ["html", "xlsx"]},
        columns={
            "region": {"levels": {"Zanzibar": "Zanzibar Island"}},
            "shop": {"levels": {"Zanzibar1": "Zanzibar Harbour"}, "reference": "Zanzibar0"},
        },
        scenarios={"Zanzibar rush": {"shop": "Zanzibar1"}, "Cheap": {"price": 8}},
    )
    assert regions.invoke("run").exit_code == 0
    assert sorted(mail.recipients for mail in inbox.mails) == [
        [NORTH],
        [TEAM, BOSS, "copy@example.org"],
        ["zanzibar@example.org"],
    ]
    (mail,) = inbox.to(NORTH)
    assert mail.message["Subject"].startswith("North: Predicting y")
    assert (mail.message["To"], mail.message["Cc"]) == (NORTH, None)
    parts = [part.get_content() for part in mail.message.walk() if not part.is_multipart()]
    folder = regions.out / regions.segments["North"]["dir"]
    parts += [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    for text in map(readable, parts):
        assert "zanzibar" not in text.lower()
        assert TEAM not in text
    result = regions.result_of("North")
    assert result["data"]["rows_read"] == 80
    assert not any(column["reading"]["stray_cells"] for column in result["data"]["columns"])
    assert [each["name"] for each in result["scenarios"]] == ["Cheap"]
    assert len(regions.result_of("Zanzibar")["scenarios"]) == 2
    assert "highest in Zanzibar Island" in inbox.to(TEAM)[0].text


def test_one_alert_covers_a_night_and_a_held_segment_can_be_released(regions, inbox):
    table = sales({"North": -2, "South": -2, "Flat": 0, "Tiny": -2, "Unread": -2, "Gone": -2})
    regions.load(table[table.region.isin(["South", "Gone"])])
    regions.invoke("run", "--no-email")
    table.loc[table.region == "Flat", "y"] = 7
    dropped = [*table.index[table.region == "Tiny"][5:], *table.index[table.region == "South"][30:]]
    regions.load(table[table.region != "Gone"].drop(dropped))
    readers = {"North": [NORTH, "left@example.org"], "South": SOUTH, "Suoth": "x@example.org"}
    regions.configure(email={"to_by": readers | {"Flat": []}})
    inbox.script["left@example.org"] = ["550 no such user"]

    assert regions.invoke("run").exit_code == 2
    assert regions.statuses == {
        "Unread": "done",
        "North": "done",
        "Flat": "failed",
        "Gone": "vanished",
        "South": "held",
        "Tiny": "too_small",
    }
    assert [each["is_new"] for each in map(regions.segments.get, ["North", "South"])] == [1, 0]
    assert [mail.recipients for mail in inbox.mails] == [[TEAM, BOSS], [NORTH], [ANALYST]]
    alert = inbox.mails[-1].text
    for told in (
        "'Flat': failed",
        "'South': held. Many rows have gone",
        "'Gone': in the table at the last run",
        "'Tiny': too small",
        "'Suoth' matches no segment",
        "no reader is named for 'Unread'.",
        "for 'North' to left@example.org",
    ):
        assert told in alert
    assert "South: held. Many rows have gone." in inbox.mails[0].text

    assert regions.invoke("send").exit_code == 4
    command = next(line for line in alert.splitlines() if "To send it as it is" in line)
    assert regions.invoke("send", *shlex.split(command.partition(": ")[2])[3:]).exit_code == 0
    assert [mail.recipients for mail in inbox.mails[3:]] == [[SOUTH]]
    assert regions.invoke("send").exit_code == 0
    (failed,) = json.loads(regions.invoke("history", "--segment", "flat", "--json").output)
    assert "constant" in failed["error"]
    assert "2 done, 1 failed, 1 vanished, 1 held, 1 too small" in regions.invoke("history").output


def test_an_outage_is_waited_out_once_and_the_mail_follows_later(regions, inbox, monkeypatch):
    waits = []
    monkeypatch.setattr(courier, "time", type("Clock", (), {"sleep": waits.append}))
    inbox.script["EHLO"] = ["421 try later"] * 99
    assert regions.invoke("run").exit_code == 3
    assert (len(waits), inbox.mails) == (3, [])
    inbox.script.clear()
    assert regions.invoke("send", "--segment", "South").exit_code == 0
    assert [mail.recipients for mail in inbox.mails] == [[SOUTH]]
    # A night that fails still sends what is waiting.
    (regions.path / "sales.csv").unlink()
    assert regions.invoke("run").exit_code == 2
    assert [len(inbox.to(each)) for each in (NORTH, SOUTH, TEAM, ANALYST)] == [1, 1, 1, 1]


def test_a_run_that_dies_before_its_overview_mails_nothing_twice(regions, inbox, monkeypatch):
    regions.configure(email={"when": "changed"})
    with monkeypatch.context() as broken:
        broken.setattr(segments_run, "render_overview", None)
        assert regions.invoke("run").exit_code == 1
    assert [mail.recipients for mail in inbox.mails] == [[ANALYST]]
    for is_repeat in (False, True):
        assert regions.invoke("run").exit_code == 0
        assert bool(regions.result_of("North")["changes"]) == is_repeat
        assert [len(inbox.to(each)) for each in (NORTH, SOUTH, TEAM)] == [1, 1, 1]


def test_readers_come_from_a_table_and_the_sender_stands_in_for_the_analyst(regions, inbox):
    readers = pd.DataFrame(
        {"Manager": ["Kim", "Lee"], "Region": ["NORTH", "North"], "Mail": [NORTH, SOUTH]}
    )
    readers.to_excel(regions.path / "readers.xlsx", index=False)
    regions.configure(email={"to_by": "readers.xlsx", "alert_to": []})
    checked = regions.invoke("check")
    assert checked.exit_code == 2
    assert "2 segments by region" in checked.output
    assert "no reader is named for 'South'" in checked.output
    assert regions.invoke("run").exit_code == 0
    assert [mail.recipients for mail in inbox.mails] == [[TEAM, BOSS], [NORTH, SOUTH], [SENDER]]


def test_an_overview_of_nothing_sound_is_held(regions, inbox):
    regions.invoke("run", "--no-email")
    regions.load(regions.table[::2])
    assert regions.invoke("run").exit_code == 4
    assert [mail.recipients for mail in inbox.mails] == [[ANALYST]]
    assert "No segment has a report whose figures can be trusted" in inbox.mails[0].text
