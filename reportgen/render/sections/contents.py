"""The list of the other sections."""

from reportgen.render.blocks.text import Contents
from reportgen.render.blocks.view import Composition, View
from reportgen.render.page import Page
from reportgen.render.wording.phrases import Wording


class ContentsView(View):
    def compose(self, say: Wording) -> Composition:
        yield Contents()


def contents(page: Page) -> ContentsView:
    return ContentsView()
