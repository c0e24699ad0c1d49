"""One segment's report."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from typing import Any

from reportgen.analysis.comparable import Estimates, estimates_of
from reportgen.core.errors import Exit, ReportgenError, exit_code_of
from reportgen.core.letter import FailedRun
from reportgen.core.segments import SegmentEntry, SegmentStatus
from reportgen.delivery.audience import Audience
from reportgen.render.processes import RenderProcesses
from reportgen.store.folder import Keep
from reportgen.store.segments import SegmentFolder
from reportgen.workflows.failed_run import store_unsent
from reportgen.workflows.failure import describe_failure
from reportgen.workflows.job import Finished, ReportJob
from reportgen.workflows.journal import Journal
from reportgen.workflows.segments.division import Segment
from reportgen.workflows.segments.figures import figures_of


@dataclass(frozen=True)
class Task:
    segment: Segment
    audience: Audience | None
    created: datetime
    estimators: Sequence[tuple[str, Any]] = ()
    keeps_model: bool = False  # hundreds of them would only fill the command's memory


@dataclass(frozen=True)
class Outcome:
    entry: SegmentEntry
    exit_code: Exit = Exit.DONE
    estimates: list[Estimates] = field(default_factory=list)
    features: list[str] = field(default_factory=list)
    quantile: float | None = None  # where its report is about one
    has_changed: bool = False
    hold_reasons: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    seconds: float = 0
    finished: Finished | None = None


def run_segment(task: Task, processes: RenderProcesses | None = None) -> Outcome:
    """Stores the report with its mail owed, or else the failure. Sends nothing."""
    started = time.perf_counter()
    try:
        outcome = _report(task, processes or _own_processes())
    except Exception as error:  # it must stop no other segment
        outcome = failure_of(task, error)
    return replace(outcome, seconds=time.perf_counter() - started)


@cache
def _own_processes() -> RenderProcesses:
    """Of a lane's process. They end when it does, since that closes their input."""
    return RenderProcesses()


def _report(task: Task, processes: RenderProcesses) -> Outcome:
    folder, journal = task.segment.folder, Journal()
    config, dataset = task.segment.ready()
    with folder.locked():
        folder.label()
        folder.prune(config.output.keep)
        job = ReportJob(config, dataset, folder, task.audience, task.estimators)
        finished = job.run(task.created, processes, journal)
    result, letter = finished.result, finished.run.letter()
    entry = SegmentEntry(
        value=folder.value,
        status="held" if result.gate.holds else "done",
        dir=folder.relative,
        run_id=result.run_id,
        figures=figures_of(finished, config, dataset),
    )
    return Outcome(
        entry,
        estimates=estimates_of(folder.value, result),
        features=dataset.features,
        quantile=result.winner.share,
        has_changed=letter.changed,
        hold_reasons=letter.hold_reasons,
        notices=list(dict.fromkeys([*letter.notices, *finished.warnings])),
        # Its tables hold the rows, and cannot leave this process.
        finished=replace(finished, tables=()) if task.keeps_model else None,
    )


def failure_of(task: Task, error: Exception) -> Outcome:
    config = task.segment.config
    cause, code = describe_failure(error, config), exit_code_of(error)
    failed = FailedRun(created=task.created, exit_code=code, cause=cause)
    return without_report(task.segment.folder, "failed", failed, config.output.keep)


def without_report(
    folder: SegmentFolder, status: SegmentStatus, failed: FailedRun, keep: Keep
) -> Outcome:
    """The segment's own history says why it has none."""
    store_unsent(folder, failed, None, keep)
    with suppress(ReportgenError):
        folder.label()
    entry = SegmentEntry(value=folder.value, status=status, dir=folder.relative, error=failed.cause)
    return Outcome(entry, Exit(failed.exit_code))
