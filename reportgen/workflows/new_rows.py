"""New rows as a stored model needs them: read, derived from, and on its levels."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from reportgen.config.source import Source
from reportgen.core.reading import ColumnReading
from reportgen.core.table import Columns
from reportgen.data.batches import Batch, read_batches
from reportgen.data.cells.labels import KnownLevels
from reportgen.data.private.hashes import loose_hash, on_known_hashes
from reportgen.data.steps.new_columns import outside_where, with_derived
from reportgen.models.predictor import OUTSIDE_WHERE, Flags, Predictor

if TYPE_CHECKING:
    import pandas as pd


def new_rows(
    model: Predictor, wanted: list[ColumnReading], source: "Source | pd.DataFrame", jobs: int | None
) -> Iterator[tuple[Batch, Columns, dict[str, Flags]]]:
    """Each batch with at least the wanted columns, and with any caution about `where`."""
    needed, optional = _source_columns(model, wanted)
    hash_of = partial(loose_hash, key=model.key) if model.key else None
    for batch in read_batches(source, needed, model.levels, jobs, optional):
        columns, cautions = dict(batch.columns), {}
        if steps := model.steps:
            columns = with_derived(steps, columns, len(batch), hash_of)
            cautions[OUTSIDE_WHERE] = outside_where(steps, columns, len(batch), hash_of)
            for name in model.levels.keys() & steps.derived.keys():
                columns[name] = KnownLevels(model.levels[name]).match(columns[name])
        for name, known in model.hashed_levels.items():
            assert model.key  # a model that has hashes is not loaded without it
            columns[name] = on_known_hashes(columns[name], known, model.key)
        yield batch, columns, cautions


def _source_columns(
    model: Predictor, wanted: list[ColumnReading]
) -> tuple[list[ColumnReading], list[ColumnReading]]:
    """Those that new rows must have, and those that only `where` reads."""
    if (steps := model.steps) is None:
        return wanted, []
    readings = {each.name: each for each in (*steps.readings, *wanted)}
    needed = steps.behind([each.name for each in wanted])
    tested = steps.behind(steps.where.inputs) if steps.where else []
    # Read backwards, the model's input is what new rows do not know.
    skipped = {*needed, *steps.derived, *steps.behind([each.name for each in model.readings])}
    return (
        [readings[name] for name in needed if name not in steps.derived],
        [readings[name] for name in tested if name not in skipped],
    )
