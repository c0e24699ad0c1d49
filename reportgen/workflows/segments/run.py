"""One run of a config with `by`: table → segments → their reports → overview → mail."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

from reportgen.config.private import without_private_values
from reportgen.config.schema import Config
from reportgen.core.errors import DataError, Exit, most_serious
from reportgen.core.letter import FailedRun
from reportgen.core.parallel import core_count
from reportgen.core.segments import HAS_REPORT, Overview
from reportgen.data.load import load_typed
from reportgen.render.overview.documents import render_overview
from reportgen.render.processes import RenderProcesses
from reportgen.search.cluster import task_runner
from reportgen.store.folder import OutputFolder
from reportgen.store.key import folder_key
from reportgen.store.names import CONFIG, LOG
from reportgen.store.run import StoredRun
from reportgen.workflows.archive import stored_config
from reportgen.workflows.deliver import Delivery
from reportgen.workflows.forecast_doubt import doubts_about_adding
from reportgen.workflows.journal import Journal
from reportgen.workflows.outbox import queue_files
from reportgen.workflows.run import now_for, require_templates
from reportgen.workflows.segments.division import Division, divide
from reportgen.workflows.segments.lanes import lane_count, run_in_lanes
from reportgen.workflows.segments.mail import analysts_audience, send_all_owed, withdraw_unfinished
from reportgen.workflows.segments.one import Outcome, Task, without_report
from reportgen.workflows.segments.overview import is_news, overview_files, overview_of
from reportgen.workflows.segments.readers import Readers
from reportgen.workflows.segments.stored import folder_for, newest_overview
from reportgen.workflows.segments.troubles import NOTHING_SOUND, grouped, troubles

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class FinishedSegments:
    result: Overview
    run: StoredRun
    outcomes: dict[str, Outcome]
    warnings: list[str]
    delivery: Delivery | None

    @property
    def exit_code(self) -> Exit:
        codes = {outcome.exit_code for outcome in self.outcomes.values()}
        if self.delivery:
            codes.add(self.delivery.exit_code)
            if self.result.with_status("held"):
                codes.add(Exit.HELD)
        return most_serious(codes)


@dataclass(frozen=True)
class SegmentsRun:
    config: Config
    processes: RenderProcesses
    journal: Journal
    mail: bool
    estimators: Sequence[tuple[str, Any]] = ()
    keeps_models: bool = False

    def run(self, frame: "pd.DataFrame | None" = None) -> FinishedSegments:
        config, journal = self.config, self.journal
        notes = require_templates(config, journal)
        with OutputFolder.of(config).locked() as folder:
            created = now_for(config)
            folder.prune(config.output.keep)
            withdraw_unfinished(folder)
            earlier = newest_overview(folder)
            with journal.stage("Reading the table"):
                readers = Readers.of(config) if self.mail and config.has_channels else None
                event = earlier.structure.event if earlier else None
                key = folder_key(folder.path) if config.where or config.derive else None
                division = divide(*load_typed(config, frame), event, key)
            if division.shared:
                for line in doubts_about_adding(division.config, division.shared.nature):
                    journal.tell(line)
            if earlier and earlier.by.name != division.by.column:
                earlier = None
            with task_runner(config.compute.scheduler):
                pass  # a cluster that is down fails once, and not for each segment
            outcomes = self._reports(division, readers, created)
            # No segment's id is later than its overview's, by which unfinished runs are told.
            ids = [outcome.entry.run_id or "" for outcome in outcomes.values()]
            run_id = max(folder.new_run_id(created), *ids)
            with journal.stage("Making the overview"):
                overview = overview_of(division, outcomes, earlier, run_id, created)
                warnings = troubles(config, overview, earlier, outcomes, mails=bool(readers))
                if readers:
                    warnings += readers.mismatches(division.rows, division.large_enough)
                changed = is_news(overview, earlier, outcomes)
                run, warnings = self._store(
                    folder, overview, warnings, changed, bool(readers), _config_file(division)
                )
            delivery = None
            if readers:
                with journal.stage("Mailing"):
                    delivery = send_all_owed(config, folder, readers)
            warnings += [
                f"{path}: still holds an earlier run, since it cannot be replaced. Close any "
                "program that has it open."
                for path in folder.stale_copies()
            ]
            warnings += folder.prune(config.output.keep)
        return FinishedSegments(overview, run, outcomes, notes + warnings, delivery)

    def _reports(
        self, division: Division, readers: Readers | None, created: datetime
    ) -> dict[str, Outcome]:
        config, values = division.config, division.large_enough
        cores = core_count(config.compute.jobs)
        # The caller's estimators may be of classes that no other process can import.
        lanes = 1 if self.estimators else lane_count(len(values), cores)
        compute = config.compute.model_copy(update={"jobs": cores // lanes})
        shared = replace(division, config=config.model_copy(update={"compute": compute}))

        def task_of(value: str) -> Task:
            segment = shared.segment(value)
            audience = readers.audience(segment.folder) if readers else None
            return Task(segment, audience, created, self.estimators, self.keeps_models)

        outcomes = run_in_lanes(values, task_of, lanes, self.processes, self.journal)
        _require_a_report(config, outcomes)
        for value in division.rows.keys() - set(values):
            small = FailedRun(created=created, exit_code=Exit.DONE, cause=division.shortfall(value))
            folder = folder_for(config, division.by.column, value)
            outcomes[value] = without_report(folder, "too_small", small, config.output.keep)
        return dict(sorted(outcomes.items()))

    def _store(
        self,
        folder: OutputFolder,
        overview: Overview,
        warnings: list[str],
        changed: bool,
        mails: bool,
        config_file: bytes,
    ) -> tuple[StoredRun, list[str]]:
        config = self.config
        documents = render_overview(overview, config, self.processes)
        warnings = [config.document.redact(line) for line in warnings + documents.warnings]
        holds = [] if overview.ranked else [NOTHING_SOUND]
        verdict = {"notices": warnings, "changed": changed, "hold_reasons": holds}
        verdict["tells_of_a_hold"] = bool(overview.with_status("held"))
        letter = documents.letter.model_copy(update=verdict)
        files = overview_files(overview, documents, letter)
        files |= {CONFIG: config_file, LOG: self.journal.log(config, warnings)}
        if mails:
            files |= queue_files(analysts_audience(config), letter, files)
        return folder.publish(overview.run_id, files), warnings


def _config_file(division: Division) -> bytes:
    typed = division.typed
    private = [name for name, column in typed.columns.items() if column.reading.private]
    return stored_config(without_private_values(division.config, private, typed.source.steps))


def _require_a_report(config: Config, outcomes: dict[str, Outcome]) -> None:
    """Where every segment fails, it is the run that has failed."""
    if any(outcome.entry.status in HAS_REPORT for outcome in outcomes.values()):
        return
    causes = grouped((value, str(outcome.entry.error)) for value, outcome in outcomes.items())
    heading = f"{config.document.path or 'config'}: every segment failed."
    error = DataError("\n".join([heading, *causes]))
    error.exit_code = most_serious(each.exit_code for each in outcomes.values())
    raise error
