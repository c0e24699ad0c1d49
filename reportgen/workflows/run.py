"""The whole job: config → table → models → result → documents → store → mail."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from reportgen.config.schema import Config
from reportgen.core.errors import Exit
from reportgen.core.result import Result
from reportgen.models.predictor import Predictor
from reportgen.render.documents import render_documents
from reportgen.render.processes import Workshop
from reportgen.store.folder import OutputFolder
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
    workshop: Workshop,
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
        prepared = prepare(config, journal, frame, estimators)
        earlier, warnings = previous_run(folder)
        found = study(prepared, stamp, earlier, journal)
        with journal.stage("Drawing and typesetting"), ThreadPoolExecutor(1) as meanwhile:
            packing = meanwhile.submit(run_files, prepared, found)
            if config.compute.jobs == 1:
                packing.result()
            documents = render_documents(found.result, found.analysis.charts, config, workshop)
        with journal.stage("Storing"):
            files, unstorable = packing.result()
            notices = [*warnings, *unstorable]
            letter = documents.letter.model_copy(
                update={"notices": documents.letter.notices + notices}
            )
            warnings = notices + documents.warnings
            log = config.document.redact("\n".join([*journal.lines, *warnings, ""]))
            files |= documents.files | {
                "chart.png": documents.chart,
                "letter.json": letter.model_dump_json().encode(),
                "run.log": log.encode(errors="replace"),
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
