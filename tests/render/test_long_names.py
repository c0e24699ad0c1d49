import numpy as np

import reportgen
from tests.support import linear_table


def test_a_very_long_level_loses_its_middle_unless_that_tells_it_apart(tmp_path):
    twins = [f"{'a' * 60}{letter}{'z' * 60}" for letter in "12"]
    names = np.array([*twins, f"<b>{'m' * 200} end"])
    frame = linear_table(rows=90).assign(kind=np.resize(names, 90))
    frame["y"] += np.resize([0, 20, 40], 90)
    config = {"target": "y", "models": ["linear"], "output": {"formats": ["html"]}}
    reportgen.run(config, frame, out=tmp_path)
    marked_up = (tmp_path / "report.html").read_text(encoding="utf-8")
    page = marked_up.replace("<wbr>", "")
    assert all(twin in page for twin in twins)
    assert f"&lt;b&gt;{'m' * 47}…{'m' * 21} end" in page
    assert "m" * 100 not in page
    assert f"{'m' * 10}<wbr>{'m' * 10}" in marked_up
