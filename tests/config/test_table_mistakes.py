import pytest
from sklearn.neighbors import KNeighborsRegressor

from reportgen.config.load import load_config
from reportgen.core.errors import ConfigError
from reportgen.data.load import load_dataset, load_typed
from reportgen.workflows.journal import Journal
from reportgen.workflows.segments.division import divide
from reportgen.workflows.study import prepare
from tests.config.test_mistakes_together import places_in
from tests.support import linear_table, prepared_for


@pytest.mark.parametrize(
    ("config", "places"),
    [
        ({"where": "aera > 0", "focus": "flor"}, ["focus", "where"]),
        (
            {"scenarios": {"a": {"x0": "big"}}, "models": "logistic", "data": {"max_age": "2d"}},
            ["data.max_age", "models[0].type", "scenarios.a.x0"],
        ),
    ],
)
def test_mistakes_that_need_the_table_come_together(config, places):
    with pytest.raises(ConfigError) as error:
        prepared_for(linear_table(), **config)
    assert places_in(str(error.value)) == places


UNDEFINED = {"type": "linear", "formula": "y ~ log(x0)"}
NO_TERM = {"type": "linear", "formula": "y ~ . - x0 - x1 - x2 - town"}


@pytest.mark.parametrize(
    ("config", "places"),
    [
        ({"target_kind": "binary", "models": UNDEFINED}, ["models[0].formula", "target_kind"]),
        ({"split": {"method": "time"}, "models": "logistic"}, ["models[0].type", "split.method"]),
        (
            {"target_kind": "binary", "columns": {"y": {"event": 1}}, "split": {"column": "town"}},
            ["columns.y.event", "split.column", "target_kind"],
        ),
        # The event is at fault, but the target is binary all the same.
        (
            {
                "target": "town",
                "columns": {"town": {"event": "c"}},
                "models": ["logistic", "gamma"],
            },
            ["columns.town.event", "models[1].type"],
        ),
        ({"models": [NO_TERM, "logistic"]}, ["models[0].formula", "models[1].type"]),
        (
            {"focus": "town", "where": "town == 'a'", "models": "logistic"},
            ["focus", "models[0].type"],
        ),
        (
            {"derive": {"z": "log(x0 + 9)"}, "scenarios": {"a": {"x1": "big"}, "b": {"x0": -10}}},
            ["scenarios.a.x1", "scenarios.b"],
        ),
    ],
)
def test_one_mistake_in_the_plan_hides_no_other(config, places):
    with pytest.raises(ConfigError) as error:
        prepared_for(linear_table().assign(town=["a", "b"] * 100), **{"models": "linear"} | config)
    assert places_in(str(error.value)) == places


def test_mistakes_of_every_segment_come_together():
    values = {"target": "y", "by": "town", "target_kind": "binary"}
    values |= {"scenarios": {"a": {"x0": "big"}}, "columns": {"x1": {"reference": "low"}}}
    frame = linear_table().assign(town=["a", "b"] * 100)
    with pytest.raises(ConfigError) as error:
        divide(*load_typed(load_config(values, needs=()), frame))
    assert places_in(str(error.value)) == ["columns.x1.reference", "scenarios.a.x0", "target_kind"]


def test_a_callers_estimator_is_refused_under_its_argument_and_name():
    config = load_config({"target": "y", "weights": "w", "models": "logistic"}, needs=())
    loaded = load_dataset(config, linear_table().assign(w=[1, 2] * 100))
    with pytest.raises(ConfigError) as error:
        prepare(*loaded, Journal(), [("linear", KNeighborsRegressor())])
    model, estimator = str(error.value).splitlines()
    assert model.startswith("config: models[0].type: ")
    assert estimator.startswith("estimators['linear']: KNeighborsRegressor cannot weight its rows")
