"""The focus in full: which model answers it, what the others say, and each level and pair."""

import math
from dataclasses import dataclass

from reportgen.core.focus import Focus
from reportgen.render.blocks.figures import FigureBlock, gallery
from reportgen.render.blocks.tables import TableBlock, TableColumn, counts, like_numbers, texts
from reportgen.render.blocks.text import Assessment, Paragraph
from reportgen.render.blocks.view import Composition, View
from reportgen.render.figures import focus as figures
from reportgen.render.page import Page
from reportgen.render.wording import focus as words
from reportgen.render.wording import numbers
from reportgen.render.wording.censoring import censoring_notes
from reportgen.render.wording.phrases import Wording

LEVELS, PAIRS, COLUMNS_NAMED = 20, 15, 6


@dataclass(frozen=True)
class FocusView(View):
    unreliable: bool
    answer: str
    method: list[str]
    models: TableBlock
    means: TableBlock | None
    pairs: TableBlock | None
    figures: list[FigureBlock | None]

    def compose(self, say: Wording) -> Composition:
        if self.unreliable:
            yield Assessment(say("drivers.unreliable"), "critical")
        yield Paragraph(self.answer)
        yield Paragraph(" ".join(self.method))
        yield from (self.models, self.means, self.pairs, gallery(*self.figures))


def focus(page: Page) -> FocusView | None:
    found = page.result.focus
    if found is None:
        return None
    return FocusView(
        unreliable=page.conclusions.tone == "critical",
        answer=words.answer(page, found),
        method=_method(page, found),
        models=_models(page, found),
        means=_means(page, found) if found.means else None,
        pairs=_pairs(page, found) if len(found.means) > 2 else None,
        figures=[figures.second(page, found), figures.added_variable(page)],
    )


def _method(page: Page, found: Focus) -> list[str]:
    say, model = page.say, words.model_name(page, found, found.model)
    lines = [
        say(f"focus.basis.{found.basis}", model=model),
        say("focus.method", rows=found.rows, errors=say(f"robust.{found.covariance}")),
    ]
    lines += words.which_models(page, found)
    lines += censoring_notes(page, found.censoring)
    if found.averaged_over or (page.is_binary and found.allowed_for):
        lines.append(say("focus.averaged"))
    if found.covariance != "HC3":
        lines.append(say("focus.cautious"))
    if found.is_geometric:
        lines.append(say("focus.geometric", target=page.target))
    return lines


def _level(page: Page) -> str:
    return numbers.percent(page.result.accuracy.confidence)


def _alike(headings: list[str], rows: list[list[float]]) -> list[TableColumn]:
    """Columns of one quantity, with the same decimals."""
    largest = max((abs(each) for row in rows for each in row if math.isfinite(each)), default=0)
    return [
        like_numbers(heading, values, lambda value: numbers.like([value], largest)[0])
        for heading, values in zip(headings, zip(*rows, strict=True), strict=True)
    ]


def _models(page: Page, found: Focus) -> TableBlock:
    say, headline = page.say, found.headline
    names = [figures.answer_name(page, found, each) for each in found.models]
    allowed = [each.allowed_for for each in found.models]
    claims, p_values = [m.claim for m in found.models], [m.p_value for m in found.models]
    marked = [each.model for each in found.models].index(found.model)
    if figures.needs_raw_row(found, found.models):
        names, allowed, marked = [say("focus.table.raw"), *names], [[], *allowed], marked + 1
        claims, p_values = [headline.raw, *claims], [headline.raw_p_value, *p_values]
    factor = figures.points_factor(page, headline.adjusted)
    headings = [figures.difference_title(page, claims[0]), say("heading.from"), say("heading.to")]
    listed = [page.labels(each, COLUMNS_NAMED) or say("focus.table.nothing") for each in allowed]
    columns = [
        texts(say("heading.model"), names),
        texts(say("focus.heading.allowed"), listed),
        *_alike(headings, [[factor * v for v in (c.effect, c.low, c.high)] for c in claims]),
        like_numbers("p", p_values, numbers.p_value),
    ]
    note = say("focus.table.models_note", change=words.change(page, found), level=_level(page))
    return TableBlock(say("focus.table.models"), columns, note, marked=[marked])


def _means(page: Page, found: Focus) -> TableBlock:
    say, kind = page.say, "quantile" if found.quantile else "mean"
    shown, left_out = page.top(found.means, LEVELS)
    headings = [say(f"focus.heading.{each}_{kind}") for each in ("raw", "adjusted")]
    headings += [say("heading.from"), say("heading.to")]
    columns = [
        texts(say("focus.heading.level"), [page.level(m.level, found.column) for m in shown]),
        counts(say("heading.rows"), [each.rows for each in shown]),
        *_alike(headings, [[m.raw, m.adjusted, m.ci_low, m.ci_high] for m in shown]),
    ]
    title = say("focus.table.means", target=page.predicted, column=page.label(found.column))
    note = say("focus.table.means_note")
    if found.means_have_intervals:
        note += " " + say("focus.table.means_interval", level=_level(page))
    else:
        del columns[-2:]
    return TableBlock(page.titled(title), columns, f"{note} {left_out}".strip())


def _pairs(page: Page, found: Focus) -> TableBlock:
    say, claim = page.say, found.headline.adjusted
    raw = {(c.level, c.versus): c.estimate for c in found.contrasts if not c.adjusted}
    pairs = sorted((each for each in found.contrasts if each.adjusted), key=lambda c: c.p_value)
    shown, left_out = page.top(pairs, PAIRS)

    def told(value: float) -> float:
        if claim.percent:
            return 100 * math.expm1(min(value, 700))
        return figures.points_factor(page, claim) * value

    def name(level: str | None, versus: str | None) -> str:
        level, versus = (page.level(each, found.column) for each in (level, versus))
        return say("focus.table.versus", level=level, reference=versus)

    headings = [say("focus.table.raw"), figures.difference_title(page, claim)]
    headings += [say("heading.from"), say("heading.to")]
    rows = [[raw[c.level, c.versus], c.estimate, c.ci_low, c.ci_high] for c in shown]
    values = _alike(headings, [list(map(told, row)) for row in rows])
    classical = [each.classical_p_value for each in shown]
    columns = [
        texts(say("focus.heading.comparison"), [name(c.level, c.versus) for c in shown]),
        *(values if found.allowed_for else values[1:]),
        like_numbers("p", [each.p_value for each in shown], numbers.p_value),
        like_numbers(say("focus.heading.classical_p"), classical, numbers.p_value),
    ]
    note = f"{say('focus.table.pairs_note', level=_level(page))} {left_out}".strip()
    marked = [at for at, each in enumerate(shown) if each.clear]
    return TableBlock(say("focus.table.pairs"), columns, note, marked=marked)
