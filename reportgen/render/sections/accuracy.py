"""How accurate the chosen model is, and where it is not."""

import math
from dataclasses import dataclass

from reportgen.core.result import Slice
from reportgen.render.blocks.figures import FigureBlock, gallery
from reportgen.render.blocks.tables import (
    TableBlock,
    counts,
    fixed_numbers,
    like_numbers,
    texts,
    unlike_numbers,
)
from reportgen.render.blocks.text import (
    Paragraph,
)
from reportgen.render.blocks.view import Composition, View
from reportgen.render.figures import errors
from reportgen.render.page import Page
from reportgen.render.sections.misses import largest_misses
from reportgen.render.wording import numbers
from reportgen.render.wording.censoring import scores_note
from reportgen.render.wording.phrases import Wording

SEGMENT_COLUMNS = 4
MEASURES = ("mae", "rmse", "mape", "r2")
BINARY_MEASURES = ("auc", "brier", "log_loss")


@dataclass(frozen=True)
class AccuracyView(View):
    basis: str
    coverage: str
    intervals: TableBlock
    figures: list[FigureBlock | None]
    segments: TableBlock | None
    worst: TableBlock

    def compose(self, say: Wording) -> Composition:
        yield Paragraph(f"{self.basis} {self.coverage}")
        yield self.intervals
        yield gallery(*self.figures)
        yield self.segments
        yield self.worst


def accuracy(page: Page) -> AccuracyView:
    found, say = page.result.accuracy, page.say
    level = numbers.percent(found.prediction_level)
    if page.is_binary:
        coverage = say("accuracy.probabilities", predicted=page.predicted, level=level)
    elif math.isfinite(found.coverage):
        share = numbers.percent(found.coverage)
        least = numbers.percent(found.coverage - found.coverage_unknown)
        key = "accuracy.coverage" if least == share else "accuracy.coverage_limits"
        coverage = say(key, level=level, share=share, least=least)
    else:
        coverage = say("accuracy.coverage_untested", level=level)
    model = page.model(page.result.best)
    return AccuracyView(
        basis=say(f"accuracy.basis_{found.basis}", rows=found.rows, model=model),
        coverage=" ".join([coverage, *_about_the_range(page)]),
        intervals=_intervals(page),
        figures=_figures(page),
        segments=_segments(page),
        worst=largest_misses(page),
    )


def _about_the_range(page: Page) -> list[str]:
    found, say, lines = page.result.accuracy, page.say, []
    with_prediction = found.range_follows_prediction and not page.is_binary
    if found.range_follows:
        key = "accuracy.follows_both" if with_prediction else "accuracy.follows"
        lines.append(say(key, columns=page.labels(found.range_follows)))
    elif with_prediction:
        lines.append(say("accuracy.follows_prediction"))
    if found.limited_rows:
        lines.append(say("accuracy.limited", rows=found.limited_rows, target=page.target))
    if page.weights:
        lines.append(say("weighting.scores", column=page.label(page.weights)))
    if note := scores_note(page):
        lines.append(note)
    return lines


def _figures(page: Page) -> list[FigureBlock | None]:
    if page.is_binary or page.quantile:
        return [errors.against_outcomes(page), errors.timeline(page)]
    return [
        errors.against_outcomes(page),
        errors.residuals_against_fitted(page),
        errors.residual_histogram(page),
        errors.quantiles(page),
        errors.timeline(page),
    ]


def _intervals(page: Page) -> TableBlock:
    found, say = page.result.accuracy, page.say
    measures: tuple[str, ...] = BINARY_MEASURES if page.is_binary else MEASURES
    if page.quantile:
        measures = ("pinball",)
    names = [name for name in measures if math.isfinite(getattr(found.scores, name))]
    ends = [found.intervals.get(name, (None, None)) for name in names]
    columns = [
        texts(say("heading.measure"), [page.metric(name, with_unit=True) for name in names]),
        texts(say("heading.meaning"), [say(f"meaning.{name}") for name in names]),
        unlike_numbers(say("heading.value"), [getattr(found.scores, name) for name in names]),
        unlike_numbers(say("heading.from"), [low for low, _ in ends]),
        unlike_numbers(say("heading.to"), [high for _, high in ends]),
    ]
    key = "table.intervals.note" if found.intervals else "table.intervals.none"
    return TableBlock(
        say("table.intervals.title"), columns, say(key, level=numbers.percent(found.confidence))
    )


def _segments(page: Page) -> TableBlock | None:
    say, every = page.say, page.result.accuracy.segments
    order = {driver.column: place for place, driver in enumerate(page.result.drivers)}
    names = list(dict.fromkeys(each.column for each in every if each.column is not None))
    names.sort(key=lambda name: order.get(name, len(order)))
    shown, left_out = page.top(names, SEGMENT_COLUMNS)
    segments = [each for name in (None, *shown) for each in every if each.column == name]
    if not segments:
        return None

    def which(segment: Slice) -> str:
        if segment.column is not None:
            return page.level(segment.level, segment.column)
        digits = numbers.digits_to_tell_apart(segment.low, segment.high)
        return say(
            "list.range",
            low=prediction(segment.low, digits),
            high=prediction(segment.high, digits),
        )

    def prediction(value: float, digits: int) -> str:
        return numbers.percent(value) if page.is_binary else numbers.rounded(value, digits)

    kinds = [say("axis.prediction") if s.column is None else page.label(s.column) for s in segments]
    columns = [
        texts(say("heading.column"), kinds),
        texts(say("heading.segment"), [which(segment) for segment in segments]),
        counts(say("heading.rows"), [segment.rows for segment in segments]),
        like_numbers(page.titled(say("tile.error")), [segment.mae for segment in segments]),
        like_numbers(page.titled(say("heading.bias")), [segment.bias for segment in segments]),
        like_numbers(
            say("heading.coverage"), [each.coverage for each in segments], numbers.percent
        ),
    ]
    if page.is_binary:  # a single outcome has no typical miss, and lies in no range
        points = [100 * segment.bias for segment in segments]
        columns = [*columns[:3], fixed_numbers(say("heading.bias_points"), points, decimals=1)]
    note = f"{say('table.segments.note')} {left_out}"
    if page.quantile:  # it is meant to miss, and to one side
        columns, note = [*columns[:3], columns[5]], left_out
    return TableBlock(say("table.segments.title"), columns, note)
