from pathlib import Path

from reportgen.config.load import load_config
from reportgen.delivery.job import ScheduledJob, Timer
from reportgen.workflows.salvage import salvage


def test_a_run_its_timer_and_its_failure_share_one_default_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = Path("sales.v2.yaml")
    path.write_text("data: t.csv\ntarget: y\n")
    expected = tmp_path / "reports" / "sales.v2"
    assert load_config(path).output_dir == expected
    assert Timer(ScheduledJob(path)).folder == expected
    assert salvage(path, None, None).folder.path == expected
