"""That a figure comes from a fit which allows for cells such as >90."""

from reportgen.core.inference import Censoring
from reportgen.render.page import Page


def censoring_notes(page: Page, censoring: Censoring | None) -> list[str]:
    if censoring is None:
        return []
    notes = [page.say("censoring.fit", rows=censoring.rows, target=page.target)]
    if censoring.is_doubtful:
        notes.append(page.say("censoring.doubtful"))
    if censoring.unbounded:
        notes.append(page.say("censoring.unbounded", rows=censoring.unbounded))
    return notes
