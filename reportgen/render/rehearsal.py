"""A rehearsal of rendering, for `reportgen check`."""

from markupsafe import escape

from reportgen.config.schema import Config
from reportgen.render.documents.office.readiness import require_office_files
from reportgen.render.documents.templating import compile_own
from reportgen.render.painting.drawing import Axis, Drawing
from reportgen.render.processes import RenderProcesses
from reportgen.render.report import glyph_warnings
from reportgen.render.wording.phrases import Wording


def try_rendering(config: Config, text: str, processes: RenderProcesses) -> list[str]:
    """Sets the characters of `text` in a figure and a PDF, and returns what would go wrong."""
    require_office_files(config)
    if config.report.templates:
        compile_own(config.report.templates)
    say = Wording(config.language, config.report.templates)
    characters = "".join(sorted(set(text + say("section.summary"))))
    drawing = Drawing("half", 1, Axis(characters), Axis())
    _, missing = processes.worker("painter").call("paint_all", {"rehearsal": drawing}, [])
    if "pdf" in config.output.formats:
        missing |= try_typesetting(characters, processes)
    return glyph_warnings(missing)


def try_typesetting(characters: str, processes: RenderProcesses) -> set[str]:
    """Those that no font has."""
    page = f"<body style=\"font-family: Report, 'Report Hangul'\">{escape(' '.join(characters))}"
    processes.worker("typesetter").call("lay_out", page, {})
    return processes.worker("typesetter").call("write", {})[1]
