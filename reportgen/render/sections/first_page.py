"""A view that must fit on page one."""

from abc import abstractmethod
from typing import Self

from reportgen.render.blocks.view import View
from reportgen.render.page import Page


class FirstPage(View):
    """Its figures are filed at their least height, and grow into the room that is left."""

    @abstractmethod
    def shorter(self, page: Page) -> Self | None:
        """Without its least telling part, or None where nothing more can go."""
