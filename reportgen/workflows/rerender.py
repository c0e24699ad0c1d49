"""A stored run's documents, made again without fitting."""

from pathlib import Path

from reportgen.config.schema import Config
from reportgen.core.charts import Charts
from reportgen.core.errors import SetupError
from reportgen.core.result import Result
from reportgen.core.segments import Overview
from reportgen.render.overview.documents import render_overview
from reportgen.render.overview.naming import title_of_stored
from reportgen.render.processes import RenderProcesses
from reportgen.render.report import Documents, render_documents
from reportgen.store.files import write_atomically, writing
from reportgen.store.folder import OutputFolder
from reportgen.store.names import CHARTS, RESULTS
from reportgen.store.run import StoredRun
from reportgen.workflows.segments.stored import find_segment
from reportgen.workflows.study import conclusions_of


def rerender(
    config: Config,
    segment: str | None,
    run_id: str | None,
    to: Path | None,
    processes: RenderProcesses,
) -> tuple[list[Path], list[str]]:
    """The files written, and any warnings. The run keeps the documents that it was mailed with."""
    if segment is not None:
        config = _as_segment(config, segment, run_id)
    run = OutputFolder.of(config).run(run_id)
    if run.is_overview:
        documents = render_overview(run.record(RESULTS, Overview), config, processes)
    else:
        result, charts = run.record(RESULTS, Result), run.record(CHARTS, Charts)
        conclusions = conclusions_of(result, charts)
        documents = render_documents(result, conclusions, charts, config, processes)
    return _write(config, run, documents, to)


def _as_segment(config: Config, segment: str, run_id: str | None) -> Config:
    folder = find_segment(config, segment)
    result = folder.run(run_id).record(RESULTS, Result)
    changes = {
        "by": None,
        "title": title_of_stored(config, result, folder.value),
        "output": config.output.model_copy(update={"dir": folder.path}),
    }
    return config.model_copy(update=changes)


def _write(
    config: Config, run: StoredRun, documents: Documents, to: Path | None
) -> tuple[list[Path], list[str]]:
    folder = to or run.path / f"rendered-{config.language}"
    paths = [folder / name for name in documents.files]
    if to and (taken := [path for path in paths if path.exists()]):
        raise SetupError(f"{taken[0]}: already exists. Remove it, or choose another folder.")
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for path, content in zip(paths, documents.files.values(), strict=True):
        write_atomically(path, content)
    return paths, documents.warnings
