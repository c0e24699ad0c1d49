"""The overview's numbers, and the files of its run."""

import math
from datetime import datetime
from functools import partial

import numpy as np

from reportgen.analysis.heterogeneity import compare_effects, means_may_be_equal
from reportgen.core.hash_key import key_id
from reportgen.core.letter import Letter, RunSummary
from reportgen.core.reading import ColumnReading, Role
from reportgen.core.result import ColumnSummary, DataSummary
from reportgen.core.segments import Coming, Overview, SegmentEntry
from reportgen.data.private.hashes import hashed_step
from reportgen.data.roles.weighting import weighted_rows
from reportgen.render.report import Documents
from reportgen.store.names import CHART, FORECAST, LETTER, OVERVIEW, RESULTS, SUMMARY
from reportgen.workflows.archive import versions
from reportgen.workflows.segments.division import Division
from reportgen.workflows.segments.forecasts import combined_csv, shared_periods
from reportgen.workflows.segments.one import Outcome


def overview_of(
    division: Division,
    outcomes: dict[str, Outcome],
    earlier: Overview | None,
    run_id: str,
    created: datetime,
) -> Overview:
    reported = [each.entry.figures for each in outcomes.values() if each.entry.figures]
    coming = shared_periods(reported)
    entries = _entries(division, outcomes, earlier, coming)
    sound = {e.value: e.figures for e in entries if e.figures and e.figures.is_sound}
    means = [(each.mean, each.mean_error, each.units) for each in sound.values()]
    steps = division.typed.source.steps
    needs_key = steps and any(each.reading.private for each in division.typed.columns.values())
    # In a fixed order, so that the same data gives the same comparisons.
    model, comparisons = compare_effects({v: outcomes[v].estimates for v in sorted(sound)})
    used = {name for outcome in outcomes.values() for name in outcome.features}
    return Overview(
        run_id=run_id,
        created=created,
        versions=versions(),
        by=division.typed.columns[division.by.column].reading,
        min_rows=division.by.min_rows,
        data=_whole_table(division, used),
        structure=division.structure,
        focus=division.config.focus,
        segments=entries,
        forecast=coming,
        quantile=next((each.quantile for each in outcomes.values() if each.quantile), None),
        key_id=key_id(division.key) if needs_key else None,
        means_may_be_equal=not coming and means_may_be_equal(*np.reshape(means, (-1, 3)).T),
        compared_model=model,
        comparisons=comparisons,
    )


def _entries(
    division: Division,
    outcomes: dict[str, Outcome],
    earlier: Overview | None,
    coming: Coming | None,
) -> list[SegmentEntry]:
    before = {e.dir: e for e in (earlier.segments if earlier else []) if e.status != "vanished"}
    entries = []
    for value, outcome in outcomes.items():
        is_new = earlier is not None and before.pop(outcome.entry.dir, None) is None
        facts = {"rows": division.rows[value], "is_new": is_new}
        entries.append(outcome.entry.model_copy(update=facts))
    entries += [SegmentEntry(value=e.value, status="vanished", dir=e.dir) for e in before.values()]

    def rank(entry: SegmentEntry) -> tuple[float, str]:
        figures = entry.figures
        return -figures.measure if figures and figures.is_ranked(coming) else math.inf, entry.value

    return sorted(entries, key=rank)


def _whole_table(division: Division, features: set[str]) -> DataSummary:
    """Only of the columns that some report describes."""
    typed, target = division.typed, division.config.target
    roles: dict[str, Role] = dict.fromkeys(features, "feature")
    _, weighting = weighted_rows(division.config, typed, ~typed.columns[target].missing())
    roles |= {each.column: each.key for each in weighting}
    roles |= {division.by.column: "split", target: "target"}
    columns = [
        _summary(column.reading, roles[name], int(np.count_nonzero(column.missing())))
        for name, column in typed.columns.items()
        if name in roles
    ]
    steps = typed.source.steps and typed.source.steps.with_each(
        partial(hashed_step, key=division.key)
    )
    for name in steps.where.inputs if steps and steps.where else ():
        if name not in roles:  # enough to put the condition into words
            own = typed.columns[name].reading
            bare = ColumnReading(name=name, kind=own.kind, private=own.private)
            columns.append(_summary(bare, "split", 0))
    return DataSummary(
        source=typed.source.model_copy(update={"steps": steps}),
        fingerprint="",
        rows_read=len(typed),
        rows_used=sum(division.rows.values()),
        target=target,
        target_mean=division.target_mean,
        zero_targets=int(np.count_nonzero(typed.columns[target].values == 0)),
        columns=columns,
        weighting=weighting,
    )


def _summary(reading: ColumnReading, role: Role, missing: int) -> ColumnSummary:
    used = role != "split"
    return ColumnSummary(
        name=reading.name, kind=reading.kind, role=role, used=used, missing=missing, reading=reading
    )


def is_news(overview: Overview, earlier: Overview | None, outcomes: dict[str, Outcome]) -> bool:
    """Worth sending under `when: changed`."""

    def state(of: Overview) -> object:
        statuses = {(each.dir, each.status) for each in of.segments if each.status != "vanished"}
        return statuses, {each.term.name for each in of.comparisons if each.differs}

    has_changed = any(outcome.has_changed for outcome in outcomes.values())
    return earlier is None or has_changed or state(overview) != state(earlier)


def overview_files(overview: Overview, documents: Documents, letter: Letter) -> dict[str, bytes]:
    concerns = [c for each in overview.segments if each.figures for c in each.figures.concerns]
    summary = RunSummary(
        run_id=overview.run_id,
        created=overview.created,
        rows=overview.data.rows_used,
        best="",
        rmse=math.nan,
        r2=math.nan,
        findings=list(dict.fromkeys(concern.code for concern in concerns)),
        held=bool(letter.hold_reasons),
    )
    files = documents.files | {
        OVERVIEW: b"",
        RESULTS: overview.model_dump_json(indent=2).encode(),
        SUMMARY: summary.model_dump_json(indent=2).encode(),
        LETTER: letter.model_dump_json().encode(),
    }
    if overview.forecast:
        files[FORECAST] = combined_csv(overview)
    return files | ({CHART: documents.chart} if documents.chart else {})
