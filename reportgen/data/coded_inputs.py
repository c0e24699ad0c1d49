"""Which columns of a training table have their codes for "no value" read as missing."""

import re
from collections import defaultdict
from collections.abc import Collection

from reportgen.config.forecast import Ahead
from reportgen.config.references import model_columns
from reportgen.config.schema import Config
from reportgen.core.table import Column, Columns
from reportgen.data.cells.missing_codes import looks_like_a_code, without_codes
from reportgen.data.cells.together import for_columns
from reportgen.data.roles.given import given_roles
from reportgen.data.roles.keys import Key, is_whole
from reportgen.data.roles.name_hints import YEAR_WORDS, is_unit, words_of
from reportgen.data.steps.binding import names_in

LATE_NINETIES = (96.0, 97.0, 98.0, 99.0)


def blank_codes(config: Config, columns: Columns, rows: int) -> None:
    """In place, so that each column is let go as its copy is made."""
    quoted = _quoted_codes(config, columns)

    def blank(name: str) -> None:
        spared = quoted.get(name, set()) | _nineties_in(columns[name])
        columns[name] = without_codes(columns[name], spared)

    for_columns(blank, _inputs(config, columns), rows, config.compute.jobs)


def _inputs(config: Config, columns: Columns) -> list[str]:
    """Not the target, whose codes hold the report, nor a key: 999 is a store like any other."""
    roles = given_roles(config, columns)
    steps = filter(None, [config.where, *config.derive.values()])
    read_by_steps = {name for each in steps for name in names_in(each)}
    keys = {config.groups, config.split.column, config.by and config.by.column}
    if config.forecast:
        keys |= _series_keys(config.forecast, columns)
    told = {name for name, each in config.columns.items() if "missing" in each.model_fields_set}

    def is_input(name: str) -> bool:
        role = roles.get(name, "feature")
        return role == "feature" or (role in ("excluded", "not_listed") and name in read_by_steps)

    numbers = [name for name, column in columns.items() if column.kind == "number"]
    numbers = [name for name in numbers if name not in keys and name not in told]
    return [name for name in numbers if is_input(name) and not is_unit(name)]


def _series_keys(ahead: Ahead, columns: Columns) -> set[str]:
    """Those named, or else those that may yet be found. Series 98 and 99 must not become one."""
    if ahead.per is not None:
        return set(ahead.keys)
    return {name for name, column in columns.items() if _may_number_series(column)}


def _may_number_series(column: Column) -> bool:
    if not is_whole(column) or column.has_gaps or (column.values < 0).any():
        return False
    key = Key(column)
    return is_unit(column.name, loosely=True) or (key.comes_in_runs and key.repeats)


def _nineties_in(column: Column) -> set[float]:
    """The years 98 and 99 lie as far from 00 to 12 as codes do from a short scale."""
    if YEAR_WORDS.isdisjoint(words_of(column.name)[-1:]):
        return set()
    return {year for year in LATE_NINETIES if year in column.values}


def _quoted_codes(config: Config, names: Collection[str]) -> dict[str, set[float]]:
    """An expression such as `days == 999` has its own use for the code."""
    steps = filter(None, [config.where, *config.derive.values()])
    texts = [(each, list(names_in(each))) for each in steps]
    texts += [(spec.formula, model_columns(spec, names)) for spec in config.models if spec.formula]
    quoted: dict[str, set[float]] = defaultdict(set)
    for text, read in texts:
        sizes = map(float, re.findall(r"(?<![\w.])\d+(?:\.\d+)?", text))
        codes = {code for size in sizes for code in (size, -size) if looks_like_a_code(code)}
        for name in read:
            quoted[name] |= codes
    return quoted
