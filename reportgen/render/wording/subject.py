"""The target's level and its changes, in words."""

import math

from reportgen.core.days import moment_of
from reportgen.core.findings import SubjectChange
from reportgen.core.table import MOST_WEEKS
from reportgen.render.page import Page
from reportgen.render.wording import numbers
from reportgen.render.wording.columns import MONTHS, QUARTERS

MOST_DIGITS = 7


def average_of(page: Page, per_unit: bool = True) -> str:
    """What the mean of the target is called."""
    if page.is_binary:
        return page.say("subject.share", target=page.target, event=page.outcomes["event"])
    return page.say("subject.average", target=page.predicted_at(None) if per_unit else page.target)


def level(page: Page, value: float, digits: int = 3) -> str:
    """A value of the target, or a chance."""
    if page.is_binary:
        return numbers.percent(value)
    return page.with_unit(numbers.rounded(value, digits))


def moment(page: Page, time: float, to_the_month: bool = False) -> str:
    """Of the column that orders the rows. A year's fraction is its week, month or quarter."""
    column, parts = page.result.split.column, page.result.structure.time_parts
    form = "month"
    if parts:
        year, month = divmod(math.floor(time * MONTHS + 1e-6), MONTHS)
        part = page.columns.get(parts[0])
        if part and (part.max > MONTHS or (part.distinct or 0) > MONTHS):
            year, week = divmod(round(time * MOST_WEEKS), MOST_WEEKS)
            return page.say("period.week_of_year", year=str(year), week=week + 1)
        form = "quarter" if part and (part.distinct or MONTHS) <= QUARTERS else form
    elif column not in page.columns:
        return numbers.trimmed(time)
    elif page.columns[column].kind == "date" and to_the_month:
        day = moment_of(time)
        year, month = day.year, day.month - 1
    else:
        return page.value(math.floor(time) if page.names_times(column) else time, column)
    return page.say(
        f"forecast.period.{form}",
        year=str(year),
        quarter=month // 3 + 1,
        month=page.say("forecast.months").split()[month],
    )


def levels(page: Page, change: SubjectChange) -> dict[str, str]:
    """With the digits that tell them apart."""
    is_news = change.is_clear or change.is_unexpected
    digits = min(
        numbers.digits_to_tell_apart(change.before, change.now), MOST_DIGITS if is_news else 4
    )
    return {key: level(page, getattr(change, key), digits) for key in ("now", "before", "expected")}


def when(page: Page, change: SubjectChange) -> str:
    if not math.isfinite(change.start):
        return ""
    start, end = moment(page, change.start), moment(page, change.end)
    return start if start == end else page.say("list.range", low=start, high=end)


def earlier_rows(page: Page, change: SubjectChange) -> str:
    key = "subject.just_before" if math.isfinite(change.start) else "subject.earlier"
    rows, groups = page.say(key, rows=change.rows), page.result.structure.groups
    if change.same_groups and groups:
        return page.say("subject.same_groups", rows=rows, column=page.label(groups))
    return rows


def change_sentence(page: Page, change: SubjectChange) -> str:
    dates = when(page, change)
    direction = "rose" if change.now > change.before else "fell"
    if not change.is_clear:
        direction = "unexpected" if change.is_unexpected else "steady"
    return page.say(
        f"subject.{direction}",
        rows=page.say("subject.dated" if dates else "subject.rows", rows=change.rows, dates=dates),
        earlier=earlier_rows(page, change),
        measure=average_of(page),
        **levels(page, change),
    )
