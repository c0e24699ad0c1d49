"""Which run a night is compared with, once one has been held."""

import json

import pandas as pd
import pytest

from tests.nightly.apartments import add_sales


def halve(project):
    pd.read_csv(project.table)[::2].to_csv(project.table, index=False)


def compared_with(project):
    return json.loads(project.folder.run().read("results.json"))["changes"]["previous_run_id"]


def test_a_second_night_does_not_bless_a_bad_load_but_a_release_does(project):
    assert project.invoke("run").exit_code == 0
    good = project.folder.run().run_id
    halve(project)
    for _ in range(2):
        night = project.invoke("run")
        assert night.exit_code == 4, night.output
        assert compared_with(project) == good
    assert "Many rows have gone" in night.output
    held = project.folder.run().run_id
    predicting = ("predict", "-o", str(project.table.with_name("out.csv")))
    assert "bad_load" in project.invoke(*predicting, after=[str(project.table)]).output

    assert project.invoke("send", "--release", held).exit_code == 0
    assert project.invoke(*predicting, after=[str(project.table)]).exit_code == 0
    add_sales(project.table)
    assert (project.invoke("run").exit_code, compared_with(project)) == (0, held)


def test_the_last_good_run_outlives_the_number_to_keep(project):
    project.configure(output={"formats": ["html"], "keep": 1})
    project.invoke("run", "--no-email")
    good = project.folder.run().run_id
    halve(project)
    for _ in range(3):
        project.invoke("run", "--no-email")
    assert compared_with(project) == good


@pytest.mark.parametrize("language", ["en", "ko"])
def test_the_alert_says_what_looks_wrong_and_where(project, language):
    project.configure(language=language)
    project.invoke("run")
    known = len(pd.read_csv(project.table))
    add_sales(project.table)
    table = pd.read_csv(project.table)
    table.loc[known:, "price"] //= 10
    table.to_csv(project.table, index=False)
    assert project.invoke("run").exit_code == 4
    (reason, *_) = project.folder.run().letter().hold_reasons
    assert f"{known + 2}, {known + 3}" in reason
