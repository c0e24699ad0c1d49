"""Rows whose outcome a level or a term settles without error. They tell nothing of the rest."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reportgen.core.inference import Separation
from reportgen.core.parallel import over_blocks
from reportgen.core.table import Columns, Floats, Rows
from reportgen.core.terms import MISSING_LEVEL
from reportgen.features.design import Design
from reportgen.features.encodings import CategoryEncoding, Encoding
from reportgen.features.response import Response
from reportgen.features.sample import Sample

LEVELS_NAMED = 5  # of one column; more are counted

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Separated:
    kept: Rows
    found: list[Separation]


def find_separation(
    sample: Sample, design: Design, response: Response, has_intercept: bool
) -> Separated:
    """Leaving some rows out can leave others one-sided, so it goes on until none is."""
    columns, rows = sample.columns, sample.ascending()
    categories = [e for e in design.encoder.encodings if isinstance(e, CategoryEncoding)]
    levels: list[Counter[int]] = [Counter() for _ in categories]
    of_terms: list[Separation] = []
    while len(rows):
        before = len(rows)
        for category, found in zip(categories, levels, strict=True):
            codes = category.read(columns).values[rows] + 1
            settled = _one_sided(codes, response.actual(columns, rows) > 0, response)
            found.update(codes[settled].tolist())
            rows = rows[~settled]
        if len(rows) == before:
            split = has_intercept and next(_splits(design, columns, rows, response), None)
            if not split:
                break
            of_terms.append(split[0])
            rows = rows[~split[1]]
    named = [e for c, found in zip(categories, levels, strict=True) for e in _of(c, found, columns)]
    return Separated(rows, named + of_terms)


def _one_sided(codes: Rows, is_event: Flags, response: Response) -> Flags:
    counts, events = np.bincount(codes), np.bincount(codes, is_event)
    return ((events == 0) | ((events == counts) & (response.link == "logit")))[codes]


def _is_private(encoding: Encoding, columns: Columns) -> bool:
    return any(columns[name].reading.private for name in encoding.sources)


def _of(category: CategoryEncoding, rows: Counter[int], columns: Columns) -> list[Separation]:
    sources = list(category.sources)
    if rows and (len(rows) > LEVELS_NAMED or _is_private(category, columns)):
        return [Separation(columns=sources, levels=len(rows), rows=rows.total())]
    names = (MISSING_LEVEL, *category.read(columns).levels)
    return [
        Separation(columns=sources, term=f"{category.column}[{names[code]}]", levels=1, rows=count)
        for code, count in sorted(rows.items())
    ]


def _splits(
    design: Design, columns: Columns, rows: Rows, response: Response
) -> Iterator[tuple[Separation, Flags]]:
    """Terms that have all the events on one side of a value, and the rest on the other.

    A count can be any size, so under a log link the events must all lie at that value.
    """
    is_event = response.actual(columns, rows) > 0
    if is_event.all() or not is_event.any():
        return

    def extremes(part: slice) -> Floats:
        matrix, own = design.matrix(columns, rows[part]), is_event[part]
        sides = matrix[own], matrix[~own]
        return np.array([[x.max(0, initial=-np.inf), -x.min(0, initial=np.inf)] for x in sides])

    events, others = over_blocks(len(rows), design.width, extremes, lambda a, b: np.maximum(a, b))
    is_fixed = (events[0] == -events[1]) | (response.link == "logit")
    for side, sign in enumerate((1, -1)):
        least_event, most_other = -events[1 - side], others[side]
        splits = is_fixed & (most_other <= least_event) & (events[side] > -others[1 - side])
        for at in np.flatnonzero(splits):
            block = next(each for each in design.encoder.blocks if at < each.span.stop)
            values = sign * block.encoding.matrix(columns, rows)[:, at - block.span.start]
            settled = values < least_event[at]
            if response.link == "logit":
                settled |= values > most_other[at]
            term = None if _is_private(block.encoding, columns) else design.terms[at].name
            sources = list(block.encoding.sources)
            yield Separation(columns=sources, term=term, rows=int(settled.sum())), settled
