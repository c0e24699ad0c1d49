import math

import pandas as pd
import pytest

from reportgen.checks.conclusions import conclude
from reportgen.core.charts import LearningCurve
from reportgen.core.drivers import Driver
from reportgen.core.findings import Finding, Gate, MissedThreshold
from reportgen.core.result import Result
from tests.support import linear_table, result_of, study_of

LEAK = Finding(code="leak", severity="critical")
OVERFIT = Finding(code="overfit", severity="warning")
STALE = Finding(code="stale_data", severity="warning")
SKEWED = Finding(code="non_normal", severity="info")
MISSED = Gate(missed=[MissedThreshold(metric="r2", bound="min", limit=0.99, value=0.9)])


def changed(record, **fields):
    return record.model_copy(update=fields)


@pytest.fixture(scope="module")
def calm():
    """A second night on which nothing happened."""
    before = linear_table(rows=400)
    _, earlier = study_of(before, models=["linear"])
    found, _ = study_of(pd.concat([before, linear_table(1, 60)]), earlier, models=["linear"])
    return found.result


def test_a_stored_result_gives_the_same_conclusions(calm):
    stored = Result.model_validate_json(calm.model_dump_json())
    assert repr(conclude(stored)) == repr(conclude(calm))


@pytest.mark.parametrize(
    ("rmse", "r2", "rows", "strength"),
    [
        (0.1, 0.9, 50, "closely"),
        (0.1, 0.89, 50, "well"),
        (0.7, 0.95, 50, "partly"),
        (0.1, 0.39, 50, "roughly"),
        (0.1, 0.99, 6, "closely"),
        (0.1, 0.99, 5, "unsure"),
    ],
)
def test_strength_is_the_lesser_of_skill_and_r2(calm, rmse, r2, rows, strength):
    headline = changed(calm.headline, rmse=rmse, r2=r2, rule_rmse=1.0, rows=rows)
    assert conclude(changed(calm, headline=headline)).strength == strength


@pytest.mark.parametrize(
    ("coverage", "rows", "short"),
    [(0.8, 1000, True), (0.8, 20, False), (0.87, 100_000, False), (math.nan, 1000, False)],
)
def test_a_range_falls_short_only_beyond_noise(calm, coverage, rows, short):
    accuracy = changed(calm.accuracy, coverage=coverage, rows=rows)
    assert conclude(changed(calm, accuracy=accuracy)).range_fell_short == short


@pytest.mark.parametrize(
    ("fields", "form", "looks_short"),
    [
        ({}, "even", False),
        ({"typical_range": (1.0, 2.0, 4.0)}, "uneven", False),
        ({"range_follows_prediction": True}, "uneven", False),
        ({"coverage": 0.8, "rows": 20}, "even", True),
        ({"coverage": 0.8, "rows": 1000}, None, True),
    ],
)
def test_what_may_be_said_of_the_range(calm, fields, form, looks_short):
    even = changed(
        calm.accuracy,
        typical_range=(1.0, 2.0, 3.0),
        range_follows=None,
        range_follows_prediction=False,
        coverage=0.9,
    )
    concluded = conclude(changed(calm, accuracy=changed(even, **fields)))
    assert (concluded.range_form, concluded.range_looks_short) == (form, looks_short)


@pytest.mark.parametrize(
    ("link", "levels", "overstated"),
    [("logit", 21, ["linear"]), ("logit", 20, []), ("log", 21, [])],
)
def test_only_a_logistic_table_is_overstated_by_small_groups(calm, link, levels, overstated):
    table = changed(calm.inference[0], link=link, rows=400, absorbed={"firm": levels})
    models = [changed(each, fixed_effects=["firm"]) for each in calm.models]
    result = changed(calm, inference=[table], models=models)
    assert conclude(result).overstated_tables == overstated


