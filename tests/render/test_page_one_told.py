import numpy as np
import pandas as pd
import pytest

from reportgen.config.load import load_config
from reportgen.render.documents.latex import latex_table
from reportgen.render.page import Page
from reportgen.render.sections.data import data
from reportgen.render.sections.focus import focus
from reportgen.render.sections.summary import summary
from reportgen.render.wording.basis import basis
from reportgen.workflows.study import conclusions_of
from tests.support import study_of


def table(rows=240):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.uniform(1, 9, rows) for name in ("x", "cpi", "w")})
    frame["arm"] = np.resize(["high", "high", "low", "placebo"], rows)
    frame["site"] = random.integers(1, 5, rows)
    effect = frame.arm.map({"high": 4, "low": -2, "placebo": 0})
    return frame.assign(y=20 + effect + np.log(frame.x / frame.cpi) + random.normal(size=rows))


def page_of(frame, *formulas, kind="linear", **keys):
    models = [{"type": kind, "name": f"m{at}", "formula": f} for at, f in enumerate(formulas)]
    found, _ = study_of(frame, models=models, **keys)
    result, charts = found.result, found.analysis.charts
    config = load_config({"target": "y", "models": models, **keys}, needs=())
    return Page(result, conclusions_of(result, charts), charts, config)


def test_page_one_says_what_the_figures_rest_on():
    frame = table()
    frame.loc[frame.index[frame.x > 2][:3], "cpi"] = np.nan
    where = "2 < x and arm not in ('low')"
    page = page_of(frame, "y ~ x + cpi", where=where, weights="w", focus="x")
    kept = frame[(frame.x > 2) & (frame.arm != "low")]
    text = summary(page).basis
    assert f"where x is above 2 and arm is not “low”: {len(kept)} of 240." in text
    assert "in proportion to w." in text
    assert f"rests on {kept.cpi.count()} of the {len(kept)} rows" in text


def test_an_intricate_condition_is_left_to_the_data_section():
    (line,) = basis(page_of(table(), "y ~ x", where="x / cpi > 0.5"))
    assert "as the data section says" in line


def test_each_arm_is_told_against_the_control_and_raw_comes_once():
    page = page_of(table(), "y ~ arm", "y ~ arm + x + x^2 + C(site)", focus="arm")
    headline = page.result.focus.headline.adjusted
    assert (headline.level, headline.reference) == ("high", "placebo")
    answer = summary(page).answer
    assert "Against “placebo”: “high” +" in answer
    assert "; “low” −" in answer
    assert "comes from m1" in focus(page).method[0]
    assert [cell.text for cell in focus(page).models.columns[0].cells] == ["m0 (raw)", "m1"]
    latex = latex_table(page)
    assert "x$^{2}$" in latex
    assert "Reference levels: arm = high; site = " in latex
    assert "site" not in [cell.text for cell in data(page).numbers.columns[0].cells]
    assert "site" in [cell.text for cell in data(page).others.columns[0].cells]


def test_without_a_control_the_largest_clear_difference_leads():
    frame = table().replace({"arm": {"placebo": "middle"}})
    headline = page_of(frame, "y ~ arm", focus="arm").result.focus.headline.adjusted
    assert {headline.level, headline.reference} == {"high", "low"}


@pytest.mark.parametrize(
    ("formula", "partners"),
    [("log(y) ~ log(x/cpi)", []), ("y ~ log(x/cpi)", []), ("y ~ I(x/cpi)", ["cpi"])],
)
def test_an_answer_is_an_average_only_where_it_varies(formula, partners):
    assert page_of(table(), formula, focus="x").result.focus.averaged_over == partners


def test_a_derived_flag_reads_as_yes_and_no():
    page = page_of(table(), "y ~ dosed", derive={"dosed": "arm == 'high'"}, focus="dosed")
    assert summary(page).verdict.startswith("Where dosed is “yes” rather than “no”")
