"""The whole job: config → table → models → result → documents → store → mail."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from reportgen.checks.conclusions import conclude
from reportgen.config.schema import Config
from reportgen.core.errors import Exit
from reportgen.core.result import Result
from reportgen.data.load import load_dataset
from reportgen.models.predictor import Predictor
from reportgen.render.processes import RenderProcesses
from reportgen.render.report import render_documents
from reportgen.store.folder import OutputFolder
from reportgen.store.names import CHART, LETTER, LOG
from reportgen.store.run import StoredRun
from reportgen.workflows.archive import previous_run, run_files, versions
from reportgen.workflows.journal import Journal
from reportgen.workflows.study import prepare, study

if TYPE_CHECKING:
    import pandas as pd

    from reportgen.workflows.deliver import Delivery


@dataclass(frozen=True)
class Finished:
    result: Result
    predictor: Predictor
    run: StoredRun
    headlines: list[str]
    warnings: list[str]
    delivery: "Delivery | None"

    @property
    def exit_code(self) -> Exit:
        return self.delivery.exit_code if self.delivery else Exit.DONE


def run_job(
    config: Config,
    processes: RenderProcesses,
    journal: Journal,
    *,
    mail: bool,
    frame: "pd.DataFrame | None" = None,
    estimators: Sequence[tuple[str, Any]] = (),
) -> Finished:
    with OutputFolder.of(config).locked() as folder:
        zone = config.schedule and config.schedule.timezone
        created = datetime.now().astimezone(ZoneInfo(zone) if zone else None).replace(microsecond=0)
        stamp = {"run_id": folder.new_run_id(created), "created": created, "versions": versions()}
        folder.prune(config.output.keep)  # a lowered `keep` must be able to free a full disk
        with journal.stage("Reading the table"):
            config, dataset = load_dataset(config, frame)
        prepared = prepare(config, dataset, journal, estimators)
        earlier, warnings = previous_run(folder)
        found = study(prepared, stamp, earlier, journal)
        with journal.stage("Drawing and typesetting"), ThreadPoolExecutor(1) as meanwhile:
            packing = meanwhile.submit(run_files, prepared, found)
            if config.compute.jobs == 1:
                packing.result()
            documents = render_documents(
                found.result, conclude(found.result), found.analysis.charts, config, processes
            )
        with journal.stage("Storing"):
            files, unstorable = packing.result()
            notices = [*warnings, *unstorable]
            letter = documents.letter.model_copy(
                update={"notices": documents.letter.notices + notices}
            )
            warnings = notices + documents.warnings
            log = config.document.redact("\n".join([*journal.lines, *warnings, ""]))
            files |= documents.files | {
                CHART: documents.chart,
                LETTER: letter.model_dump_json().encode(),
                LOG: log.encode(errors="replace"),
            }
            if mail and config.email:
                from reportgen.workflows.deliver import deliver, queue_files

                files |= queue_files(config, letter)
            run = folder.publish(found.result.run_id, files)
        delivery = None
        if mail and config.email:
            with journal.stage("Mailing"):
                delivery = deliver(config, folder)
        folder.prune(config.output.keep)
    return Finished(found.result, found.predictor, run, documents.headlines, warnings, delivery)
