"""Dates of birth, and people's names under a header that says nothing."""

import numpy as np
import pandas as pd
import pytest

from reportgen.data.private.births import names_a_birth

BORN = pd.date_range("1950-01-26", periods=12, freq="1000D")
PEOPLE = ["James Smith", "Mary Johnson", "Zofia Kowalska", "Brown, Robert"]


def table(name, cells):
    return pd.DataFrame({name: np.resize(cells, 48), "x": np.arange(48) % 7, "y": range(48)})


@pytest.mark.parametrize("name", ["DOB", "date_of_birth", "PatientBirthDate", "born", "생년월일"])
def test_names_of_a_birth_date(name):
    assert names_a_birth(name)


@pytest.mark.parametrize("name", ["birth_weight", "doberman", "foreign born", "발생일", "date"])
def test_other_names(name):
    assert not names_a_birth(name)


@pytest.mark.parametrize(("private", "is_noted"), [(None, True), (False, False)])
def test_a_birth_date_stays_a_date_and_is_noted(load, private, is_noted):
    options = {"dob": {"private": private}}
    found = load(table("dob", BORN), columns=options, derive={"due": "dob + 42"})
    readings = [found.columns[name].reading for name in ("dob", "due")]
    assert [(each.kind, each.birth_date) for each in readings] == [("date", is_noted)] * 2


@pytest.mark.parametrize(
    ("name", "cells", "is_private"),
    [
        ("생년월일", BORN.strftime("%y%m%d").astype(int), True),
        ("생년월일", BORN.strftime("%Y%m%d").astype(int), False),
        ("born", BORN.year, False),
        ("Mitarbeiter", PEOPLE, True),
        ("label", ["Ralph Lauren", "Michael Kors", "Tom Ford", "Kate Spade"], False),
        ("stop", ["John Adams High", "George Taylor Road", "Mary Wilson Park"], False),
    ],
)
def test_what_is_private(load, name, cells, is_private):
    assert load(table(name, cells)).private == [name] * is_private
