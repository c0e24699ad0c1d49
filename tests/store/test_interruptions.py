from itertools import count

import pytest

from reportgen.store.copies import COPIED
from reportgen.store.folder import OutputFolder
from tests.store.faults import at_change, fill_disk, in_child, kill, needs_posix
from tests.store.sample import publish, run_files

pytestmark = needs_posix


def copies(folder):
    paths = [folder.path / name for name in COPIED]
    return {path.name: path.read_bytes() for path in paths if path.exists()}


@pytest.mark.parametrize("earlier_runs", [0, 2])
@pytest.mark.parametrize(("fault", "exit_code"), [(kill, -9), (fill_disk, 2)])
def test_a_fault_at_any_step_leaves_whole_runs(config_file, earlier_runs, fault, exit_code):
    for step in count(1):
        folder = OutputFolder(config_file.parent / f"out-{step}", config_file)
        for _ in range(earlier_runs):
            publish(folder, formats=("html", "xlsx"))
        before = copies(folder)

        def night(folder=folder, step=step):
            at_change(folder.path, step, fault)
            publish(folder)
            with folder.locked():
                folder.prune(1)

        code = in_child(night)
        assert code in (0, exit_code)
        for run in folder.runs():
            expected = run_files(run.run_id, formats=("html",))
            assert {name: run.read(name) for name in expected} == expected
        newest = next(folder.runs(), None)
        shown = {name: newest.read(name) for name in COPIED if newest and newest.has(name)}
        for name, content in copies(folder).items():
            assert content in (before.get(name), shown.get(name))
        assert set(before) - {"report.xlsx"} <= set(copies(folder))

        with folder.locked():
            assert copies(folder) == shown
            left = {path.name for path in (folder.path / ".reportgen").iterdir()}
            assert left <= {"lock", "owner.json", "copies.txt"}
        publish(folder)
        if code == 0:
            break
    assert step > 15


def test_a_write_that_the_system_cuts_short_leaves_the_last_report(folder):
    import resource

    first = publish(folder)

    def night():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        publish(folder, {"report.pdf": bytes(200_000)})

    assert in_child(night) == 2
    assert list(folder.runs()) == [first]
    assert copies(folder)["report.pdf"] == first.read("report.pdf")
    assert not (folder.path / ".reportgen" / "new-run").exists()
