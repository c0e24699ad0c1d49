"""Each kind of bad load, through to its letter."""

import numpy as np
import pytest

import reportgen
from benchmarks.simulate_loads import BAD
from reportgen.store.run import StoredRun


def report_of(table, folder, language):
    config = {"target": "y", "language": language, "models": ["rescaled_linear"]}
    return reportgen.run(config | {"output": {"formats": ["html"]}}, data=table, out=folder)


@pytest.mark.parametrize(
    ("name", "language", "said"),
    [
        ("The newest month is at a tenth", "en", "In 12 new rows"),
        ("The table halves", "ko", "294개입니다. 마지막 정상 보고서에서는 576개"),
        ("A shop is gone", "en", "where shop is “shop 3”"),
        ("Half the shops lack the newest month", "ko", "가장 최근 날짜에는 없습니다: “shop 10”"),
        ("A column is blank in the newest month", "en", "price is blank in 12 rows"),
    ],
)
def test_a_bad_load_is_told(tmp_path, name, language, said):
    before, now = BAD[name](np.random.default_rng(0))
    report_of(before, tmp_path, language)
    reasons = StoredRun(report_of(now, tmp_path, language).path).letter().hold_reasons
    assert said in " ".join(reasons)
