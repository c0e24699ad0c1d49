"""How the last forecast did."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.core.forecast import Review
from reportgen.render.blocks.tables import TableBlock, texts
from reportgen.render.blocks.text import Paragraph
from reportgen.render.blocks.view import Composition, View
from reportgen.render.page import Page
from reportgen.render.sections.forecast_tables import (
    PERIODS,
    amounts,
    change_columns,
    period_column,
)
from reportgen.render.wording import forecast_changes, numbers, periods
from reportgen.render.wording.phrases import Wording


@dataclass(frozen=True)
class ReviewView(View):
    lines: list[str]
    table: TableBlock

    def compose(self, say: Wording) -> Composition:
        yield Paragraph(" ".join(self.lines))
        yield self.table


def review_lines(page: Page) -> list[str]:
    """Nothing on the first night."""
    forecast, changes, say = periods.forecast_of(page), page.result.changes, page.say
    if changes is None:
        return []
    if not changes.comparable:
        return [say("steps.changed" if changes.steps_changed else "forecast.review.incomparable")]
    found, lines = forecast.review, []
    if found is None or not found.is_new:
        lines.append(
            say("forecast.review.nothing_new", date=f"{changes.previous_created:%Y-%m-%d}")
        )
    total = forecast.total
    before, now = (
        periods.figure(page, each, total) for each in (forecast.total_before, total.prediction)
    )
    if math.isfinite(forecast.total_before) and before != now:
        lines.append(say("forecast.review.revised", before=before, now=now))
    if found is None:
        return lines
    actual, predicted = found.overall(forecast.combine)
    digits = min(numbers.digits_to_tell_apart(actual, predicted), 4)
    lines.append(
        say(
            "forecast.review.outcome",
            date=f"{found.created:%Y-%m-%d}",
            span=periods.span(page, found.periods),
            predicted=page.with_unit(numbers.rounded(predicted, digits)),
            actual=page.with_unit(numbers.rounded(actual, digits)),
            gap=forecast_changes.against_forecast(page, actual, predicted, digits),
        )
    )
    return [*lines, *_against_ranges(found, say)]


def _against_ranges(found: Review, say: Wording) -> Iterator[str]:
    """The periods' totals first, since page one forecasts those."""
    count, missed = len(found.ranged), len(found.missed)
    if count == len(found.periods) == 1:
        yield say("forecast.review.outside" if missed else "forecast.review.inside")
    elif count:
        key = "forecast.review.periods_missed" if missed else "forecast.review.periods_held"
        yield say(key, count=count, missed=missed)
    if found.lean:
        yield say(f"forecast.review.all_{found.lean}")
    if found.values > count:
        yield say("forecast.review.held", inside=found.inside, count=found.values)


def review(page: Page) -> ReviewView | None:
    """Page one says all there is to say of a single period."""
    found, say = periods.forecast_of(page).review, page.say
    if found is None or (len(found.periods) == 1 and not page.whole):
        return None
    shown = slice(None if page.whole else PERIODS)
    figures = {
        name: getattr(found, name)[shown] for name in ("prediction", "lower", "upper", "actual")
    }
    pairs = list(zip(figures["actual"], figures["prediction"], strict=True))
    gaps = [actual / predicted - 1 if predicted > 0 else math.nan for actual, predicted in pairs]
    differences = [actual - predicted for actual, predicted in pairs]
    columns = [
        period_column(page, found.periods[shown]),
        *amounts(page, figures),
        *change_columns(
            page, say("forecast.heading.gap"), gaps, differences, figures["prediction"]
        ),
    ]
    errors = say(
        "forecast.review.errors",
        held=page.amount(found.mae),
        expected=page.amount(found.expected_mae),
    )
    missed = [at for at in found.missed if at < len(gaps)]
    if missed:
        marks = [say("forecast.review.mark") * (at in missed) for at in range(len(gaps))]
        columns.append(texts(say("forecast.heading.range"), marks))
    note = "" if all(map(math.isfinite, found.lower)) else say("forecast.table.review_lacks")
    table = TableBlock(say("forecast.table.review"), columns, note, missed, marks_warn=True)
    return ReviewView([errors], table)
