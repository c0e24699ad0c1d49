"""What became of awkward cells is told truly, on page one and in the data section."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from ruamel.yaml import YAML

from reportgen.checks.conclusions import conclude
from reportgen.config.load import load_config
from reportgen.data.load import load_dataset
from reportgen.render.page import Page
from reportgen.render.sections.data import data
from reportgen.render.sections.summary import summary
from reportgen.render.wording.findings import advise
from reportgen.workflows.journal import Journal
from reportgen.workflows.study import prepare, study
from tests.support import alarms, finding, linear_table

STAMP = {"run_id": "test", "created": "2027-01-02T00:00:00Z", "versions": {}}

both_languages = pytest.mark.parametrize("language", ["en", "ko"])


def page_of(path, language="en", **settings):
    settings |= {"data": str(path), "target": "y", "models": ["linear"], "language": language}
    prepared = prepare(*load_dataset(load_config(settings), None), Journal())
    found = study(prepared, STAMP, None, Journal())
    return Page(found.result, conclude(found.result), found.analysis.charts, prepared.config)


@pytest.fixture
def saved(tmp_path):
    def save(frame):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return tmp_path / "table.csv"

    return save


def with_cells(frame, column, rows, cells):
    frame = frame.astype({column: object})
    frame.loc[rows, column] = cells
    return frame


def on_page_one(page, code):
    """The finding in full, as the analyst gets it."""
    view = summary(page)
    assert code in [each.code for each in view.critical + view.warnings]
    (finding,) = (each for each in page.result.findings if each.code == code)
    return advise(page, finding)


def data_section(page):
    view = data(page)
    return " ".join(view.reading + view.treatment)


@both_languages
def test_unread_targets_are_on_page_one(saved, language):
    slips = ["see note", "see note", "oops", "4..2", "1x7y"]
    page = page_of(saved(with_cells(linear_table(), "y", [5, 40, 80, 120, 160], slips)), language)
    text, rows, cells = {
        "en": ("5 rows were left out (2.5%)", "Of 200 rows, 195 were used", "as missing: y (5)"),
        "ko": ("숫자가 아닌 5행(2.5%)", "5행을 빼고 195행", "결측으로 처리한 값: y (5)"),
    }[language]
    assert text in on_page_one(page, "unread_target").text
    assert rows in data_section(page)
    assert cells in data_section(page)


def test_one_unread_target_in_a_hundred_is_only_in_the_data_section(saved):
    page = page_of(saved(with_cells(linear_table(), "y", [5, 40], ["see note", "oops"])))
    assert "unread_target" not in alarms(page.result)
    assert "Unreadable cells, taken as missing: y (2)." in data_section(page)


def test_blank_targets_and_unread_inputs_are_not_unread_targets(saved):
    frame = with_cells(linear_table(), "x0", [5, 40, 80], ["see note", "oops", "4..2"])
    page = page_of(saved(with_cells(frame, "y", range(100, 120), None)))
    assert "unread_target" not in alarms(page.result)


@both_languages
@pytest.mark.parametrize(
    ("cell", "value", "told"),
    [
        (">23", 23, {"en": "taken as that limit", "ko": "한계를 넘어 한계값으로 읽은 값"}),
        ("<17", 8.5, {"en": "taken as half of it", "ko": "한계의 절반으로 읽은 값"}),
    ],
)
def test_limits_in_the_target_keep_their_rows_and_warn_once(saved, language, cell, value, told):
    frame = linear_table()
    beyond = frame.eval(f"y {cell}")
    page = page_of(saved(with_cells(frame, "y", beyond, cell)), language)
    result, count = page.result, beyond.sum()
    assert result.data.rows_used == len(frame)
    assert result.data.target_mean == pytest.approx(frame.y.mask(beyond, value).mean())
    assert f"{told[language]}: y ({count})." in data_section(page)
    assert {
        "en": "The effects allow for that, by a censored (Tobit) regression",
        "ko": f"{count}개는 {cell[1:]} {'이상' if cell[0] == '>' else '이하'}",
    }[language] in on_page_one(page, "censored").text
    pile = finding(result, "capped_target")
    assert (pile.severity, pile.variant) == ("info", "censored")
    assert str(value) in advise(page, pile).text


def test_a_cap_is_still_a_warning_beside_a_few_limits(saved):
    frame = linear_table()
    frame = frame.assign(y=frame.y.clip(upper=23))
    page = page_of(saved(with_cells(frame, "y", frame.index[frame.y == 23][:4], ">23")))
    assert {"capped_target", "censored"} <= alarms(page.result)


@both_languages
def test_limits_in_an_input_are_not_said_to_understate_its_effect(saved, language):
    frame = linear_table()
    page = page_of(saved(with_cells(frame, "x0", frame.x0 > 0.5, ">0.5")), language)
    assert page.result.winner.coefficients["x0"] > 3.3  # the true effect is 3
    advice = on_page_one(page, "censored")
    assert "x0" in advice.title
    assert {"en": "may be misstated", "ko": "실제와 다르게"}[language] in advice.text


def test_a_lone_limit_is_a_note_and_one_in_an_unused_column_is_no_finding(saved):
    path = saved(with_cells(linear_table(), "x2", [7], ">3"))
    assert finding(page_of(path).result, "censored").severity == "info"
    assert "censored" not in {each.code for each in page_of(path, exclude=["x2"]).result.findings}


def survey(rows=200):
    random = np.random.default_rng(0)
    rating = random.integers(1, 6, rows)
    frame = pd.DataFrame({"rating": rating, "y": 10 + 4 * rating + random.normal(size=rows)})
    frame.loc[10:15, "rating"], frame.loc[50:55, "rating"] = 98, 99
    return frame


@both_languages
def test_the_codes_of_a_column_share_one_remedy_that_works(saved, language):
    path = saved(survey())
    as_numbers = page_of(path, language, columns={"rating": {"missing": []}})
    advice = on_page_one(as_numbers, "sentinel_values")
    assert {"en": "98 and 99 appear 12 times", "ko": "99가 모두 12번"}[language] in advice.text
    settings = YAML(typ="safe").load(advice.remedy[advice.remedy.index("columns:") :])
    assert settings == {"columns": {"rating": {"missing": [98, 99]}}}
    mended = page_of(path, **settings).result
    assert "sentinel_values" not in alarms(mended)
    assert mended.winner.coefficients["rating"] == pytest.approx(4, abs=0.2)


def test_codes_in_the_target_are_one_critical_finding(saved):
    page = page_of(saved(survey().rename(columns={"rating": "y", "y": "spend"})))
    advice = on_page_one(page, "sentinel_values")
    assert advice.severity == "critical"
    assert '{"y": {missing: [98, 99]}}' in advice.remedy


@both_languages
def test_hidden_rows_are_used_and_counted(tmp_path, language):
    frame, book = linear_table(rows=80), openpyxl.Workbook()
    for row in [list(frame), *frame.to_numpy().tolist()]:
        book.active.append(row)
    for number in range(10, 30):
        book.active.row_dimensions[number].hidden = True
    book.save(tmp_path / "table.xlsx")
    assert {
        "en": "Hidden in the workbook, and read all the same: 20 rows. All 80 rows were used.",
        "ko": "숨겨진 20행도 함께 읽었습니다. 80행을 모두 사용했습니다.",
    }[language] in data_section(page_of(tmp_path / "table.xlsx", language))


@both_languages
def test_the_pages_of_a_reply_are_counted(saved, language):
    page = page_of(saved(linear_table()), language)
    told = {"en": "It came in 3 pages.", "ko": "3개 페이지로 나누어 받았습니다."}[language]
    assert told.replace("3", "1") not in data_section(page)
    table = page.result.data
    paged = table.model_copy(update={"source": table.source.model_copy(update={"pages": 3})})
    result = page.result.model_copy(update={"data": paged})
    assert told in data_section(Page(result, page.conclusions, page.charts, page.config))


@both_languages
def test_a_file_s_labels_name_its_columns_and_levels_unless_the_config_does(tmp_path, language):
    frame = linear_table().assign(area=np.arange(200) % 2 + 1)
    frame["y"] += 9 * frame.area
    frame.to_stata(
        tmp_path / "table.dta",
        write_index=False,
        variable_labels={"y": "Monthly rent", "x0": "Floor space", "x1": "Age"},
        value_labels={"area": {1: "North", 2: "South"}},
    )
    view = summary(page_of(tmp_path / "table.dta", language, columns={"x1": {"label": "Years"}}))
    drivers = " ".join(view.drivers)
    assert "Monthly rent" in view.verdict
    assert all(name in drivers for name in ("Floor space", "Years", "North", "South"))
    assert "Age" not in drivers


@both_languages
def test_every_other_way_of_reading_a_cell_is_listed(saved, language):
    frame, at = linear_table(), np.arange(200)
    frame["views"] = [f"{1 + n % 9}.{n % 7}K" for n in at]
    frame["rate"] = [f"{n % 17}.5" + (" e" if n < 30 else "") for n in at]
    frame["lap"] = [f"{25 + n % 30}:{n * 7 % 60:02}" for n in at]
    frame["built"] = [f"{13 + n % 15}/03/{(85 + n % 30) % 100:02}" for n in at]
    told = data_section(page_of(saved(frame), language))
    for expected in {
        "en": ["in full: views (200)", "mark: rate (30)", "time: lap (", "these years: built ("],
        "ko": ["풀어 읽은 값: views (200)", "떼고 읽은 값: rate (30)", "열: lap (", "열: built ("],
    }[language]:
        assert expected in told
