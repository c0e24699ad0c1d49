"""The config of one segment's report, which knows of no other segment."""

from collections.abc import Iterator
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.config.document import Mistake
from reportgen.config.references import model_columns
from reportgen.config.schema import Config
from reportgen.config.source import ColumnOptions
from reportgen.core.names import find_name

if TYPE_CHECKING:
    from reportgen.core.table import Columns

# Left out of the stored config, since they may name other segments or their readers.
_ABOUT_OTHERS = ("by", "email", "notify", "where", "derive", "data")


def by_mistakes(config: Config, columns: "Columns") -> Iterator[Mistake]:
    """Within a segment the `by` column is constant, so nothing else can use it."""
    assert config.by
    name = config.by.column
    constant = f"'{name}' is the `by` column, and has one value in each segment."
    if name == config.target:
        yield ("by",), f"'{name}' is the target. Segment by another column."
    elif name in columns and columns[name].reading.private:
        problem = (
            f"'{name}' is private, but a segment's value shows in its title, its folder and the "
            f"overview. Choose another column, or allow that with columns.{name}.private: false."
        )
        yield ("by",), problem
    if name == config.split.column:
        yield ("split", "column"), f"{constant} Split by another column."
    for key in ("weights", "exposure", "groups", "focus"):
        if getattr(config, key) == name:
            yield (key,), f"{constant} Name another column, or remove this key."
    if config.forecast and config.forecast.time == name:
        yield ("forecast", "time"), f"{constant} Segment by another column."
    if name in config.columns and config.columns[name].reference:
        yield ("columns", name, "reference"), f"{constant} Remove this key."
    if config.features == [name] and not config.forecast:
        yield ("features",), f"{constant} List another column."
    for index, spec in enumerate(config.models):
        if name in model_columns(spec, columns):
            place = ("models", index, "formula") if spec.formula else ("models", index)
            yield place, f"{constant} Remove it from this model."
    for title, inputs in config.scenarios.items():
        if name in inputs:
            yield ("scenarios", title, name), f"{constant} Remove it from this scenario."


def segment_config(
    config: Config, title: str, folder: Path, columns: "Columns", scenarios: list[str]
) -> Config:
    """`columns` are the segment's, and `scenarios` those that its rows can answer."""
    assert config.by
    by = config.by.column
    options = {
        name: _for_own_levels(each, columns if name != by else {}, name)
        for name, each in config.columns.items()
    }
    if config.target in options:
        options[config.target] = config.columns[config.target]
    changes = {
        "by": None,
        "title": title,
        "features": config.features and [name for name in config.features if name != by],
        "columns": options,
        "scenarios": {name: config.scenarios[name] for name in scenarios},
        "output": config.output.model_copy(update={"dir": folder}),
        "email": config.email and config.email.for_segment([]),
    }
    own = config.model_copy(update=changes)
    own._document = copy(config.document)
    own._document.values = _as_written(config.document.values, own)
    return own


def _for_own_levels(options: ColumnOptions, columns: "Columns", name: str) -> ColumnOptions:
    from reportgen.features.expressions import possible_levels  # which loads numpy

    if not (options.levels or options.reference):
        return options
    levels = set(possible_levels(name, columns)) if name in columns else set()
    keys = set(map(options.key_of_level, levels))
    labels = {key: label for key, label in options.levels.items() if key in keys}
    reference = options.reference if options.reference in levels else None
    return options.model_copy(update={"levels": labels, "reference": reference})


def _as_written(values: dict[str, Any], own: Config) -> dict[str, Any]:
    kept = {key: value for key, value in values.items() if key not in _ABOUT_OTHERS}
    if scenarios := kept.get("scenarios"):
        kept["scenarios"] = {name: scenarios[name] for name in own.scenarios}
    if kept.get("columns"):
        kept["columns"] = {
            name: own.columns[found].model_dump(exclude_defaults=True)
            for name in kept["columns"]
            if (found := find_name(str(name), own.columns))
        }
    return kept
