"""No document gives more of a date of birth than its year."""

import numpy as np
import pandas as pd

import reportgen


def test_only_the_year_is_shown(tmp_path):
    random = np.random.default_rng(0)
    born = pd.Timestamp("1950-01-01") + pd.to_timedelta(random.integers(0, 18_000, 150), "D")
    level = 8 - 0.04 * (born.year - 1950) + random.normal(0, 0.5, 150)
    config = {"target": "y", "models": ["linear"], "output": {"formats": ["html"]}}
    result = reportgen.run(
        config, data=pd.DataFrame({"dob": born, "y": level}), out=tmp_path
    ).result
    page = (tmp_path / "report.html").read_text("utf-8")
    assert [day for day in born.strftime("%Y-%m-%d") if day in page] == []
    assert result.structure.time is None
    for miss in result.accuracy.worst:
        kept = pd.Timestamp(miss.keys["dob"], unit="D")
        assert kept.day_of_year == 1
        assert kept.year in born[np.isclose(level, miss.actual)].year
