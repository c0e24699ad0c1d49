"""The statistics of a number or date column, from one sort of it."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.measurements import Edge
from reportgen.core.table import Column, Floats

NEIGHBOURS = 5
MAX_CODES = 4  # 96 to 99
MAX_STRAY_ROWS = 2
MIN_ROWS_BEHIND_A_STRAY = 5


@dataclass(frozen=True)
class Profile:
    min: float
    q1: float
    median: float
    q3: float
    max: float
    mean: float
    std: float
    distinct: int
    edges: list[Edge]


def profile_of(column: Column) -> Profile | None:
    """None for a column without values."""
    ordered = np.sort(column.values)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    if not len(ordered):
        return None
    distinct = 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))
    mean = float(ordered.mean() if distinct > 1 else ordered[0])
    centred = ordered - mean
    return Profile(
        min=_quantile(ordered, 0),
        q1=_quantile(ordered, 0.25),
        median=_quantile(ordered, 0.5),
        q3=_quantile(ordered, 0.75),
        max=_quantile(ordered, 1),
        mean=mean,
        std=float(np.sqrt(centred @ centred / (len(ordered) - 1 or np.nan))),
        distinct=distinct,
        edges=_edges(column.name, ordered, distinct),
    )


def _quantile(ordered: Floats, share: float) -> float:
    below, fraction = divmod(share * (len(ordered) - 1), 1)
    low, high = ordered[int(below)], ordered[min(int(below) + 1, len(ordered) - 1)]
    return float(low + fraction * (high - low))


def _edges(name: str, ordered: Floats, distinct: int) -> list[Edge]:
    if distinct <= 2:
        return []
    edges = []
    for is_top in (False, True):
        if is_top and (codes := _codes_above_a_scale(name, ordered, distinct)):
            edges += codes
            continue
        outer = _edge(name, ordered, distinct, is_top)
        edges.append(outer)
        # A stray beyond it must not hide a marker or a cap.
        if distinct > 3 and outer.rows <= MAX_STRAY_ROWS:
            rest = ordered[: -outer.rows] if is_top else ordered[outer.rows :]
            inner = _edge(name, rest, distinct - 1, is_top)
            if inner.rows >= MIN_ROWS_BEHIND_A_STRAY:
                edges.append(inner)
    return edges


def _codes_above_a_scale(name: str, ordered: Floats, distinct: int) -> list[Edge]:
    """98 and 99 would hide each other, so each is set against the scale alone."""
    start = int(ordered.searchsorted(ordered[-1] - MAX_CODES, "right"))
    rest = ordered[:start]
    if not 0 < start < len(ordered) or ordered[start] - rest[-1] <= rest[-1] - rest[0]:
        return []
    codes, counts = np.unique(ordered[start:], return_counts=True)
    points = distinct - len(codes)
    if not 2 <= len(codes) <= MAX_CODES or points < 2 or (codes % 1).any():
        return []
    return [
        _edge(name, np.append(rest, np.full(count, code)), points + 1, is_top=True)
        for code, count in zip(codes, counts, strict=True)
    ]


def _edge(name: str, ordered: Floats, distinct: int, is_top: bool) -> Edge:
    neighbours = min(NEIGHBOURS, distinct - 1)
    values, ends = [], [0]  # from the edge inwards
    for _ in range(neighbours + 1):
        values.append(float(ordered[-1 - ends[-1] if is_top else ends[-1]]))
        place = int(ordered.searchsorted(values[-1], "left" if is_top else "right"))
        ends.append(len(ordered) - place if is_top else place)
    rest = ordered[: -ends[1]] if is_top else ordered[ends[1] :]
    return Edge(
        column=name,
        is_top=is_top,
        value=values[0],
        rows=ends[1],
        neighbour_rows=(ends[-1] - ends[1]) / neighbours,
        gap=abs(values[1] - values[0]),
        step=abs(values[-1] - values[1]) / (neighbours - 1),
        spread=_quantile(rest, 0.95) - _quantile(rest, 0.05),
        rest_min=float(rest[0]),
        rest_max=float(rest[-1]),
        distinct=distinct,
    )
