"""Descriptive statistics of every column, from one sort of each."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen.core.measurements import Edge
from reportgen.core.parallel import parallel_map
from reportgen.core.reading import ColumnUse
from reportgen.core.result import ColumnSummary, DataSummary
from reportgen.core.table import Column, Dataset, Floats
from reportgen.features.encoder import Recipe
from reportgen.features.encodings import CategoryEncoding, DateEncoding, Encoding
from reportgen.features.identity import Keys
from reportgen.features.sample import Sample

MAX_LEVELS_KEPT = 200
NEIGHBOURS = 5

Correlate = Callable[[str, str], float]


def describe(
    dataset: Dataset, everything: Sample, recipe: Recipe, keys: Keys, correlate: Correlate
) -> tuple[DataSummary, list[Edge]]:
    encodings = {each.column: each for each in everything.encoder(recipe).encodings}

    def describe_one(use: ColumnUse) -> tuple[ColumnSummary, list[Edge]]:
        name, used = use.reading.name, use.role in ("target", "feature")
        column = dataset.columns.get(name) if use.role != "split" else None
        facts: dict[str, Any] = _encoding_facts(encodings.get(name))
        edges = []
        if column and column.kind == "category":
            facts |= _level_facts(column)
        elif column and column.kind != "text" and len(ordered := _ordered(column)):
            facts |= _number_facts(ordered, with_mean=column.kind == "number")
            if used and column.kind == "number":
                facts["correlation"] = correlate(name, dataset.target)
                edges = _edges(name, ordered, facts["distinct"])
        summary = ColumnSummary(
            name=name,
            kind=use.reading.kind,
            role=use.role,
            used=used,
            missing=use.missing,
            reading=use.reading,
            **facts,
        )
        return summary, edges

    described = parallel_map(describe_one, dataset.uses)
    summary = DataSummary(
        source=dataset.table.source,
        fingerprint=f"{int(keys.sum()):016x}",
        rows_read=dataset.rows_read,
        rows_used=len(dataset.y),
        target=dataset.target,
        target_mean=dataset.y.mean(),
        zero_targets=int(np.count_nonzero(dataset.y == 0)),
        columns=[column for column, _ in described],
    )
    return summary, [edge for _, edges in described for edge in edges]


def correlator(dataset: Dataset, everything: Sample, recipe: Recipe) -> Correlate:
    """Pearson's r of two number columns, over the rows that have both."""
    design = everything.design(recipe)
    summary = everything.summary(design, None)
    at = {name: span.start for name, span in design.encoder.spans.items()} | {dataset.target: -1}

    def correlate(first: str, second: str) -> float:
        a, b = dataset.columns[first], dataset.columns[second]
        if a.has_gaps or b.has_gaps:
            both = ~(a.missing() | b.missing())
            return (
                float(np.corrcoef(a.values[both], b.values[both])[0, 1]) if both.any() else np.nan
            )
        product = summary.root[:, at[first]] @ summary.root[:, at[second]] / summary.count
        return float(product / (summary.spread[at[first]] * summary.spread[at[second]] or np.nan))

    return correlate


def _ordered(column: Column) -> Floats:
    ordered = np.sort(column.values)
    return ordered[: np.searchsorted(ordered, np.nan)]


def _quantile(ordered: Floats, share: float) -> float:
    below, fraction = divmod(share * (len(ordered) - 1), 1)
    low, high = ordered[int(below)], ordered[min(int(below) + 1, len(ordered) - 1)]
    return float(low + fraction * (high - low))


def _number_facts(ordered: Floats, with_mean: bool) -> dict[str, Any]:
    shares = {"min": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1}
    facts: dict[str, Any] = {name: _quantile(ordered, share) for name, share in shares.items()}
    facts["distinct"] = 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))
    if with_mean:
        facts["mean"] = float(ordered.mean()) if facts["distinct"] > 1 else facts["min"]
        centred = ordered - facts["mean"]
        facts["std"] = np.sqrt(centred @ centred / (len(ordered) - 1 or np.nan))
    return facts


def _level_facts(column: Column) -> dict[str, Any]:
    counts = np.bincount(column.values + 1, minlength=len(column.levels) + 1)[1:]
    common = np.argsort(-counts, kind="stable")[:MAX_LEVELS_KEPT]
    levels = {column.levels[at]: int(counts[at]) for at in common if counts[at]}
    return {"levels": levels, "distinct": int(np.count_nonzero(counts))}


def _encoding_facts(encoding: Encoding | None) -> dict[str, Any]:
    if isinstance(encoding, CategoryEncoding):
        return {"reference": encoding.reference, "pooled_levels": len(encoding.pooled)}
    if isinstance(encoding, DateEncoding):
        return {"time_terms": [*(["trend"] * (encoding.origin is not None)), *encoding.cycles]}
    return {}


def _edges(name: str, ordered: Floats, distinct: int) -> list[Edge]:
    edges = []
    for is_top in (False, True) if distinct > 2 else ():
        edges.append(_edge(name, ordered, distinct, is_top))
        if distinct > 3 and edges[-1].rows < 3:  # a stray beyond it must not hide a marker or a cap
            inner = ordered[: -edges[-1].rows] if is_top else ordered[edges[-1].rows :]
            if (second := _edge(name, inner, distinct - 1, is_top)).rows >= 5:
                edges.append(second)
    return edges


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
