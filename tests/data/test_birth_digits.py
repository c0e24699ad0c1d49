"""Dates of birth that are written as bare digits, and so are not read as dates."""

import pandas as pd
import pytest

from reportgen.config.load import load_config
from reportgen.data.load import load_typed

SIX, EIGHT = [650126, 710203, 800101, 991231], [19650126, 19710203, 19800101, 20011231]


@pytest.mark.parametrize(
    ("values", "is_private"),
    [
        ([*SIX, 999999], True),
        ([*EIGHT, 99999999], True),
        ([*EIGHT, 0], True),
        ([1965, 1971, 1980, 2001, 1950], False),
        ([654321, 718283, 804455, 991299, 120103], False),
    ],
)
def test_a_placeholder_among_them_does_not_make_them_public(values, is_private):
    frame = pd.DataFrame({"dob": values * 4, "y": range(20)})
    reading = load_typed(load_config({"target": "y"}, needs=()), frame)[1].columns["dob"].reading
    assert (reading.private or reading.birth_date) == is_private
