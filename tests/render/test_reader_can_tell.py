"""Figures come with what a reader needs to weigh them."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

from reportgen.checks.conclusions import conclude
from reportgen.render.figures.drivers import effects
from reportgen.render.page import Page
from reportgen.render.sections.equations import table_equation
from reportgen.render.sections.method import method
from reportgen.render.sections.summary import summary
from tests.support import linear_table, prepared_for, study_of


def page_of(frame, **config):
    found, _ = study_of(frame, **config)
    loaded = prepared_for(frame, **config).config
    return Page(found.result, conclude(found.result), found.analysis.charts, loaded)


@pytest.fixture(scope="module")
def churn():
    random = np.random.default_rng(0)
    states = [f"s{at:02}" for at in range(20)]
    frame = pd.DataFrame({"state": random.choice(states, 900), "calls": random.normal(size=900)})
    frame["y"] = np.where(random.random(900) < special.expit(2 * frame.calls), "yes", "no")
    return page_of(frame, models=["logistic"])


def test_a_shortened_equation_keeps_the_clearest_terms(churn):
    assert "calls" in table_equation(churn, churn.result.main_table)


def test_the_likeliest_rows_are_counted(churn):
    rows = churn.charts.calibration.rows
    assert sum(rows) == churn.result.split.test_rows
    assert f"among the {rows[-1]} unseen rows" in summary(churn).tiles[1].detail


def test_chances_are_drawn_in_percent(churn):
    drawing = churn.drawings[effects(churn).images[0].src]
    assert drawing.y.label.endswith("(%)")
    assert 90 < max(drawing.layers[0].y) <= 100


def test_the_glossary_has_the_reports_own_terms(churn):
    terms = " ".join(term for term, _ in method(churn).glossary)
    assert "AUC" in terms
    assert "MAPE" not in terms


def test_a_raw_gap_comes_with_its_two_averages():
    frame = linear_table()
    frame["sex"] = np.where(frame.x0 > 0.3, "f", "m")
    women, men = frame.groupby("sex").y.mean()
    detail = summary(page_of(frame, focus="sex", models=["linear"])).tiles[0].detail
    assert detail.startswith(f"{women:.1f} against {men:.1f}.")


@pytest.mark.parametrize(("others", "is_said"), [("", False), (" + x1", True)])
def test_an_effect_by_level_says_whether_other_things_are_equal(others, is_said):
    frame = linear_table(weights=(0, 1))
    frame["kind"] = np.where(frame.index % 2, "a", "b")
    frame["y"] += 5 * frame.x0 * (frame.kind == "a")
    view = summary(page_of(frame, models=[{"type": "linear", "formula": f"y ~ x0 * kind{others}"}]))
    assert ("other things equal" in view.verdict) == is_said


def test_dilutions_are_drawn_on_a_log_axis():
    dose = np.repeat(2.0 ** np.arange(-4, 4), 2)
    noise = np.random.default_rng(0).normal(0, 0.01, len(dose))
    frame = pd.DataFrame({"dose": dose, "y": 2 / (1 + 1.5 / dose) + noise})
    curve = {"type": "curve", "form": "four_parameter_logistic"}
    for model, scale in ((curve, "log"), ("linear", "linear")):
        page = page_of(frame, models=[model], split={"test_size": 0})
        figure = summary(page).figures[0]
        assert page.drawings[figure.images[0].src].x.scale == scale


def test_a_warning_of_uneven_errors_names_what_the_range_leaves_out():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"size": random.uniform(1, 10, 3000), "shore": np.arange(3000) < 240})
    spread = frame["size"] * np.where(frame.shore, 3, 1)
    frame["y"] = 100 + 20 * frame["size"] + spread * random.normal(size=3000)
    # The range follows only the model's own inputs.
    page = page_of(
        frame, models=[{"type": "linear", "formula": "y ~ size"}], features=list(frame)[:2]
    )
    (warning,) = (each for each in summary(page).warnings if each.code == "heteroscedastic")
    assert warning.text.startswith("For some values of shore,")
