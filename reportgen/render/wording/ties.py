"""Models that tie are told once. The workbook has room for them all."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from reportgen.core.result import ModelResult
from reportgen.render.page import Page

T = TypeVar("T")


def is_left_out(page: Page, name: str) -> bool:
    """A model that the config names keeps its numbers, whatever it ties with."""
    return not page.whole and name in page.conclusions.ties and page.result.model(name).automatic


def tabled(page: Page, models: Iterable[ModelResult]) -> list[ModelResult]:
    return [model for model in models if not is_left_out(page, model.name)]


def charted(page: Page, panels: Iterable[T], model_of: Callable[[T], str]) -> list[T]:
    """One panel for each tie: that of the model that stands for it, where it has one."""
    ties = page.conclusions.ties
    shown = [each for each in panels if not is_left_out(page, model_of(each))]
    by_tie: dict[str, T] = {}
    for each in sorted(shown, key=lambda each: model_of(each) in ties):
        by_tie.setdefault(ties.get(model_of(each), model_of(each)), each)
    return [each for each in shown if any(each is kept for kept in by_tie.values())]


def ties_line(page: Page) -> str:
    """The tie with the winner is in the sentence on the choice."""
    ties, say = page.conclusions.ties, page.say
    if not ties:
        return ""
    firsts = [first for first in dict.fromkeys(ties.values()) if first != page.result.best]
    groups = ([first, *(name for name in ties if ties[name] == first)] for first in firsts)
    sentences = [say("ties.others", models=page.models(group)) for group in groups]
    return " ".join([*sentences, say("ties.told_once")])