@pytest.mark.parametrize(
    ("findings", "gate", "answers"),
    [
        ([SKEWED], Gate(), ("yes", "yes", "yes")),
        ([OVERFIT], Gate(), ("with_care", "yes", "yes")),
        ([Finding(code="narrow_range", severity="warning")], Gate(), ("yes", "with_care", "yes")),
        ([Finding(code="influential", severity="warning")], Gate(), ("yes", "yes", "with_care")),
        ([Finding(code="grid_edge", severity="warning")], Gate(), ("yes", "yes", "yes")),
        ([OVERFIT], MISSED, ("no", "yes", "yes")),
        ([LEAK, OVERFIT], MISSED, ("no", "no", "no")),
    ],
)
def test_each_verdict_heeds_only_what_bears_on_it(calm, findings, gate, answers):
    found = conclude(changed(calm, findings=findings, gate=gate)).verdicts
    assert (found.predictions, found.ranges, found.effects) == answers


def test_only_stated_drivers_lead(calm):
    sure = Driver(column="x0", importance=3, stated=True, shape="step", effect=2, low=1, high=3)
    unsure = Driver(column="x1", importance=2, doubt="chance")
    concluded = conclude(changed(calm, drivers=[sure, unsure]))
    assert (concluded.headline_drivers, concluded.doubted_drivers) == ([sure], [unsure])
    assert conclude(changed(calm, drivers=[unsure])).verdicts.effects == "no"
    assert conclude(changed(calm, drivers=[sure], findings=[LEAK])).headline_drivers == []


def test_the_equation_is_the_answer_for_few_inputs(calm):
    line = result_of(linear_table(weights=[2.0]), models=["linear"])
    assert conclude(line).equation_is_the_answer
    assert not conclude(changed(line, findings=[LEAK])).equation_is_the_answer
    assert not conclude(calm).equation_is_the_answer


def test_a_calm_night_is_not_worth_a_mail_but_a_first_night_is(calm):
    concluded = conclude(calm)
    assert (concluded.news, concluded.worth_mailing) == ([], False)
    assert concluded.routine == ["rows", "subject", "accuracy", "live"]
    assert conclude(changed(calm, changes=None)).worth_mailing


@pytest.mark.parametrize(
    ("fields", "news"),
    [
        ({"accuracy": "worse", "new_winner": True}, ["accuracy", "winner"]),
        ({"rows_before": 520}, ["shrunk"]),
        ({"rows_before": 500}, []),
        ({"columns_removed": ["x9"], "comparable": False}, ["columns_removed", "incomparable"]),
    ],
)
def test_changes_beyond_noise_are_news(calm, fields, news):
    concluded = conclude(changed(calm, changes=changed(calm.changes, **fields)))
    assert (concluded.news, concluded.worth_mailing) == (news, bool(news))
    assert not set(concluded.routine) & set(news)


def test_a_finding_is_news_only_on_its_first_night(calm):
    first = changed(calm, findings=[OVERFIT, STALE, SKEWED])
    assert conclude(first).new_findings == [OVERFIT]
    second = changed(first, changes=changed(calm.changes, findings_before=["overfit"]))
    assert not conclude(second).worth_mailing


def test_the_analyst_hears_of_stale_data_once(calm):
    assert conclude(changed(calm, findings=[STALE])).for_the_analyst == [STALE]
    too_old = changed(STALE, severity="critical")
    held = conclude(changed(calm, findings=[LEAK, too_old], gate=Gate(critical=["stale_data"])))
    assert (held.holding, held.for_the_analyst) == ([too_old], [])


@pytest.mark.parametrize(("lowest", "transform"), [(1, "log"), (0, "sqrt"), (-1, None)])
def test_the_suggested_transform_suits_the_target(lowest, transform):
    frame = linear_table()
    result = result_of(frame.assign(y=frame.y - frame.y.min() + lowest), models=["linear"])
    assert conclude(result).suggested_transform == transform


@pytest.mark.parametrize(
    ("held", "metric", "helps"),
    [([4, 3, 2], "rmse", True), ([4, 2.02, 2], "rmse", False), ([0.5, 0.7, 0.8], "r2", True)],
)
def test_more_rows_help_while_the_error_still_falls(calm, held, metric, helps):
    curve = LearningCurve(folds=5, rows=[10, 20, 40], train=held, held=held)
    result = changed(calm, choice=changed(calm.choice, metric=metric))
    assert conclude(result, curve).more_rows_would_help == helps
    assert not conclude(result).more_rows_would_help
