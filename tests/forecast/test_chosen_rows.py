"""A forecast or an overview of some of the rows says so on page one and in the mail."""

import json

import pytest

import reportgen
from tests.forecast.support import sales

QUICK = {"target": "y", "forecast": {"horizon": 2}, "output": {"formats": ["xlsx"]}}
IN_WORDS = "The figures cover only the rows where area is above 45: 72 of 108."


@pytest.mark.parametrize(
    ("config", "told"),
    [
        ({"where": "area > 45"}, IN_WORDS),
        ({"where": "area > 45", "by": "shop"}, IN_WORDS),
        ({"where": "area * 2 > 90", "by": "shop"}, "the rows where area * 2 > 90: 72 of 108."),
    ],
)
def test_the_mail_says_which_rows(tmp_path, config, told):
    frame = sales(shops=3, periods=36).assign(area=lambda rows: 40 + rows.index // 36 * 10)
    config = QUICK | config | {"exclude": ["area"], "compute": {"jobs": 1}}
    report = reportgen.run(config, frame, out=tmp_path)
    assert told in json.loads((report.path / "letter.json").read_bytes())["text"]
