"""Work stays in proportion to the input. Calls are counted, since clocks are unsteady."""

import difflib
import json

import numpy as np
import pyarrow as pa
import pytest

from reportgen.config.load import load_config
from reportgen.core import names
from reportgen.core.errors import ConfigError, DataError
from reportgen.data.cells import columns, table
from reportgen.data.cells.labels import loose_key
from reportgen.data.load import load_dataset
from reportgen.data.sources import json_records
from reportgen.data.steps import literals
from reportgen.features import model_formula


@pytest.fixture
def calls_of(monkeypatch):
    def calls_of(owner, name):
        calls, original = [], getattr(owner, name)

        def counted(*arguments):
            calls.append(arguments)
            return original(*arguments)

        monkeypatch.setattr(owner, name, counted)
        return calls

    return calls_of


def as_csv(by_name):
    rows = [by_name, *zip(*by_name.values(), strict=True)]
    return "\n".join(",".join(map(str, row)) for row in rows)


def as_lines(records):
    return "\n".join(map(json.dumps, records))


def test_a_tables_names_are_folded_once(calls_of):
    known = [f"Folded {number}" for number in range(500)]
    folds = calls_of(names, "fold_name")
    assert [names.find_name(name.upper(), known) for name in known] == known
    assert len(folds) == 2 * len(known)


@pytest.mark.parametrize("typed", ["mesure_77", "measure_1999x", "measure1203", "maesure_5"])
def test_the_nearest_of_many_names_is_found_among_few(calls_of, typed):
    known = [f"measure_{number}" for number in range(2000)]
    [nearest] = difflib.get_close_matches(typed, known, n=1)
    compared = calls_of(difflib.SequenceMatcher, "real_quick_ratio")
    assert names.suggest(typed, known) == f"Did you mean '{nearest}'?"
    assert len(compared) <= names.MAX_COMPARED


def test_absent_levels_do_not_each_search_all_levels(read, calls_of):
    text = as_csv({"y": range(600), "store": [f"Store {row % 300}" for row in range(600)]})
    closed = ", ".join(f"'Store {number}'" for number in range(1000, 1050))
    folds = calls_of(literals, "fold_name")
    assert len(read(text, where=f"store not in ({closed})").y) == 600
    assert len(folds) == 300 + 50
    with pytest.raises(ConfigError, match="Did you mean 'Store 12'"):
        read(text, where=f"store not in ({closed}, 'Stroe 12')")


def test_plain_markers_are_not_each_read_as_a_column(read_cells, calls_of):
    markers = [*range(-1000, 0), *(f"no{'t' * length}" for length in range(20)), "1.2K"]
    reads = calls_of(columns, "read_column")
    column = read_cells(["-7.00", "1200", "3.5", "nott", "4.5"], missing=markers)
    np.testing.assert_array_equal(column.values, [np.nan, np.nan, 3.5, np.nan, 4.5])
    assert column.reading.marked_cells == 3
    assert len(reads) <= 1


def test_too_many_features_are_refused_before_all_are_read(save, calls_of, monkeypatch):
    monkeypatch.setattr(table, "COLUMNS_AT_ONCE", 5)
    varied = {f"x{number}": [1, 5, number + 6, 2] for number in range(60)}
    # These vary only in the row that has no target.
    constant = {f"c{number}": [1, 1, 1, 2] for number in range(30)}
    path = save(as_csv({"y": [3, 1, 2, ""], **constant, **varied}))

    def load(most_terms, **keys):
        config = load_config({"data": path, "target": "y", **keys}, needs=())
        return load_dataset(config, most_terms=most_terms)[1]

    assert len(load(60).features) == 60
    assert len(load(10, exclude=list(varied)[10:]).features) == 10
    assert load(10, features=["x3"]).features == ["x3"]
    reads = calls_of(table, "read_or_error")
    with pytest.raises(DataError, match=r"more terms than the limit of 10\. Choose columns"):
        load(10)
    assert len(reads) < 50


def test_an_object_keyed_by_ids_stays_one_column(read):
    records = [{"y": n % 7, "at": {"x": n % 5}, "votes": {f"u{n}": 1}} for n in range(1200)]
    assert [use.reading.name for use in read(as_lines(records)).uses] == ["y", "at.x", "votes"]


@pytest.mark.parametrize("large_block", [1000, 2**20])
def test_records_that_each_bring_a_key_are_refused(read, monkeypatch, large_block):
    monkeypatch.setattr(json_records, "LARGE_BLOCK", large_block)
    with pytest.raises(DataError, match="under 1% of their 5,001 columns; the limit"):
        read(as_lines({"y": n, f"k{n}": 1} for n in range(5000)))


def test_a_vast_sparse_arff_is_refused(read):
    attributes = "".join(f"@attribute w{n} real\n" for n in range(5000))
    with pytest.raises(DataError, match="under 1% of their 5,000 columns; the limit"):
        read(f"@relation r\n{attributes}@data\n" + "{3 1}\n" * 5000, "w0")


def test_a_long_run_of_digits_is_passed_once(read_cells):
    """With backtracking, each of these takes minutes."""
    run = "0" * 200_000
    assert read_cells([*range(20), f"{run}!"]).reading.stray_cells == 1
    assert loose_key(f"{run}!") == f"{run}!"
    assert loose_key(f"{run}20.5{run}") == loose_key("20,50") != loose_key("2.5")


def test_files_that_lack_a_column_are_padded_together(load, save, calls_of):
    for n in range(30):
        path = save(f"y,x,k{n}\n{n},{n % 4},7\n", f"{n:02}.csv")
    paddings = calls_of(pa, "nulls")
    dataset = load(path.with_name("*.csv"))
    assert np.flatnonzero(~dataset.columns["k12"].missing()).tolist() == [12]
    assert len(paddings) < 30 * 29  # one for each file that lacks each column


def test_a_formula_cannot_repeat_its_terms_without_end(monkeypatch):
    monkeypatch.setattr(model_formula, "MAX_TERMS_SEEN", 1000)
    features = [f"x{number}" for number in range(100)]
    assert len(model_formula.formula_of("y ~ . + . - x3", features).terms) == 99
    with pytest.raises(ValueError, match="too many terms"):
        model_formula.formula_of("y ~ ." + " + ." * 20, features)
