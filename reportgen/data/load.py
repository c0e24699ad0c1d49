"""From a config to the typed rows and columns that the models use."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from reportgen.config.references import bind_columns, model_columns
from reportgen.config.schema import Config
from reportgen.core.errors import DataError
from reportgen.core.reading import ColumnUse
from reportgen.core.table import Column, Dataset, Table
from reportgen.data.column_plan import PRIVATE, ColumnPlan
from reportgen.data.layout.header import check_width
from reportgen.data.layout.summaries import summary_rows
from reportgen.data.layout.tidy import blank_cells
from reportgen.data.markers import is_blank
from reportgen.data.raw import RawTable
from reportgen.data.sources.frames import read_frame
from reportgen.data.sources.reader import Reader
from reportgen.data.target import check_one_table, check_target

if TYPE_CHECKING:
    import pandas as pd

LONG = 100_000  # rows


def load_dataset(config: Config, frame: "pd.DataFrame | None" = None) -> tuple[Config, Dataset]:
    """The config with its columns spelled as the table spells them, and the table."""
    with ExitStack() as cleanup:
        cleanup.callback(pa.default_memory_pool().release_unused)
        reader = Reader(config.data, [config.target], cleanup, config.compute.jobs)
        return _load(config, reader.whole() if frame is None else read_frame(frame))


def _load(config: Config, raw: RawTable) -> tuple[Config, Dataset]:
    check_width(len(raw.header), raw.source.name)
    if not len(raw):
        raise DataError(f"{raw.source.name}: has no rows below its header. Check what writes it.")
    positions = {
        name: index
        for index, name in enumerate(raw.names())
        if not (is_blank(raw.header[index]) and blank_cells(raw.column(index)).all())
    }
    config = bind_columns(config, positions)
    named = {name for spec in config.models for name in model_columns(spec, positions)}
    plan = ColumnPlan(
        config, raw, positions, named, set(config.features or ()), set(config.exclude)
    )
    outcomes = plan.read_all()
    target = outcomes[config.target]
    assert isinstance(target, Column)
    typed = {name: each for name, each in outcomes.items() if isinstance(each, Column)}
    check_one_table(target, raw, [positions[n] for n in typed if typed[n].kind == "number"])
    summaries = summary_rows(target, typed.values(), raw)
    has_target = ~(target.missing() | summaries)
    notes = int(summaries.sum())
    missing_targets = len(raw) - notes - int(has_target.sum())
    rows = None if has_target.all() else np.flatnonzero(has_target)
    check_target(target if rows is None else target.take(rows), raw.source.name)
    del target, typed

    columns, uses, newest = {}, [], {}
    for name in positions:  # each column is let go as its shorter copy is made
        column, use = plan.settle(name, outcomes.pop(name), rows)
        if use.role == "target":
            use = use.model_copy(update={"missing": missing_targets})
        if column and use.role not in PRIVATE:
            columns[name] = column
        if column and column.kind == "date" and not column.reading.time_of_day:
            newest[name] = float(np.fmax.reduce(column.values, initial=-np.inf))
        uses.append(use)
        if rows is not None and len(rows) > LONG:
            pa.default_memory_pool().release_unused()  # numpy cannot reuse what Arrow has freed
    features = [use.reading.name for use in uses if use.role == "feature"]
    if not features:
        raise _no_features(uses, raw.source.name)
    counts = {"empty_columns": len(raw.header) - len(positions)}
    source = raw.source.model_copy(update=counts | {"note_rows": raw.source.note_rows + notes})
    starts = {file: int(has_target[:start].sum()) for file, start in raw.file_starts.items()}
    table = Table(
        columns, raw.row_numbers if rows is None else raw.row_numbers[rows], source, starts
    )
    newest_date = newest.get(config.split.column or "", max(newest.values(), default=None))
    return config, Dataset(table, config.target, features, uses, len(raw) - notes, newest_date)


def _no_features(uses: list[ColumnUse], source_name: str) -> DataError:
    others = [use for use in uses if use.role != "target"]
    reasons = ", ".join(f"'{f.reading.name}' ({f.role.replace('_', ' ')})" for f in others[:12])
    return DataError(
        f"{source_name}: no column is left to predict from. "
        + (
            f"Set aside: {reasons}. To use one anyway, list it in features."
            if others
            else "Add one, or set data.delimiter if the columns were not told apart."
        )
    )
