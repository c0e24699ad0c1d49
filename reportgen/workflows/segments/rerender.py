"""A stored overview's or segment's documents, made again without fitting."""

from pathlib import Path

from reportgen.config.schema import Config
from reportgen.core.result import Result
from reportgen.core.segments import Overview
from reportgen.render.overview.documents import render_overview
from reportgen.render.overview.naming import title_of_stored
from reportgen.render.processes import RenderProcesses
from reportgen.store.folder import OutputFolder
from reportgen.store.names import RESULTS
from reportgen.workflows.rerender import rerender, write_rendered
from reportgen.workflows.segments.stored import find_segment


def rerender_any(
    config: Config,
    segment: str | None,
    run_id: str | None,
    to: Path | None,
    processes: RenderProcesses,
) -> tuple[list[Path], list[str]]:
    """The files written, and any warnings."""
    if segment is not None:
        return rerender(_as_segment(config, segment, run_id), run_id, to, processes)
    run = OutputFolder.of(config).run(run_id)
    if not run.is_overview:
        return rerender(config, run_id, to, processes)
    documents = render_overview(run.record(RESULTS, Overview), config, processes)
    return write_rendered(config, run, documents, to)


def _as_segment(config: Config, segment: str, run_id: str | None) -> Config:
    folder = find_segment(config, segment)
    result = folder.run(run_id).record(RESULTS, Result)
    changes = {
        "by": None,
        "title": title_of_stored(config, result, folder.value),
        "output": config.output.model_copy(update={"dir": folder.path}),
    }
    return config.model_copy(update=changes)
