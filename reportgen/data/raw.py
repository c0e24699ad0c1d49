"""A table's cells as its source holds them, before any is given a meaning."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.core.errors import DataError
from reportgen.core.names import fold_name
from reportgen.core.reading import SourceReading
from reportgen.core.table import file_of_row
from reportgen.data.arrays import (
    Cells,
    Mask,
    as_mixed,
    as_text,
    chunks_of,
    decoded,
    from_numpy,
    from_texts,
    is_numeric,
    is_text,
)
from reportgen.data.layout.column_names import unique_names

COUNTS = ("rows_above_header", "empty_rows", "note_rows", "hidden_rows")
_PLACES = {"text": "line {}", "jsonl": "line {}", "json": "item {} of its list"}


@dataclass(frozen=True)
class Variable:
    """What a Stata, SPSS or SAS file says of a column."""

    label: str | None = None
    value_labels: dict[str, str] = field(default_factory=dict)  # by code
    is_category: bool = False  # every value has a label, and not only the ends of a scale
    missing: list[str] = field(default_factory=list)  # codes, which new rows may hold too


@dataclass(frozen=True, eq=False)
class RawTable:
    header: list[str]  # as written: a name may be empty or repeated
    column: Callable[[int], Cells]  # by position; a Parquet file's is read only when asked for
    row_numbers: NDArray[np.int64]
    source: SourceReading
    file_starts: dict[str, int] = field(default_factory=dict)
    variables: dict[str, Variable] = field(default_factory=dict)  # by name

    def __len__(self) -> int:
        return len(self.row_numbers)

    def names(self) -> list[str]:
        return unique_names(self.header)

    def place(self, row: int) -> str:
        """The file and line of a row, for a message."""
        file = file_of_row(self.file_starts, row) or self.source.name
        return f"{file}, {place_in(self.source, self.row_numbers[row])}"

    def loaded(self) -> "RawTable":
        """The table with its cells in memory, so that it can outlive its file."""
        columns = [self.column(index) for index in range(len(self.header))]
        return replace(self, column=columns.__getitem__)

    def outline(self) -> "RawTable":
        """The names and types, without the rows."""
        columns = [pa.nulls(0, self.column(index).type) for index in range(len(self.header))]
        return RawTable(self.header, columns.__getitem__, numbered(0), self.source)

    def with_constants(self, constants: dict[str, str]) -> "RawTable":
        """The table with a further column of one text for each name that it lacks."""
        added = {name: text for name, text in constants.items() if name not in self.header}
        if not added:
            return self
        width, texts = len(self.header), from_texts(list(added.values()))

        def column(index: int) -> Cells:
            if index < width:
                return self.column(index)
            return pa.repeat(texts[index - width], len(self))

        return replace(self, header=[*self.header, *added], column=column)

    def without(self, rows: Mask, counted_as: str) -> "RawTable":
        """The table less some rows, which are added to one of the source's counts."""
        if not rows.any():
            return self
        kept = np.flatnonzero(~rows)
        if len(kept) and kept[-1] - kept[0] + 1 == len(kept):
            columns = [self.column(i).slice(kept[0], len(kept)) for i in range(len(self.header))]
        else:
            keep = from_numpy(~rows)
            columns = [self.column(i).filter(keep) for i in range(len(self.header))]
        count = getattr(self.source, counted_as) + int(rows.sum())
        source = self.source.model_copy(update={counted_as: count})
        return RawTable(self.header, columns.__getitem__, self.row_numbers[kept], source)


def place_in(source: SourceReading, number: int) -> str:
    """A row's number, with the word for what the source counts."""
    return _PLACES.get(source.format, "row {}").format(number)


def numbered(rows: int, first: int = 1) -> NDArray[np.int64]:
    return np.arange(first, first + rows, dtype=np.int64)


