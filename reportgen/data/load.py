"""From a config to the rows and columns that the models use.

`load_typed` reads and types the cells, once. `give_roles` then makes one report's dataset of
them, or of some of their rows.
"""

from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from reportgen.config.document import Mistake, noting
from reportgen.config.references import bind_columns
from reportgen.config.schema import Config
from reportgen.core.errors import DataError
from reportgen.core.table import Dataset
from reportgen.data.arrays import Mask
from reportgen.data.cells.table import labelled_for_steps, type_columns
from reportgen.data.coded_inputs import blank_codes
from reportgen.data.layout.column_names import check_width
from reportgen.data.layout.second_table import check_one_table
from reportgen.data.layout.summaries import summary_rows
from reportgen.data.layout.tidy import blank_cells
from reportgen.data.markers import is_blank
from reportgen.data.raw import RawTable
from reportgen.data.roles.dataset import give_roles
from reportgen.data.sources.dataframe import read_frame
from reportgen.data.sources.reader import Reader
from reportgen.data.steps.apply import apply_steps
from reportgen.data.steps.binding import bind_steps, stand_ins
from reportgen.data.typed import TypedTable

if TYPE_CHECKING:
    import pandas as pd


def load_dataset(
    config: Config, frame: "pd.DataFrame | None" = None, most_terms: int | None = None
) -> tuple[Config, Dataset]:
    """A table that is sure to make over `most_terms` terms is refused as soon as that shows."""
    config, typed = load_typed(config, frame, most_terms)
    return config, give_roles(config, typed, spend=True)


def load_typed(
    config: Config, frame: "pd.DataFrame | None" = None, most_terms: int | None = None
) -> tuple[Config, TypedTable]:
    """The config with its columns spelled as the table spells them, and the table."""
    with ExitStack() as cleanup:
        cleanup.callback(pa.default_memory_pool().release_unused)
        is_korean = config.language == "ko"
        reader = Reader(config.data, stand_ins(config), cleanup, config.compute.jobs, is_korean)
        return _typed(config, reader.whole() if frame is None else read_frame(frame), most_terms)


def _typed(config: Config, raw: RawTable, most_terms: int | None) -> tuple[Config, TypedTable]:
    check_width(len(raw.header), raw.source.name)
    if not len(raw):
        raise DataError(f"{raw.source.name}: has no rows below its header. Check what writes it.")
    positions = {
        name: index
        for index, name in enumerate(raw.names())
        if not (is_blank(raw.header[index]) and blank_cells(raw.column(index)).all())
    }
    config = _bound(config, list(positions))
    typed = type_columns(config, raw, positions, most_terms)
    labelled = labelled_for_steps(config, typed, raw, positions)
    summaries = _summaries(typed, stand_ins(config), raw, positions)
    counts = {
        "empty_columns": len(raw.header) - len(positions),
        "note_rows": raw.source.note_rows + int(summaries.sum()),
    }
    typed = replace(typed, source=raw.source.model_copy(update=counts))
    typed = typed.take(~summaries, spend=True)
    blank_codes(config, typed.columns, len(typed))
    if not (config.where or config.derive):
        return config, typed
    rows = np.flatnonzero(~summaries)
    return apply_steps(config, typed, {name: each.take(rows) for name, each in labelled.items()})


def _bound(config: Config, names: list[str]) -> Config:
    mistakes: list[Mistake] = []
    with noting(mistakes):
        config = bind_steps(config, names)
    with noting(mistakes):
        config = bind_columns(config, [*names, *config.derive])
    if mistakes:
        raise config.document.error(mistakes)
    return config


def _summaries(
    typed: TypedTable, targets: list[str], raw: RawTable, positions: dict[str, int]
) -> Mask:
    """The part of the layout that only typed cells can show."""
    columns = [column for name, column in typed.columns.items() if name not in typed.unreadable]
    numbers = [positions[column.name] for column in columns if column.kind == "number"]
    candidates = [column for column in columns if column.name in targets]
    if not candidates:
        return np.zeros(len(raw), bool)
    target = min(candidates, key=lambda each: (each.kind != "number", targets.index(each.name)))
    check_one_table(target, raw, numbers)
    if target.kind != "number":
        return np.zeros(len(raw), bool)
    return summary_rows(target, columns, raw)
