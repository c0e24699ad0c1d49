"""One run of a config: its table is read, and handed to a report job."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from reportgen.config.schema import Config
from reportgen.data.load import load_dataset
from reportgen.render.documents.office.readiness import require_office_files
from reportgen.render.processes import RenderProcesses
from reportgen.render.wording.own_phrases import review_own_phrases
from reportgen.search.plan import MAX_ENCODED_TERMS
from reportgen.store.folder import OutputFolder
from reportgen.workflows.job import Finished, ReportJob
from reportgen.workflows.journal import Journal

if TYPE_CHECKING:
    import pandas as pd

    from reportgen.delivery.audience import Audience


def run_config(
    config: Config,
    processes: RenderProcesses,
    journal: Journal,
    *,
    mail: bool,
    frame: "pd.DataFrame | None" = None,
    estimators: Sequence[tuple[str, Any]] = (),
) -> Finished:
    notes = require_templates(config, journal)
    with OutputFolder.of(config).locked() as folder:
        created = now_for(config)
        folder.prune(config.output.keep)  # a lowered `keep` must be able to free a full disk
        with journal.stage("Reading the table"):
            config, dataset = load_dataset(config, frame, MAX_ENCODED_TERMS)
        audience = _audience(config) if mail else None
        job = ReportJob(config, dataset, folder, audience, estimators)
        finished = job.run(created, processes, journal)
    return replace(finished, warnings=notes + finished.warnings)


def require_templates(config: Config, journal: Journal) -> list[str]:
    """Notes on them are for the terminal and the log, and not worth an alert every night."""
    require_office_files(config)
    notes = review_own_phrases(config.language, config.report.templates)
    journal.lines += notes
    return notes


def now_for(config: Config) -> datetime:
    zone = config.schedule and config.schedule.timezone
    return datetime.now().astimezone(ZoneInfo(zone) if zone else None).replace(microsecond=0)


def _audience(config: Config) -> "Audience | None":
    if not config.has_channels:
        return None
    from reportgen.delivery.audience import Audience

    return Audience.of(config)
