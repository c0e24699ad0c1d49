"""One run tells of every mistake that it can know, and of none that only follows from another."""

import re

import pandas as pd
import pytest
from click.testing import CliRunner

import reportgen
from reportgen.cli import main
from reportgen.config.load import load_config
from reportgen.core.errors import ConfigError

SMTP = {"host": "127.0.0.1"}
EMAIL = {"smtp": SMTP, "from": "a@example.org", "to": "b@example.org"}

EVERY_KIND = """\
data: t.csv
target: price
colour: red
split: {method: group, seed: many}
exclude: [price]
where: "aera > 1 and ratio > 0"
derive: {ratio: "area / / 2"}
title: ${NOT_SET_ANYWHERE}
models:
  - {type: ridge, parms: {}, formula: "price ~ flor", params: {alpha: -1}, form: power}
  - {type: linear, formula: "price ~ log(area"}
  - ridgee
by: floor
focus: floor
"""


def places_in(message):
    return re.findall(r"(?m)^(?:config|.*\.yaml:\d+): (\S+): ", message)


def test_one_run_tells_of_mistakes_of_every_kind(tmp_path):
    (tmp_path / "t.csv").write_text("price,area,floor\n1,2,3\n4,5,6\n")
    (tmp_path / "c.yaml").write_text(EVERY_KIND)
    done = CliRunner().invoke(main, ["check", str(tmp_path / "c.yaml")])
    assert done.exit_code == 2
    assert places_in(done.output) == [
        "colour",
        "split.method",
        "split.seed",
        "exclude",
        "where",
        "derive.ratio",
        "title",
        "models[0].form",
        "models[0].formula",
        "models[0].params.alpha",
        "models[0].parms",
        "models[1].formula",
        "models[2].type",
        "focus",
    ]


@pytest.mark.parametrize(
    ("config", "places"),
    [
        ({"split": {"method": "group", "column": ["a"]}}, ["split.column"]),
        ({"by": ["a", "b"], "email": EMAIL | {"to_by": {"a": []}}}, ["by"]),
        (
            {"output": {"formats": ["xlsx", "pfd"]}, "email": EMAIL | {"attach": "xlsx"}},
            ["output.formats[1]"],
        ),
        (
            {"email": EMAIL | {"smtp": SMTP | {"username": "u", "password": "${NOT_SET}"}}},
            ["email.smtp.password"],
        ),
        (
            {"email": EMAIL | {"smtp": SMTP | {"username": "u", "tls": True}}},
            ["email.smtp", "email.smtp.tls"],
        ),
        ({"models": {"type": "curve", "formula": "a * ("}}, ["models[0].formula"]),
        ({"models": [7.5, {"type": "curve"}]}, ["models[0]", "models[1]"]),
        (
            {"models": {"type": "ridge", "params": {"alpha": "${NOT_SET}"}}},
            ["models.params.alpha"],
        ),
        ({"target": None, "models": {"type": "linear", "formula": "y ~ x"}}, ["target"]),
        ({"data": {"path": ["a.csv"]}}, ["data.path"]),
        ({"forecast": {"horizon": 3, "evry": "day"}, "weights": "w"}, ["forecast.evry", "weights"]),
        (
            {"models": {"type": "ridge", "params": {1: 2}}},
            ["models[0].params[1]", "models[0].params[1]"],
        ),
        ({None: 1, "cv": {2.5: 1}}, ["None", "cv.2.5"]),
    ],
)
def test_a_fault_neither_hides_nor_invents_another(config, places):
    with pytest.raises(ConfigError) as error:
        load_config({"data": "t.csv", "target": "y", **config})
    assert places_in(str(error.value)) == places


def test_names_that_differ_in_case_are_left_for_the_table_to_settle():
    models = {"type": "linear", "formula": "Price ~ AREA"}
    config = {"target": "price", "exclude": "PRICE", "features": "area", "models": models}
    assert load_config(config, needs=()).target == "price"


def test_a_dataframes_columns_are_checked_with_the_rest(tmp_path):
    config = {"target": "y", "focus": "aera", "cv": {"fold": 3}}
    with pytest.raises(ConfigError) as error:
        reportgen.run(config, pd.DataFrame({"y": [1], "area": [2]}), out=tmp_path)
    assert places_in(str(error.value)) == ["cv.fold", "focus"]
