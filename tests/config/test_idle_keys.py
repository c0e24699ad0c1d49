"""A key either has an effect, or is refused before any fitting."""

import numpy as np
import pytest

from reportgen.config.forecast import SECTIONS
from reportgen.config.load import load_config
from reportgen.core.errors import ConfigError
from reportgen.data.load import load_typed
from reportgen.render.sections.outline import FORECAST_BUILDERS
from reportgen.render.wording.columns import ColumnWording
from reportgen.workflows.segments.division import divide
from tests.config.test_mistakes_together import places_in
from tests.forecast import support as forecasts
from tests.support import OWN_FOLDER, linear_table, prepared_for, result_of


def table():
    frame = linear_table(rows=60)
    steps = np.arange(60)
    return frame.assign(
        floor=steps % 3, flag=steps % 2, town=np.where(steps % 5, "a", "b"), blank=np.nan
    )


def refused_places(prepare, *arguments, **config):
    with pytest.raises(ConfigError) as error:
        prepare(*arguments, **config)
    return places_in(str(error.value))


@pytest.mark.parametrize(
    ("config", "place"),
    [
        ({"columns": {"town": {"event": "a"}}}, "columns.town.event"),
        ({"columns": {"y": {"event": "1"}}}, "columns.y.event"),
        (
            {"target": "flag", "target_kind": "count", "columns": {"flag": {"event": "0"}}},
            "columns.flag.event",
        ),
        ({"target": "flag", "columns": {"flag": {"reference": "0"}}}, "columns.flag.reference"),
        ({"target": "floor", "columns": {"floor": {"kind": "category"}}}, "columns.floor.kind"),
        ({"columns": {"Y": {"kind": "date"}}}, "columns.y.kind"),
        ({"columns": {"floor": {"reference": "2"}}}, "columns.floor.reference"),
        ({"columns": {"x0": {"kind": "number", "date_format": "%Y"}}}, "columns.x0.date_format"),
        ({"derive": {"z": "x0 * 2"}, "columns": {"z": {"decimal": ","}}}, "columns.z.decimal"),
        ({"columns": {"x0": {"unit": "kg"}, "X0": {"label": "Mass"}}}, "columns.X0"),
        ({"scenarios": {"a": {"x0": 1, "X0": 2}}}, "scenarios.a.X0"),
        ({"groups": "blank"}, "groups"),
        ({"models": {"type": "curve", "formula": "a * x0", "features": "x1"}}, "models[0].formula"),
        (
            {
                "models": {
                    "type": "linear",
                    "formula": "x0 | town",
                    "params": {"fit_intercept": False},
                }
            },
            "models[0].formula",
        ),
        ({"models": ["auto", {"type": "auto", "features": ["x0"]}]}, "models[1]"),
        ({"report": {"sections": ["summary", "forecast"]}}, "report.sections[1]"),
        ({"by": "town", "columns": {"town": {"reference": "a"}}}, "columns.town.reference"),
    ],
)
def test_a_regression_refuses(config, place):
    assert refused_places(prepared_for, table(), **{"models": "linear"} | config) == [place]


@pytest.mark.parametrize(
    "config",
    [
        {
            "columns": {"floor": {"reference": "2"}},
            "models": {"type": "ridge", "formula": "C(floor)"},
        },
        {"columns": {"flag": {"reference": "1"}}, "focus": "flag"},
        {"columns": {"floor": {"reference": "2"}}, "exclude": ["floor"]},
        {"target": "flag", "columns": {"FLAG": {"event": "0", "kind": "category"}}},
    ],
)
def test_the_same_keys_pass_where_they_can_mean_something(config):
    assert prepared_for(table(), **{"models": "linear"} | config).plan.contenders


def test_a_model_kept_on_the_plain_scale_is_not_taken_for_the_one_in_auto():
    frame = table().assign(y=lambda f: np.exp(f.x0))
    models = ["auto", {"type": "additive", "target_transform": None}]
    setups = [each.setup for each in prepared_for(frame, models=models).plan.contenders]
    assert [bool(each.transforms) for each in setups if each.type == "additive"] == [True, False]


@pytest.mark.parametrize(
    ("ahead", "config", "place"),
    [
        ({"per": "shop"}, {"groups": "none"}, "groups"),
        ({"per": "none"}, {"groups": "shop"}, "groups"),
        ({}, {"target_kind": "number"}, "target_kind"),
        ({}, {"target_kind": "share"}, "target_kind"),
        ({}, {"intervals": {"confidence": 0.8}}, "intervals.confidence"),
        ({}, {"compute": {"scheduler": "tcp://127.0.0.1:1"}}, "compute.scheduler"),
        ({}, {"columns": {"shop": {"reference": "shop 1"}}}, "columns.shop.reference"),
        ({}, {"columns": {"y": {"event": "1"}}}, "columns.y.event"),
        ({}, {"report": {"sections": ["summary", "drivers"]}}, "report.sections[1]"),
    ],
)
def test_a_forecast_refuses(ahead, config, place):
    arguments = forecasts.sales(), {"horizon": 2} | ahead
    assert refused_places(forecasts.prepared_for, *arguments, **config) == [place]


def test_the_config_knows_a_forecasts_sections():
    assert set(SECTIONS) == set(FORECAST_BUILDERS)


@pytest.mark.parametrize(("groups", "series"), [("shop", 4), ("zone", 2), ("none", 1)])
def test_groups_name_a_forecasts_series(groups, series):
    frame = forecasts.sales().assign(zone=lambda f: np.where(f.shop < "shop 2", "east", "west"))
    assert len(forecasts.prepared_for(frame, {"horizon": 2}, groups=groups).panel.keys) == series


def test_labels_find_their_levels_as_the_cells_were_read():
    frame = table().assign(flag=lambda f: np.where(f.flag, "true", "false"))
    columns = {"town": {"levels": {"A": "Avon"}}, "flag": {"levels": {"true": "On sale"}}}
    result = result_of(frame, models="linear", columns=columns)
    words = ColumnWording(result, load_config({"target": "y", "columns": columns}, needs=()))
    assert [words.level(each, "town") for each in "ab"] == ["Avon", "b"]
    assert "On sale" in words.value(1, "flag")


def test_a_segment_keeps_the_labels_and_the_reference_of_its_own_numbers():
    values = {
        "target": "y",
        "by": "town",
        "columns": {"floor": {"reference": "2", "levels": {"0": "Ground", "9": "Roof"}}},
        "models": {"type": "linear", "formula": "y ~ C(floor)"},
    }
    division = divide(*load_typed(load_config(values, needs=(), out=OWN_FOLDER), table()))
    options = division.segment("a").ready()[0].columns["floor"]
    assert (options.reference, options.levels) == ("2", {"0": "Ground"})
