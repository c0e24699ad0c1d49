"""A stored run's documents, made again without fitting."""

from pathlib import Path

from reportgen.config.schema import Config
from reportgen.core.charts import Charts
from reportgen.core.errors import SetupError
from reportgen.core.result import Result
from reportgen.render.processes import RenderProcesses
from reportgen.render.report import Documents, render_documents
from reportgen.store.files import write_atomically, writing
from reportgen.store.folder import OutputFolder
from reportgen.store.names import CHARTS, RESULTS
from reportgen.store.run import StoredRun
from reportgen.workflows.study import conclusions_of


def rerender(
    config: Config, run_id: str | None, to: Path | None, processes: RenderProcesses
) -> tuple[list[Path], list[str]]:
    """The files written, and any warnings. The run keeps the documents that it was mailed with."""
    run = OutputFolder.of(config).run(run_id)
    result, charts = run.record(RESULTS, Result), run.record(CHARTS, Charts)
    conclusions = conclusions_of(result, charts)
    documents = render_documents(result, conclusions, charts, config, processes)
    return write_rendered(config, run, documents, to)


def write_rendered(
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
