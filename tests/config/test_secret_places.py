"""These configs are only loaded: nothing is sent to their addresses."""

import json
import warnings
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import Field

from reportgen.config import load, schema
from reportgen.config.fields import Secret, Settings
from reportgen.config.load import load_config
from reportgen.core.errors import ConfigError

MARKER = "Zq7Marker"
ADDRESSES = [
    "postgresql://ann:{}@db.example.org/shop",
    "postgresql://ann@db.example.org/shop?password={}",
    "mssql+pyodbc:///?odbc_connect=DRIVER=x;PWD={}",
    "jdbc:sqlserver://db.example.org;password={}",
    "https://ann:{}@example.org/t.csv",
    "https://example.org/t.csv?anything={}",
    "https://example.org/t.csv#{}",
    "s3://KEY:{}@bucket/t.csv",
]
DATA_SECTIONS = [
    lambda address: address,
    Path,
    lambda address: {"path": address},
    lambda address: {"url": address},
    lambda address: {"adress": address},
    lambda address: {"sql": address},
    lambda address: {"sql": {"url": address, "query": "select 1"}},
]
signs = st.text("/ @:?#;&=%+,'\"\\1", max_size=3)


def everything_shown(origin, **options):
    try:
        config = load_config(origin, **options)
    except ConfigError as error:
        return str(error)
    address = config.data.sql.url if config.data.sql else config.data.url
    stored = json.dumps(config.document.without_secrets())
    return f"{config!r} {config.document!r} {stored} {address and address.name}"


@settings(max_examples=500, deadline=None)
@given(st.sampled_from(ADDRESSES), st.sampled_from(DATA_SECTIONS), signs, signs)
def test_a_password_of_any_shape_is_never_shown(address, section, before, within):
    password = f"{before}{MARKER}{within}{MARKER}"
    if address.startswith("jdbc"):  # where a ; would end the password
        password = quote(password, safe="")
    assert MARKER not in everything_shown(
        {"data": section(address.format(password)), "target": "y"}
    )


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("https://ann:pw@example.org/sales.csv?key=1", "https://example.org/sales.csv"),
        ("https://example.org/share/abc/sales.csv", "https://example.org/.../sales.csv"),
        ("https://example.org/share/abc", "https://example.org/..."),
        ("https://example.org/9f8e7d6c5b4a.csv", "https://example.org/..."),
        ("https://example.org/${PART}/sales.csv", "https://example.org/.../sales.csv"),
        ("https://example.org/${PART}.csv", "https://example.org/..."),
        ("${URL}", "https://example.org/..."),
        ("s3://KEY:a/b@bucket/2026/sales/", "s3://bucket/.../sales"),
        (
            "postgresql+psycopg://ann:a/b c@db:5432/shop?sslmode=require",
            "postgresql://db:5432/shop",
        ),
    ],
)
def test_an_address_is_named_by_its_host_and_a_safe_last_name(monkeypatch, address, name):
    monkeypatch.setenv("PART", "abc")
    monkeypatch.setenv("URL", "https://example.org/abc.csv")
    config = load_config({"data": {"url": address}, "target": "y"})
    assert config.data.url.name == name
    assert config.document.without_secrets()["data"]["url"] in (name, "${URL}")


def test_folders_and_plain_words_stay_readable_in_messages():
    sql = {"url": "sqlite:////srv/sales-2026/shop.db", "query": "select 1"}
    web = "https://example.org/api?select=turnover"
    message = "/srv/sales-2026/shop.db has no turnover"
    for data in ({"sql": sql}, web):
        assert load_config({"data": data, "target": "y"}).document.redact(message) == message


def test_an_address_that_a_variable_only_begins(monkeypatch):
    monkeypatch.setenv("BASE", "https://example.org")
    assert MARKER not in everything_shown({"data": f"${{BASE}}/{MARKER}/t.csv", "target": "y"})


@pytest.mark.parametrize("needs", [("data", "email"), ("data",)])
@pytest.mark.parametrize(
    "smtp",
    [
        "{host: h, password:SECRET}",
        "{host: h, password SECRET}",
        "{host: h, password=SECRET}",
        "{host: h, password: a,SECRET}",
        "{host: h, password:SECRET, password:SECRET}",
        "{host: h, password: {SECRET}}",
        "{host: h, password: {SECRET: 1, SECRET: 2}}",
        "{host: h, password: *SECRET}",
        "{host: h, password: !SECRET}",
        "{host: h, pasword: SECRET}",
        "{host: h, security: tls password:SECRET}",
        "{host: &a h, password: &a SECRET}",
        "{host: h, oauth2: {client_secret:SECRET}}",
        "smtp://ann:SECRET@h",
    ],
)
def test_a_password_that_yaml_misreads(tmp_path, smtp, needs):
    email = f"{{smtp: {smtp.replace('SECRET', MARKER)}, from: '${{UNSET}}', to: a@example.org}}"
    (tmp_path / "c.yaml").write_text(f"data: t.csv\ntarget: y\nemail: {email}")
    with warnings.catch_warnings(action="error"):
        assert MARKER not in everything_shown(tmp_path / "c.yaml", needs=needs)


def test_a_missing_space_is_named_with_its_remedy(tmp_path):
    (tmp_path / "c.yaml").write_text("data: t.csv\ntarget: y\nemail: {smtp: {password:abc}}")
    with pytest.raises(ConfigError, match=r":3: email.smtp.password:\*\*\*: .* space after each"):
        load_config(tmp_path / "c.yaml")


def test_a_new_field_is_secret_by_its_type_alone(monkeypatch):
    class Hook(Settings):
        to: Secret

    class Grown(schema.Config):
        hooks: list[Hook] = Field([])

    monkeypatch.setattr(schema, "Config", Grown)
    monkeypatch.setattr(load, "Config", Grown)
    address = f"https://example.org/services/{MARKER}"
    document = load_config({"data": "t.csv", "target": "y", "hooks": [{"to": address}]}).document
    assert document.without_secrets()["hooks"] == [{"to": "***"}]
    assert document.redact(f"{address} has no {MARKER}") == "*** has no ***"
