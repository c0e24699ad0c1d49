"""A stored run's documents, made again without fitting."""

from pathlib import Path

from reportgen.config.schema import Config
from reportgen.core.charts import Charts
from reportgen.core.errors import SetupError
from reportgen.core.result import Result
from reportgen.render.documents import render_documents
from reportgen.render.processes import Workshop
from reportgen.store.files import write_atomically, writing
from reportgen.store.folder import OutputFolder


def rerender(
    config: Config, run_id: str | None, to: Path | None, workshop: Workshop
) -> tuple[list[Path], list[str]]:
    """The files written, and any warnings. The run keeps the documents that it was mailed with."""
    run = OutputFolder.of(config).run(run_id)
    result, charts = run.record("results.json", Result), run.record("charts.json", Charts)
    documents = render_documents(result, charts, config, workshop)
    folder = to or run.path / f"rendered-{config.language}"
    paths = [folder / name for name in documents.files]
    if to and (taken := [path for path in paths if path.exists()]):
        raise SetupError(f"{taken[0]}: already exists. Remove it, or choose another folder.")
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for path, content in zip(paths, documents.files.values(), strict=True):
        write_atomically(path, content)
    return paths, documents.warnings
