"""A report job: one dataset, one folder and one audience."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from reportgen.analysis.as_statsmodels import summaries
from reportgen.analysis.changes import Earlier
from reportgen.analysis.uncertainty import Uncertainty
from reportgen.config.schema import Config
from reportgen.core.charts import Charts
from reportgen.core.errors import Exit
from reportgen.core.letter import Letter
from reportgen.core.result import Result
from reportgen.core.table import Dataset
from reportgen.models.predictor import Predictor
from reportgen.render.blocks.text import Advice
from reportgen.render.processes import RenderProcesses
from reportgen.render.report import render_documents
from reportgen.store.folder import OutputFolder
from reportgen.store.key import folder_key
from reportgen.store.names import CHART, LATEX, LETTER, LOG, STATSMODELS
from reportgen.store.run import StoredRun
from reportgen.workflows.archive import previous_run, result_files, run_files, versions
from reportgen.workflows.journal import Journal
from reportgen.workflows.study import conclusions_of, prepare, study

if TYPE_CHECKING:
    from reportgen.delivery.audience import Audience
    from reportgen.workflows.deliver import Delivery


@dataclass(frozen=True)
class Finished:
    result: Result
    predictor: Predictor | None  # a forecast has none
    run: StoredRun
    advice: list[Advice]
    warnings: list[str]
    delivery: "Delivery | None"
    tables: Sequence[Uncertainty] = ()

    @property
    def exit_code(self) -> Exit:
        return self.delivery.exit_code if self.delivery else Exit.DONE


@dataclass(frozen=True)
class _Found:
    result: Result
    charts: Charts
    predictor: Predictor | None
    pack: Callable[[], tuple[dict[str, bytes], list[str]]]  # its files, and warnings
    tables: Sequence[Uncertainty] = ()


@dataclass(frozen=True)
class ReportJob:
    config: Config  # with columns spelled as the table spells them
    dataset: Dataset
    folder: OutputFolder  # locked by the caller
    audience: "Audience | None"  # without one, the run is never sent
    estimators: Sequence[tuple[str, Any]] = ()

    def run(self, created: datetime, processes: RenderProcesses, journal: Journal) -> Finished:
        """Dataset → models → result → documents → store → audience."""
        config = self.config
        processes.warm_up(config)
        run_id = self.folder.new_run_id(created)
        stamp = {"run_id": run_id, "created": created, "versions": versions()}
        earlier, unreadable = previous_run(self.folder, is_forecast=bool(config.forecast))
        found = (self._forecast if config.forecast else self._regress)(stamp, earlier, journal)
        with journal.stage("Drawing and typesetting"), ThreadPoolExecutor(1) as meanwhile:
            packing = meanwhile.submit(found.pack)

            @cache
            def printing() -> Future[str]:
                """Importing statsmodels holds the interpreter, so it waits until that is free."""
                return meanwhile.submit(summaries, found.tables, self.dataset.private)

            if config.compute.jobs == 1 or not found.tables:
                printing().result()
            conclusions = conclusions_of(found.result, found.charts)
            when_idle = printing if found.tables else None
            documents = render_documents(
                found.result, conclusions, found.charts, config, processes, when_idle
            )
        with journal.stage("Storing"):
            files, unstorable = packing.result()
            notices = [*unreadable, *unstorable]
            letter = documents.letter.with_notices(notices)
            warnings = notices + documents.warnings
            files |= documents.files
            texts = {LATEX: documents.latex, STATSMODELS: printing().result()}
            files |= {name: text.encode(errors="replace") for name, text in texts.items() if text}
            files[CHART] = documents.chart
            files[LOG] = journal.log(config, warnings)
            run = self._store(run_id, files, letter)
        delivery = self._deliver(journal)
        warnings += self._report_stale_copies(run)
        warnings += self.folder.prune(config.output.keep)
        return Finished(
            found.result,
            found.predictor,
            run,
            documents.advice,
            warnings,
            delivery,
            found.tables,
        )

    def _regress(self, stamp: dict[str, Any], earlier: Earlier | None, journal: Journal) -> _Found:
        key = folder_key(self.folder.path) if self.dataset.private else None
        prepared = prepare(self.config, self.dataset, journal, self.estimators, earlier, key)
        found = study(prepared, stamp, earlier, journal)
        pack = partial(run_files, prepared, found)
        return _Found(
            found.result, found.analysis.charts, found.predictor, pack, found.analysis.tables
        )

    def _forecast(self, stamp: dict[str, Any], earlier: Earlier | None, journal: Journal) -> _Found:
        from reportgen.workflows.forecast_files import NO_CHARTS, forecast_files
        from reportgen.workflows.forecast_plan import prepare_forecast
        from reportgen.workflows.forecasting import study_forecast

        prepared = prepare_forecast(
            self.config, self.dataset, stamp["created"], journal, self.estimators
        )
        result, trials = study_forecast(
            prepared, stamp, earlier.result if earlier else None, journal
        )

        def pack() -> tuple[dict[str, bytes], list[str]]:
            files = result_files(prepared.config, result, NO_CHARTS)
            return files | forecast_files(result, prepared.panel, trials), []

        return _Found(result, NO_CHARTS, None, pack)

    def _store(self, run_id: str, files: dict[str, bytes], letter: Letter) -> StoredRun:
        files = files | {LETTER: letter.model_dump_json().encode()}
        if self.audience:
            from reportgen.workflows.outbox import queue_files

            files |= queue_files(self.audience, letter, files)
        return self.folder.publish(run_id, files)

    def _deliver(self, journal: Journal) -> "Delivery | None":
        if self.audience is None:
            return None
        from reportgen.workflows.deliver import deliver

        with journal.stage("Mailing"):
            return deliver(self.config, self.folder, self.audience)

    def _report_stale_copies(self, run: StoredRun) -> list[str]:
        """Found out only as the run is stored, so too late for its letter."""
        lines = [
            f"{path}: still holds an earlier run, since it cannot be replaced. Close any program "
            f"that has it open. The new one is {run.path / path.name}."
            for path in self.folder.stale_copies()
        ]
        if lines and self.audience:
            from reportgen.delivery.alerts import send_alert

            lines += send_alert(self.config, self.audience, "Notice", "\n\n".join(lines)).lines
        return lines
