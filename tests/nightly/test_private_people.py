"""No output of a run holds a value of a column that identifies people."""

import email
import email.policy
import json
import re
import shutil
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest

from reportgen.core.errors import ConfigError
from reportgen.store.key import KEY_FILE
from tests.people import card_number, purchases, resident_number, with_details
from tests.support import reportgen, result_of, study_of, write_job

DETAILS = [each(person) for each in (card_number, resident_number) for person in range(150)]
MARKERS = re.compile("|".join([r"zq\d+@", "zqname", "zq담당", *DETAILS]), re.IGNORECASE)
HASH = re.compile(r"\b[0-9a-f]{24}\b")
MAIL = {"smtp": {"host": "localhost"}, "from": "a@example.com", "to": ["b@example.com"]}
LINEAR = {"models": ["linear"]}


def text_of(path):
    if path.suffix == ".pdf":
        return subprocess.check_output(["pdftotext", path, "-"], encoding="utf-8")
    if path.suffix in (".xlsx", ".docx", ".pptx"):
        with zipfile.ZipFile(path) as book:
            return "".join(book.read(name).decode(errors="replace") for name in book.namelist())
    if path.suffix == ".eml":
        parts = email.message_from_bytes(path.read_bytes(), policy=email.policy.default).walk()
        return "".join(p.get_content() for p in parts if p.get_content_maintype() == "text")
    return path.read_text("utf-8", errors="replace")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
@pytest.mark.parametrize(
    ("language", "people", "models"), [("en", 150, ["auto"]), ("ko", 20, ["linear", "lasso"])]
)
def test_no_output_names_anyone(tmp_path, language, people, models):
    config = write_job(
        tmp_path,
        with_details(purchases(people=people)),
        language=language,
        models=models,
        email=MAIL,
        output={"dir": "out", "formats": ["html", "pdf", "xlsx", "docx", "pptx"]},
        columns={
            "buyer": {"reference": "zq1@example.org", "levels": {"zq2@example.org": "Zqname"}}
        },
        scenarios={"A regular": {"Buyer": "zq3@example.org"}},
    )
    ran = reportgen("run", config, "-v", "--preview-email", tmp_path / "mail.eml")
    assert ran.returncode == 0, ran.stderr
    assert not MARKERS.search(ran.stdout + ran.stderr)
    key = (tmp_path / "out" / KEY_FILE).read_bytes()
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    for path in [*files, tmp_path / "mail.eml"]:
        text = text_of(path)
        assert not MARKERS.search(text), path
        assert key.hex() not in text
        assert path.name == "model.json" or not HASH.search(text), path
    columns = json.loads((tmp_path / "out/results.json").read_text("utf-8"))["data"]["columns"]
    private = [column["name"] for column in columns if column["reading"]["private"]]
    assert private == ["buyer", "ref", "paid_with", "customer_name", "담당자"]


def test_predict_knows_a_customer_only_with_the_key(tmp_path):
    table = purchases()
    config = write_job(tmp_path, table, output={"dir": "out", "formats": ["html"]}, **LINEAR)
    assert reportgen("run", config).returncode == 0
    new = table[:50].copy()
    new.loc[0, "buyer"] = "stranger@example.org"
    new.to_csv(tmp_path / "new.csv", index=False)
    command = ("predict", config, tmp_path / "new.csv", "-o", tmp_path / "predicted.csv")
    assert reportgen(*command).returncode == 0
    predicted = pd.read_csv(tmp_path / "predicted.csv")
    assert list(predicted["buyer"]) == list(new["buyer"])
    assert predicted["caution"][0] == "unseen level: buyer"
    assert (predicted["prediction"] - new["y"])[1:].abs().max() < 4

    (tmp_path / "out" / KEY_FILE).unlink()
    refused = reportgen(*command)
    assert refused.returncode == 2
    assert "private.key" in refused.stderr
    assert reportgen("run", config).returncode == 0
    changes = json.loads((tmp_path / "out/results.json").read_text("utf-8"))["changes"]
    assert changes["rows_added"] == 0
    assert reportgen(*command).returncode == 0