def stack(parts: Sequence[RawTable]) -> RawTable:
    """One table below another, with columns matched by name. An absent column is missing."""
    if len(parts) == 1:
        return parts[0]
    header, positions = _align(parts)

    starts = np.cumsum([0, *map(len, parts)]).tolist()
    holders = defaultdict(list)  # the parts that have each column
    for number, at in enumerate(positions):
        for index in at:
            holders[index].append(number)

    def column(index: int) -> Cells:
        pieces, filled = [], 0
        for number in holders[index]:
            if starts[number] > filled:
                pieces.append(pa.nulls(starts[number] - filled))
            pieces.append(parts[number].column(positions[number][index]))
            filled = starts[number + 1]
        if starts[-1] > filled:
            pieces.append(pa.nulls(starts[-1] - filled))
        return concatenate(pieces)

    counts = {key: sum(getattr(part.source, key) for part in parts) for key in COUNTS}
    rows = np.concatenate([part.row_numbers for part in parts])
    source = parts[0].source.model_copy(update=counts)
    return RawTable(header, column, rows, source, variables=_joint_variables(parts))


def _joint_variables(parts: Sequence[RawTable]) -> dict[str, Variable]:
    joint: dict[str, Variable] = {}
    for part in parts:
        for name, variable in part.variables.items():
            known = joint.setdefault(name, variable)
            labels = variable.value_labels | known.value_labels
            if any(labels[code] != label for code, label in variable.value_labels.items()):
                raise DataError(
                    f"{part.source.name}, column '{name}': its codes have other labels than in "
                    "the files before it. Give them the same codes, or narrow the pattern."
                )
            is_category = known.is_category and variable.is_category
            joint[name] = replace(known, value_labels=labels, is_category=is_category)
    return joint


def conformed(parts: Iterator[RawTable], outlines: list[RawTable]) -> Iterator[RawTable]:
    """The parts one at a time, each with the columns and types that `stack` would give them all."""
    joint = stack(outlines).loaded()
    expected = zip(outlines, _align(outlines)[1], strict=True)
    for part in parts:
        outline, at = next(expected, (None, {}))
        if outline is None or part.header != outline.header:
            raise DataError(f"{part.source.name}: changed while it was being read. Try again.")
        columns = [
            concatenate([joint.column(i), part.column(at[i]) if i in at else pa.nulls(len(part))])
            for i in range(len(joint.header))
        ]
        yield replace(part, header=joint.header, column=columns.__getitem__)


def stack_files(files: dict[str, RawTable], name: str) -> RawTable:
    parts = list(files.values())
    starts = np.cumsum([0, *map(len, parts)]).tolist()
    table = stack(parts)
    source = table.source.model_copy(update={"name": name, "files": len(parts)})
    return replace(table, source=source, file_starts=dict(zip(files, starts, strict=False)))


def concatenate(pieces: list[Cells]) -> Cells:
    pieces = pieces if len({piece.type for piece in pieces}) == 1 else list(map(decoded, pieces))
    kinds = {piece.type for piece in pieces} - {pa.null()}
    kind: Any = next(iter(kinds), pa.null())
    if len(kinds) > 1:
        if all(is_text(each) or (not is_numeric(each) and not each.num_fields) for each in kinds):
            pieces = [as_text(piece) for piece in pieces]
        else:
            pieces = [as_mixed(piece) for piece in pieces]
        kind = pieces[0].type
    filled = [piece if piece.type == kind else pa.nulls(len(piece), kind) for piece in pieces]
    return pa.chunked_array([chunk for piece in filled for chunk in chunks_of(piece)], kind)


def _align(parts: Sequence[RawTable]) -> tuple[list[str], list[dict[int, int]]]:
    """The joint header, and for each part where it holds each joint column."""
    header = list(parts[0].header)
    own = {index: index for index in range(len(header))}
    exact = {name: index for index, name in enumerate(parts[0].names())}
    folded = {fold_name(name): index for name, index in exact.items()}
    positions = []
    for part in parts:
        if part.header == parts[0].header:
            positions.append(own)
            continue
        names = part.names()
        at = {exact[name]: index for index, name in enumerate(names) if name in exact}
        for index, name in enumerate(names):
            if name in exact:
                continue
            joint = folded.get(fold_name(name))
            if joint is None or joint in at:
                joint = exact[name] = folded[fold_name(name)] = len(header)
                header.append(part.header[index])
            at[joint] = index
        positions.append(at)
    return header, positions
