import json
import os
import re
from contextlib import suppress
from functools import partial

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.config.candidates import ModelSpec
from reportgen.config.json_schema import json_schema
from reportgen.config.load import load_config
from reportgen.config.references import bind_columns
from reportgen.config.schema import Config
from reportgen.core.errors import ConfigError
from reportgen.workflows.name_check import name_mistakes
from tests.support import ROOT

START = "data: t.csv\ntarget: y\n"


@pytest.fixture
def load(tmp_path):
    def from_text(text, encoding="utf-8", **options):
        (tmp_path / "c.yaml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "c.yaml", **options)

    return from_text


def test_all_mistakes_come_at_once_with_line_and_suggestion(load):
    text = """\
data: t.csv
target: prize
modles: []
cv: {folds: true, metric: rmes}
models:
  - ridgee
  - {type: lasso, grid: {alpah: [1]}, params: {tol: -1}}
  - {type: HuberRegresor}
  - {type: random_forest, params: {max_depth: deep}}
  - {type: curve, formula: "a * exp(b * aera)", start: {a: 1, b: 1}}
columns: {area: {lable: x}}
"""
    with pytest.raises(ConfigError) as error:
        load(
            text, check_names=partial(name_mistakes, frame=pd.DataFrame(columns=["price", "area"]))
        )
    lines = [line.split("c.yaml:")[1] for line in str(error.value).splitlines()]
    expected = [
        ("2: target", "Did you mean 'price'?"),
        ("3: modles", "Did you mean 'models'?"),
        ("4: cv.folds", "whole number"),
        ("4: cv.metric", "Did you mean 'rmse'?"),
        ("6: models[0].type", "Did you mean 'ridge'?"),
        ("7: models[1].grid.alpah", "Did you mean 'alpha'?"),
        ("7: models[1].params.tol", "above 0"),
        ("8: models[2].type", "Did you mean 'HuberRegressor'?"),
        ("9: models[3].params.max_depth", "must be an int"),
        ("10: models[4].formula", "Did you mean 'area'?"),
        ("11: columns.area.lable", "Did you mean 'label'?"),
    ]
    for line, (place, remedy) in zip(lines, expected, strict=True):
        assert line.startswith(place)
        assert remedy in line


def test_names_stay_as_typed_and_numbers_are_numbers(load):
    config = load(
        "data: t.csv\ntarget: 007\nfeatures: [1.10, no, true]\n"
        "models: {type: ridge, grid: {alpha: [1e-3, 010]}}"
    )
    assert (config.target, config.features) == ("007", ["1.10", "no", "true"])
    assert config.models[0].grid == {"alpha": [0.001, 10]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_a_config_as_people_save_it(load, encoding):
    assert (
        load("data: 판매.csv\r\ntarget: 매출 금액\r\ntitle: 서울 보고서\r\n", encoding).target
        == "매출 금액"
    )


def test_anchors_and_merges(load):
    config = load(
        START + "models:\n  - &r {type: ridge, params: {alpha: 2}}\n  - {<<: *r, name: again}"
    )
    assert (config.models[1].name, config.models[1].params) == ("again", {"alpha": 2})


def test_the_environment_fills_values_and_its_secrets_are_not_stored(load, monkeypatch):
    monkeypatch.setenv("FOLDS", "3")
    monkeypatch.setenv("DB", "postgresql://me:hunter2@db/sales")
    text = 'target: y\ncv: {folds: "${FOLDS}"}\ndata: {sql: {url: "${DB}", query: select 1}}\n'
    text += "email: {smtp: {host: h, username: u, password: typed-in}, from: a@b.org, to: c@d.org}"
    config = load(text)
    assert config.cv.folds == 3
    for shown in (
        repr(config),
        json.dumps(config.document.without_secrets()),
        config.document.redact("hunter2 typed-in"),
    ):
        assert "hunter2" not in shown
        assert "typed-in" not in shown
    monkeypatch.delenv("DB")
    with pytest.raises(ConfigError, match=r"c.yaml:3: data.sql.url: the environment variable DB"):
        load(text)
    assert load(text, needs=()).target == "y"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("data:t.csv", "holds no keys"),
        ("target: y", "name the table"),
        (START + "target: z", r":3: target: is given twice"),
        (START + "email: {smtp: {password: [s3cret}}", ":3: this is not valid YAML"),
        (START + "title: !!python/object/apply:os.system [ls]", "starts with '!'"),
        (START + "report:\n  accent: #ff0000", "has no value"),
        (START + "title: " + "[" * 5000, "nested more than 20"),
        (START + "title: " + "[a, " * 3000 + "]" * 3000, "nested more than 20"),
        (START + "title: &a [*a]", "nested more than 20"),
        (
            START
            + "a0: &a0 x\n"
            + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
            "fewer aliases",
        ),
        (
            START
            + f"models: {{type: elasticnet, grid: {{alpha: {[1] * 200}, l1_ratio: {[1] * 200}}}}}",
            "40,000 points",
        ),
        (START + "split: {method: group}", "needs `column`"),
        (START + "models: [{type: curve}]", "either a formula or a form"),
        (START + "models: [StackingRegressor]", "wraps other estimators"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_file_gets_a_clear_refusal(load, text, message):
    with pytest.raises(ConfigError, match=message) as error:
        load(text)
    assert "s3cret" not in str(error.value)


def test_columns_match_despite_case_spaces_and_unicode_form():
    config = load_config({"target": " PRICE", "exclude": ["cafe\u0301"]}, needs=())
    bound = bind_columns(config, ["Price", "café", "x"])
    assert (bound.target, bound.exclude) == ("Price", ["café"])
    with pytest.raises(ConfigError, match="Did you mean 'Price' or 'price'"):
        bind_columns(config, ["Price", "price", "café"])


KEYS = st.sampled_from(
    [
        *Config.model_fields,
        *ModelSpec.model_fields,
        "alpha",
        "keep",
        "min",
        "sections",
        "smtp",
        "path",
        "sql",
        "url",
    ]
)
VALUES = st.recursive(
    st.sampled_from(
        [None, True, 0, -1, 2.5, "", "y", "ridge", "curve", "a*x", "${X}", "1e999", "~nobody/x"]
    ),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=10,
)


@settings(max_examples=300)
@given(st.dictionaries(KEYS, VALUES, max_size=4))
def test_any_values_give_a_config_or_a_refusal(values):
    with suppress(ConfigError):
        config = load_config(
            {"data": "t.csv", "target": "y", **values},
            check_names=partial(name_mistakes, frame=pd.DataFrame(columns=["x", "y"])),
        )
        assert bind_columns(config, ["x", "y"]).target == "y"


def test_the_schema_accepts_short_forms_and_refuses_unknown_keys():
    from jsonschema import Draft202012Validator

    validator = Draft202012Validator(json_schema())
    validator.check_schema(json_schema())
    short = {
        "data": "t.csv",
        "target": 2024,
        "exclude": "id",
        "models": ["linear", {"type": "ridge"}],
    }
    assert validator.is_valid(
        short | {"cv": {"folds": "${K}"}, "columns": {"a": {"missing": [-1]}}}
    )
    assert not validator.is_valid(short | {"modles": []})
    assert not validator.is_valid(short | {"cv": {"metric": "rmes"}})


def test_a_dict_may_hold_numpy_values():
    import numpy as np

    models = [
        {"type": "ridge", "grid": {"alpha": np.logspace(0, 1, 2)}},
        {"type": "polynomial", "grid": {"degree": range(1, 3)}},
    ]
    config = load_config({"target": "y", "models": models, "cv": {"folds": np.int64(3)}}, needs=())
    assert [each.grid for each in config.models] == [{"alpha": [1, 10]}, {"degree": [1, 2]}]


def test_a_number_in_quotes_is_named_as_such():
    with pytest.raises(ConfigError, match=r"cv\.folds: is text, because of its quotes"):
        load_config({"data": "a.csv", "target": "y", "cv": {"folds": "4"}})


def test_a_long_flat_sum_is_not_called_nested():
    formula = " + ".join(["a * x"] * 170)
    models = [{"type": "curve", "formula": formula}]
    with pytest.raises(ConfigError, match="passes 150 terms in a row"):
        load_config({"data": "a.csv", "target": "y", "models": models})


@pytest.mark.parametrize(
    "data",
    [
        {"url": "https://example.org/t", "headers": {"Authorization": "Bearer sesame"}},
        {"sql": {"url": "postgresql://ann:open/sesame@db/shop", "query": "select 1"}},
        {"sql": {"url": "postgresql://ann:open? sesame@db/shop", "query": "select 1"}},
        {"sql": {"url": "mssql:///?odbc_connect=DRIVER={SQL Server};PWD=sesame", "query": "q"}},
        "s3://KEY:open/sesame@bucket/t.csv",
        "az://box/t.csv?sv=1&sig=sesame",
    ],
)
def test_credentials_are_neither_stored_nor_repeated(data):
    config = load_config({"data": data, "target": "y"})
    assert "sesame" not in json.dumps(config.document.without_secrets()) + repr(config)
    said = "refused: open/sesame" if "/sesame" in str(data) else "refused: open? sesame"
    assert "sesame" not in config.document.redact(said)


@pytest.mark.parametrize(
    "headers",
    [{"Authorization:Bearer sesame": None}, {"Key": "sesame\n"}, "Key: sesame", ["sesame"]],
)
def test_bad_headers_are_not_quoted(headers):
    with pytest.raises(ConfigError, match=r"data\.headers") as caught:
        load_config({"data": {"url": "https://example.org/t", "headers": headers}, "target": "y"})
    assert "sesame" not in str(caught.value)


def test_libraries_see_the_env_files_proxy_but_not_its_passwords(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    (tmp_path / ".env").write_text("HTTPS_PROXY=http://127.0.0.1:3128\nSMTP_PASSWORD=sesame\n")
    load_config({"data": "a.csv", "target": "y"}, env_file=tmp_path / ".env")
    assert os.environ == {"HTTPS_PROXY": "http://127.0.0.1:3128"}


def test_the_docs_remote_sources_are_valid(tmp_path, monkeypatch):
    """They are fenced as yml, so that the test which runs every yaml block fetches nothing."""
    monkeypatch.setenv("TOKEN", "unused")
    monkeypatch.setenv("PASSWORD", "unused")
    examples = re.findall(r"(?s)```yml\n(.*?)```", (ROOT / "docs/data.md").read_text("utf-8"))
    assert examples
    for text in examples:
        (tmp_path / "job.yaml").write_text(text)
        source = load_config(tmp_path / "job.yaml").data
        assert source.url or source.sql
