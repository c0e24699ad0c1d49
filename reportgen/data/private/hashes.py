"""A private column's levels as keyed hashes."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.reading import Step
from reportgen.core.syntax import rewritten
from reportgen.core.table import Column, Dataset
from reportgen.data.cells.labels import loose_key

HASH_BYTES = 12


def with_hashes(dataset: Dataset, key: bytes) -> Dataset:
    columns = {
        name: _hashed(column, key) if column.reading.private else column
        for name, column in dataset.columns.items()
    }
    source = dataset.table.source
    if steps := source.steps:
        steps = steps.with_each(lambda step: hashed_step(step, key))
        source = source.model_copy(update={"steps": steps})
    return replace(dataset, table=replace(dataset.table, columns=columns, source=source))


def hashed_step(step: Step, key: bytes) -> Step:
    if step.plain is None:
        return step
    expression, hidden = step.plain
    hashes = {span: f"'{loose_hash(word, key)}'" for span, word in hidden.items()}
    return step.model_copy(update={"expression": rewritten(expression, hashes), "plain": None})


def on_known_hashes(column: Column, known: Sequence[str], key: bytes) -> Column:
    """A column of plain levels on a model's hashes, followed by any that it never saw."""
    codes = {level: code for code, level in enumerate(known)}
    found = []
    for level in column.levels:
        exact = _exact_hash(level, key)
        hashed = exact if exact in codes else loose_hash(level, key)
        found.append(codes.setdefault(hashed, len(codes)))
    values = np.array([*found, -1], np.int32)[column.values]
    return Column(column.reading, values, tuple(codes))


def _hashed(column: Column, key: bytes) -> Column:
    """The levels keep their order, so that no number depends on the key."""
    spellings = Counter(map(loose_key, column.levels))
    # As with any level, 020 meets 20 in new rows, unless the table has both.
    levels = tuple(
        loose_hash(level, key) if spellings[loose_key(level)] == 1 else _exact_hash(level, key)
        for level in column.levels
    )
    return replace(column, levels=levels, plain_levels=column.levels)


def loose_hash(level: str, key: bytes) -> str:
    return _digest(f"~{loose_key(level)}", key)


def _exact_hash(level: str, key: bytes) -> str:
    return _digest(f"={level}", key)


def _digest(text: str, key: bytes) -> str:
    data = text.encode(errors="replace")
    return hashlib.blake2b(data, key=key, digest_size=HASH_BYTES).hexdigest()
