import csv
import json

import numpy as np
import pytest

from reportgen.core.errors import DataError

BEER, LITRES = "Consumo_cerveja.csv", "Consumo de cerveja (litros)"


def test_wild_files_match_their_manifest(load, shared_data):
    for entry in json.loads((shared_data / "wild/manifest.json").read_text("utf-8"))["files"]:
        truth, target = entry["truth"], entry["target"]
        columns = {LITRES: {"decimal": "."}} if entry["file"] == BEER else {}
        path = shared_data / "wild" / entry["file"]
        dataset = load(path, target, columns=columns)
        assert (dataset.rows_read, len(dataset.y)) == (truth["rows"], truth["target_non_missing"])
        assert dataset.y.mean() == pytest.approx(truth["target_mean"], rel=1e-12)
        assert dataset.table.source.empty_columns == truth["empty_columns"]
        uses = {use.reading.name: use for use in dataset.uses}
        assert all(uses[name or "column 1"].role == "identifier" for name in truth["id"])
        assert all(uses[name].role == "constant" for name in truth["constant"])
        assert all(uses[name].reading.kind in ("category", "text") for name in truth["categorical"])
        formats = {name: uses[name].reading.date_format for name in truth["date"]}
        assert formats == truth["date_formats"]
        # The manifest's means are over every row, so take a target that no row lacks.
        means = {
            name: mean for name, mean in truth["numeric_means"].items() if name != "MS SubClass"
        }
        for name, mean in means.items():
            assert uses[name].reading.kind == "number", name
            if len(dataset.y) == dataset.rows_read and name in dataset.columns:
                assert np.nanmean(dataset.columns[name].values) == pytest.approx(mean), name
            elif len(dataset.y) < dataset.rows_read and dataset.rows_read < 5000:
                assert load(path, name).y.mean() == pytest.approx(mean), name


def test_beer_litres_are_ambiguous_until_the_config_says(load, shared_data):
    path = shared_data / "wild" / BEER
    with pytest.raises(DataError, match=r"'25\.461' is ambiguous.*litros\)\.decimal"):
        load(path, LITRES)
    thousands = load(path, LITRES, columns={LITRES: {"decimal": ","}})
    assert thousands.y.mean() == pytest.approx(25401.36712328767)


def test_raw_california(load, shared_data):
    dataset = load(shared_data / "california_raw.csv", "median_house_value")
    assert dataset.columns["total_bedrooms"].missing().sum() == 207
    assert len(dataset.columns["ocean_proximity"].levels) == 5


def test_nist_tables_are_read_to_the_last_bit(load, shared_data):
    for path in (shared_data / "nist").glob("*/*.csv"):
        rows = list(csv.DictReader(path.read_text().splitlines()))
        dataset = load(path)
        for name in rows[0]:
            assert dataset.columns[name].values.tolist() == [float(row[name]) for row in rows], path


def test_the_made_up_cases_that_state_their_rows(load, shared_data):
    folder = shared_data.with_name("cases")
    for case in json.loads((folder / "expected.json").read_text("utf-8")):
        if "rows" in case:
            y = load(folder / case["file"], case["target"]).y
            assert len(y) == case["rows"], case["file"]
            assert y.mean() == pytest.approx(case.get("target_mean", y.mean())), case["file"]
