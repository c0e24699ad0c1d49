import json
import shutil
from datetime import timedelta

import pytest

from reportgen.core.errors import BusyError, SetupError
from reportgen.store.files import write_atomically
from reportgen.store.folder import OutputFolder
from reportgen.store.names import MAIL_HELD, MAIL_OWED
from tests.store.sample import NOON, publish, run_files, snapshot


def test_the_top_level_follows_the_newest_run(folder):
    first = publish(folder, formats=("html", "pdf", "xlsx"))
    second = publish(folder, formats=("html",))
    assert list(folder.runs()) == [second, first]
    assert (folder.run(), folder.run(first.run_id)) == (second, first)
    copies = {path.name: path.read_bytes() for path in folder.path.iterdir() if path.is_file()}
    names = ("report.html", "results.json", "test_predictions.csv")
    assert copies == {name: second.read(name) for name in names}
    assert first.has("report.pdf")
    assert (second.summary().best, second.letter().title) == ("ridge", "Prices")


def test_ids_keep_their_order_within_a_second_and_after_the_clock_is_set_back(folder):
    ids = []
    with folder.locked():
        for seconds in (0, 0.2, 0.4, -86_400, 3600):
            ids.append(folder.new_run_id(NOON + timedelta(seconds=seconds)))
            folder.publish(ids[-1], run_files(ids[-1]))
    assert ids == sorted(set(ids))
    assert (ids[0], ids[-1]) == ("20270102T120000Z", "20270102T130000Z")


def test_a_missing_run_is_a_clear_error(folder):
    with pytest.raises(SetupError, match="no run is stored"):
        folder.run(None)
    run = publish(folder)
    for wrong in ("20200101T000000Z", "..", ""):
        with pytest.raises(SetupError, match=f"The newest are {run.run_id}"):
            folder.run(wrong)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is damaged"),
        (b"[]", "is damaged"),
        (b"\xff\x00{", "is damaged"),
        (b'{"format_version": 1}', "is damaged"),
        (json.dumps({"format_version": 99}).encode(), "newer reportgen"),
    ],
)
def test_an_unreadable_run_is_named_and_blocks_nothing(folder, content, message):
    broken = publish(folder)
    (broken.path / "summary.json").write_bytes(content)
    (broken.path / "report.pdf").unlink()
    with pytest.raises(SetupError, match=message):
        broken.summary()
    assert publish(folder).summary().rows == 1200


def test_a_second_run_is_refused_until_the_first_ends(folder, config_file):
    other = OutputFolder(folder.path, config_file)
    with folder.locked(), pytest.raises(BusyError), other.locked():
        pass
    publish(other)


def test_prune_deletes_only_our_settled_runs(folder):
    owed, held = publish(folder, {MAIL_OWED: b""}), publish(folder, {MAIL_HELD: b""})
    plain = [publish(folder) for _ in range(4)]
    theirs = ["notes", "20200101T000000Z", "99999999T999999Z"]
    for name in theirs:
        (folder.path / "runs" / name).mkdir()
    with folder.locked():
        folder.prune("all")
        assert all(run.path.exists() for run in plain)
        folder.prune(2)
    left = {path.name for path in (folder.path / "runs").iterdir()}
    assert left == {*theirs, *(run.run_id for run in [owed, held, *plain[2:]])}


@pytest.mark.parametrize("name", ["report.html", "report.pdf", "results.json"])
def test_a_users_file_is_refused_without_a_trace(folder, name):
    write_atomically(folder.path / name, b"mine")
    before = snapshot(folder.path)
    for attempt in (folder.check, lambda: publish(folder)):
        with pytest.raises(SetupError, match=f"{name}: reportgen did not write"):
            attempt()
    assert snapshot(folder.path) == before


def test_a_users_file_in_a_format_that_is_not_made_is_left_alone(folder):
    publish(folder, formats=("xlsx",))
    publish(folder)
    write_atomically(folder.path / "report.xlsx", b"mine")
    publish(folder)
    with pytest.raises(SetupError, match="did not write"):
        publish(folder, formats=("xlsx",))
    assert (folder.path / "report.xlsx").read_bytes() == b"mine"
    assert len(list(folder.runs())) == 3


def test_check_changes_nothing_and_finds_an_unusable_path(folder, config_file):
    folder.check()
    assert list(config_file.parent.iterdir()) == [config_file]
    blocked = OutputFolder(config_file / "reports", config_file)
    for attempt in (blocked.check, lambda: publish(blocked)):
        with pytest.raises(SetupError, match="cannot write"):
            attempt()


def test_a_folder_serves_one_config(folder, config_file, tmp_path):
    publish(folder)
    rivals = [config_file.with_name("rents.yaml"), tmp_path / config_file.name]
    for rival in rivals:
        rival.write_text("target: rent")
    for rival in (*rivals, None):
        with pytest.raises(SetupError, match=r"belongs to .*prices\.yaml"):
            publish(OutputFolder(folder.path, rival))
    (folder.path / ".reportgen" / "owner.json").unlink()  # the remedy in the message
    publish(OutputFolder(folder.path, None))
    publish(OutputFolder(folder.path, None))
    with pytest.raises(SetupError, match="a config given in Python"):
        folder.check()


@pytest.mark.parametrize("relocate", [shutil.move, shutil.copytree])
@pytest.mark.parametrize("hidden_files", ["kept", "lost"])
def test_a_project_can_be_moved_or_cloned(folder, config_file, tmp_path, relocate, hidden_files):
    publish(folder)
    if hidden_files == "lost":
        shutil.rmtree(folder.path / ".reportgen")
    relocate(config_file.parent, tmp_path / "new")
    write_atomically(tmp_path / "new/prices.yaml", b"target: edited")
    moved = OutputFolder(tmp_path / "new/reports/prices", tmp_path / "new/prices.yaml")
    publish(moved)
    assert len(list(moved.runs())) == 2


def test_a_config_can_move_away_from_its_output(folder, config_file, tmp_path):
    publish(folder)
    publish(OutputFolder(folder.path, config_file.rename(tmp_path / config_file.name)))
    assert len(list(folder.runs())) == 2


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(SetupError, match="taken: cannot write"):
        write_atomically(tmp_path / "taken", b"report")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]
