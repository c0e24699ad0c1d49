"""Ties are told once, misses are named, and sheets are told apart."""

import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from reportgen.analysis.withholding import withheld_result
from reportgen.checks.conclusions import conclude
from reportgen.config.load import load_config
from reportgen.render.documents.sheet_names import sheet_names
from reportgen.render.page import Page
from reportgen.render.sections.coefficients import coefficients
from reportgen.render.sections.misses import largest_misses
from reportgen.render.sections.models import models
from tests.people import purchases
from tests.support import linear_table, study_of


def page_for(frame, whole=False, **config):
    found, _ = study_of(frame, **config)
    settings = load_config({"target": "y", **config}, needs=())
    return Page(found.result, conclude(found.result), found.analysis.charts, settings, whole)


def cells(table):
    return {column.heading: [cell.text for cell in column.cells] for column in table.columns}


def drawn(page, figure):
    return [address for address in page.drawings if figure in address]


def test_the_ties_of_auto_keep_their_line_and_nothing_else():
    page = page_for(linear_table())
    view, tied = models(page), {"ridge", "lasso", "elasticnet"}
    assert tied <= set(cells(view.leaderboard)["Model"])
    assert not tied & {*cells(view.scores)["Model"], *cells(view.folds)["Model"]}
    assert "results.json" in view.choice
    told = coefficients(page)
    assert ([each.model for each in told.tables], told.compared) == (["linear"], None)
    assert drawn(page, "tuning") == drawn(page, "path") == []
    page.whole = True
    assert tied <= set(cells(models(page).scores)["Model"]) & set(
        cells(coefficients(page).compared)
    )


def test_named_models_keep_their_numbers_and_share_a_chart_unless_spelt_out():
    own_grid = {"type": "ridge", "name": "mine", "grid": {"alpha": [0.1, 1, 10]}}
    formulas = [
        {"type": "linear", "formula": f"y ~ x0 + {rest}"} for rest in ("x1 + x2", "x1 * x2")
    ]
    page = page_for(linear_table(), models=[*formulas, "lasso", "elasticnet", own_grid])
    assert len(page.result.choice.tied) == 4
    assert len(set(cells(models(page).scores)["Model"])) == 6
    assert len(drawn(page, "tuning")) == 2
    assert len(coefficients(page).side_by_side.columns) == 3


def test_losers_that_tie_with_each_other_are_told_once_too():
    frame = linear_table().assign(y=lambda d: d.y + d.x0**2 / 2)
    page = page_for(frame, models=["linear", "ridge", "additive"])
    assert (page.result.best, page.conclusions.ties) == ("additive", {"ridge": "linear"})
    assert "linear and ridge tied with each other" in models(page).choice


def test_a_miss_is_named_by_its_date_group_and_main_inputs():
    frame = linear_table(rows=240, weights=(0.1, 3, 0.1, 2, 1))
    frame["day"] = np.repeat(pd.date_range("2026-01-01", periods=60).strftime("%F"), 4)
    frame["store"] = ["North", "South", "East", "West"] * 60
    frame.loc[233, "y"] += 9
    found = cells(largest_misses(page_for(frame, models=["linear"], groups="store")))
    assert list(found)[1:6] == ["day", "store", "x1", "x3", "x4"]
    assert (found["day"][0], found["store"][0]) == (frame.day[233], "South")
    assert float(found["x1"][0].replace("−", "-")) == pytest.approx(frame.x1[233], rel=1e-3)


def test_a_miss_holds_nothing_of_a_private_column():
    result = page_for(purchases(300, 30), models=["linear"], groups="buyer").result
    assert {name for m in result.accuracy.worst for name in m.keys | m.inputs} == {
        "price",
        "region",
    }
    assert list(withheld_result(result, ["region"]).accuracy.worst[0].inputs) == ["price"]


def test_long_sheet_names_keep_their_ends():
    long = "Coefficients - the model with every control, "
    names = sheet_names([f"{long}first", f"{long}second", "a/b", "A:B", "History"])
    assert [name.split()[-1] for name in names[:2]] == ["first", "second"]
    assert names[2:] == ["a b", "A B (2)", "History (2)"]


@given(st.lists(st.text("aA '[]:*?/\\\n가😀", max_size=50), max_size=12))
def test_any_titles_give_names_that_excel_allows(titles):
    with xlsxwriter.Workbook(io.BytesIO(), {"in_memory": True}) as book:
        for name in sheet_names(titles * 2):
            assert book.add_worksheet(name).name == name
            assert len(name.encode("utf-16-le")) <= 62
