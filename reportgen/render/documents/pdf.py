"""The report as a PDF, laid out while its figures are being painted."""

from reportgen.render.documents.manuscript import Manuscript, Written


def write_pdf(manuscript: Manuscript) -> Written:
    sizes = {address: drawing.pixels for address, drawing in manuscript.page.drawings.items()}
    typesetter = manuscript.processes.worker("typesetter")
    typesetter.call("lay_out", manuscript.markup, sizes)
    content, missing_glyphs, problems = typesetter.call("write", manuscript.pictures())
    warnings = [f"The PDF leaves something out: {problem}" for problem in problems]
    return Written(content, missing_glyphs, warnings)
