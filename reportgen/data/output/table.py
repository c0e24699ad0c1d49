"""Writing the user's rows with added columns."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.core.drafts import draft_for, put_in_place
from reportgen.core.errors import DataError, SetupError
from reportgen.core.names import fold_name
from reportgen.data.arrays import Cells, from_numpy, from_texts
from reportgen.data.batches import Batch
from reportgen.data.output.delimited import write_delimited
from reportgen.data.output.xlsx import write_xlsx

Piece = tuple[Batch, Mapping[str, NDArray[Any]]]
Blocks = Iterator[list[Cells]]


def write_table(path: Path, pieces: Iterable[Piece]) -> None:
    """Writes the whole file, or leaves what was at `path` as it was."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".tsv", ".parquet", ".xlsx", ".jsonl"):
        raise DataError(f"{path}: the name should end in .csv, .tsv, .parquet, .xlsx or .jsonl.")
    remaining = iter(pieces)
    if (first := next(remaining, None)) is None:
        raise DataError(f"{path}: there are no rows to write. Check the input.")
    batch, added = first
    check_clash(batch, added)
    # Text and spreadsheets can repeat or omit a name, as the user's file may have.
    header, names = [*batch.raw.header, *added], [*batch.names, *added]
    blocks = (
        [*each.cells(), *map(_as_cells, more.values())] for each, more in chain([first], remaining)
    )
    has_points = all(column.reading.decimal != "," for column in batch.columns.values())
    writers: dict[str, Callable[[Path], None]] = {
        ".csv": lambda draft: write_delimited(draft, header, blocks, ","),
        ".tsv": lambda draft: write_delimited(draft, header, blocks, "\t"),
        ".parquet": lambda draft: _write_parquet(draft, names, blocks),
        ".jsonl": lambda draft: _write_jsonl(draft, names, blocks),
        ".xlsx": lambda draft: write_xlsx(
            draft, header, blocks, batch.raw.source.format in ("text", "html"), has_points
        ),
    }
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft_for(path) as draft:
            writers[suffix](draft)
            put_in_place(draft, path)
    except OSError as error:
        raise SetupError(
            f"{path}: cannot be written ({error.strerror or error}). Check the folder and its "
            "free space, and close the file if it is open."
        ) from None


def check_clash(batch: Batch, added: Iterable[str]) -> None:
    taken = set(map(fold_name, added))
    if clashing := [name for name in batch.names if fold_name(name) in taken]:
        listed = ", ".join(f"'{name}'" for name in clashing)
        raise DataError(
            f"{batch.raw.source.name}: already has a column named {listed}, which the output "
            "adds. Rename or remove it."
        )


def _as_cells(values: NDArray[Any]) -> Cells:
    if values.dtype.kind in "fiub":
        return from_numpy(np.asarray(values))
    return from_texts([text or "" for text in values.tolist()])


def _write_parquet(path: Path, names: list[str], blocks: Blocks) -> None:
    import pyarrow.parquet as pq

    tables = (pa.table(block, names=names) for block in blocks)
    first = next(tables)
    # Trying a dictionary on measurements takes longer than writing them.
    coded = [field.name for field in first.schema if not pa.types.is_floating(field.type)]
    with path.open("wb") as file, pq.ParquetWriter(file, first.schema, use_dictionary=coded) as out:
        for table in chain([first], tables):
            out.write_table(table)


def _write_jsonl(path: Path, names: list[str], blocks: Blocks) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for block in blocks:
            columns = ([_finite(value) for value in cells.to_pylist()] for cells in block)
            for row in zip(*columns, strict=True):
                file.write(encode(dict(zip(names, row, strict=True))) + "\n")


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value
