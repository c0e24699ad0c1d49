"""Codes that were read as missing are told, and are no fault of the night's load."""

from ruamel.yaml import YAML

from reportgen.render.sections.data import data
from reportgen.render.wording.findings import advise
from tests.data.test_missing_codes import table
from tests.render.test_cells_told import both_languages, page_of
from tests.support import alarms, finding, study_of


@both_languages
def test_they_are_told_with_the_way_to_keep_them(tmp_path, language):
    table().to_csv(tmp_path / "table.csv", index=False)
    page = page_of(tmp_path / "table.csv", language)
    assert not alarms(page.result)
    assert "age = −999 (8)" in " ".join(data(page).treatment)
    remedy = advise(page, finding(page.result, "sentinel_values")).remedy
    settings = YAML(typ="safe").load(remedy[remedy.index("columns:") :])
    assert page_of(tmp_path / "table.csv", **settings).result.data.column("age").min == -999


def test_the_first_night_that_reads_them_as_missing_raises_no_alarm():
    frame = table()
    frame.loc[::3, "age"] = -999
    _, earlier = study_of(frame[:195], models=["linear"], columns={"age": {"missing": []}})
    found, _ = study_of(frame, earlier, models=["linear"])
    assert not {"bad_load", "drift", "degraded"} & alarms(found.result)