@pytest.mark.parametrize("people", [8, 150])
@pytest.mark.parametrize(("before", "now"), [(False, True), (True, True), (True, False)])
def test_the_next_night_raises_no_alarm(people, before, now):
    first = purchases(people=people)
    second = pd.concat([first, purchases(60, people, seed=1)], ignore_index=True)
    _, earlier = study_of(first, columns={"buyer": {"private": before}}, **LINEAR)
    found, _ = study_of(second, earlier, columns={"buyer": {"private": now}}, **LINEAR)
    changes = found.result.changes
    assert (changes.rows_added, changes.rows_removed) == (60, 0)
    assert changes.comparable
    assert changes.live.rmse < 1.5
    assert changes.shifts == changes.moved == []
    assert changes.levels_added == changes.levels_removed == {}
    assert not now or not MARKERS.search(found.result.model_dump_json())


def test_rows_are_known_where_a_card_number_was_a_slope():
    first = with_details(purchases())[["paid_with", "price", "y"]]
    more = with_details(purchases(60, seed=1))[list(first)]
    _, earlier = study_of(first, columns={"paid_with": {"private": False}}, **LINEAR)
    changes = study_of(pd.concat([first, more]), earlier, **LINEAR)[0].result.changes
    assert (changes.rows_added, changes.rows_removed) == (60, 0)
    assert not changes.shifts
    assert not changes.live.worse


@pytest.mark.parametrize("model", ["linear", "polynomial", "additive", "lightgbm"])
def test_privacy_costs_no_accuracy_and_singles_nobody_out(model):
    table = purchases(300, people=7)
    found, _ = study_of(table, models=[model])
    shown = result_of(table, models=[model], columns={"buyer": {"private": False}})
    assert np.isclose(found.result.accuracy.scores.rmse, shown.accuracy.scores.rmse)
    assert not HASH.search(found.result.model_dump_json() + found.analysis.charts.model_dump_json())
    assert {each.column: each.shape for each in found.result.drivers}["buyer"] == "matters"


def test_a_mistaken_scenario_offers_no_names():
    with pytest.raises(ConfigError) as caught:
        result_of(purchases(), scenarios={"Typo": {"buyer": "zq3@example.or"}})
    assert not MARKERS.search(str(caught.value))


def test_init_says_what_is_private(tmp_path):
    purchases().to_csv(tmp_path / "sales.csv", index=False)
    assert reportgen("init", "sales.csv", "--target", "y", cwd=tmp_path).returncode == 0
    assert re.search("buyer .* private", (tmp_path / "sales.yaml").read_text())


def test_several_columns_for_the_same_people_count_once():
    table = with_details(purchases())
    shown = {name: {"private": False} for name in ("buyer", "ref", "paid_with", "customer_name")}
    _, earlier = study_of(table, columns=shown, **LINEAR)
    result = study_of(table, earlier, **LINEAR)[0].result
    repeats = [each.name for each in result.data.columns if each.role == "same_people"]
    assert repeats == ["ref", "paid_with", "customer_name"]
    assert (result.changes.rows_added, result.changes.rows_removed) == (0, 0)
    assert not result.changes.shifts


@pytest.mark.parametrize("split", [{}, {"method": "group", "column": "buyer"}])
def test_a_report_can_rest_on_a_private_column_alone(tmp_path, split):
    table = purchases(200, people=12)[["buyer", "y"]]
    settings = {"features": ["buyer"], "split": split, "models": ["linear", "lasso"]}
    ran = reportgen("run", write_job(tmp_path, table, output={"formats": ["html"]}, **settings))
    assert ran.returncode in (0, 4), ran.stderr
    assert not MARKERS.search(text_of(tmp_path / "reports/job/report.html"))
