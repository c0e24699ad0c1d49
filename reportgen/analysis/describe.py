"""Descriptive statistics of every column."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen.analysis.beyond_limits import limits_of
from reportgen.core.measurements import Edge
from reportgen.core.parallel import parallel_map
from reportgen.core.reading import ColumnUse
from reportgen.core.result import ColumnSummary, DataSummary
from reportgen.core.table import Column, Dataset
from reportgen.features.profile import Profile
from reportgen.features.response import Response
from reportgen.metrics import effective_rows
from reportgen.models.plan import Plan

MAX_LEVELS_KEPT = 200

Correlate = Callable[[str, str], float]


def describe(dataset: Dataset, plan: Plan, correlate: Correlate) -> tuple[DataSummary, list[Edge]]:
    everything = plan.partition.everything
    encoder = everything.encoder(plan.recipe)

    def describe_one(use: ColumnUse) -> tuple[ColumnSummary, list[Edge]]:
        name, used = use.reading.name, use.role in ("target", "feature")
        column = dataset.columns.get(name) if use.role != "split" else None
        facts: dict[str, Any] = {}
        edges = []
        if use.role == "feature":
            facts |= encoder.own_block(name).encoding.description() | _in_formulas(name, plan)
        if column and column.kind == "category":
            facts |= level_facts(column)
        elif column and column.kind != "text" and (profile := everything.profile(name)):
            facts |= number_facts(profile, with_mean=column.kind == "number")
            if used and column.kind == "number":
                facts["correlation"] = correlate(name, dataset.target)
                facts["used_limits"] = limits_of(column)
                edges = profile.edges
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
    weights = everything.weights(plan.response)
    summary = data_summary(
        dataset,
        plan.keys,
        [column for column, _ in described],
        weighting=dataset.weighting,
        effective_rows=np.nan if weights is None else effective_rows(weights),
    )
    return summary, [edge for _, edges in described for edge in edges]


def data_summary(
    dataset: Dataset, row_keys: np.ndarray, columns: list[ColumnSummary], **more: Any
) -> DataSummary:
    return DataSummary(
        source=dataset.table.source,
        fingerprint=f"{int(row_keys.sum()):016x}",
        rows_read=dataset.rows_read,
        rows_used=len(dataset.y),
        target=dataset.target,
        target_mean=dataset.y.mean(),
        zero_targets=int(np.count_nonzero(dataset.y == 0)),
        columns=columns,
        **more,
    )


def _in_formulas(name: str, plan: Plan) -> dict[str, Any]:
    """A column's reference level or time terms, where only formulas use it."""
    everything = plan.partition.everything
    recipes = [each.setup.recipe for each in plan.contenders if name in each.setup.recipe.features]
    if not recipes or not all(recipe.formula for recipe in recipes):
        return {}
    if everything.columns[name].kind == "date":
        return {"time_terms": ["formula"]}
    if everything.columns[name].kind != "category":
        return {}
    categories = everything.encoder(recipes[0]).categories
    return next((c.description() for c in categories if c.column == name and c.reference), {})


def correlator(dataset: Dataset, plan: Plan) -> Correlate:
    """Pearson's r of two number columns, over the rows that have both."""
    everything = plan.partition.everything
    design = everything.design(plan.recipe)
    factor = everything.factor(design, Response(column=dataset.target))

    def position(name: str) -> int:
        return -1 if name == dataset.target else design.encoder.own_block(name).span.start

    def correlate(first: str, second: str) -> float:
        a, b = dataset.columns[first], dataset.columns[second]
        if a.has_gaps or b.has_gaps or any(map(plan.recipe.stepped_clock, (first, second))):
            both = ~(a.missing() | b.missing())
            if not both.any():
                return np.nan
            return float(np.corrcoef(a.values[both], b.values[both])[0, 1])
        i, j = position(first), position(second)
        covariance = factor.root[:, i] @ factor.root[:, j] / factor.count
        return float(covariance / (factor.spread[i] * factor.spread[j] or np.nan))

    return correlate


def number_facts(profile: Profile, with_mean: bool) -> dict[str, Any]:
    names = ["min", "q1", "median", "q3", "max", "distinct"]
    if with_mean:
        names += ["mean", "std"]
    return {name: getattr(profile, name) for name in names}


def level_facts(column: Column) -> dict[str, Any]:
    counts = column.level_counts()[1:]
    common = np.argsort(-counts, kind="stable")[:MAX_LEVELS_KEPT]
    levels = {column.levels[at]: int(counts[at]) for at in common if counts[at]}
    return {"levels": levels, "distinct": int(np.count_nonzero(counts))}
