"""What changed since the previous run."""

from typing import Any

from reportgen.core.findings import Changes
from reportgen.render.blocks import Table, texts, unlike_numbers
from reportgen.render.figures import errors
from reportgen.render.page import Page
from reportgen.render.wording.findings import advise

ROWS = 10
NOTABLE_LOSS_OF_ROWS = 0.1


def changes(page: Page) -> dict[str, Any] | None:
    found = page.result.changes
    if found is None:
        return None
    return {
        "since": f"{found.previous_created:%Y-%m-%d %H:%M}",
        "sentences": news(page) + _routine(page, found),
        "history": errors.history(page),
        "shifts": _shifts(page, found),
        "moved": _moved(page, found),
    }


def headlines(page: Page) -> list[str]:
    found = page.result.changes
    if found is None:
        return []
    return news(page) or [f"{page.say('changes.nothing')} {_rows(page, found)}"]


def news(page: Page) -> list[str]:
    """The changes that are beyond noise, most pressing first."""
    result, found, say = page.result, page.result.changes, page.say
    if found is None:
        return []
    lines = []
    if found.live and found.live.worse:
        lines.append(_live(page, found))
    if found.accuracy in ("better", "worse"):
        lines.append(_accuracy(page, found))
    if found.shifts:
        lines.append(
            say("changes.drift", columns=page.labels([each.column for each in found.shifts]))
        )
    if found.moved:
        lines.append(
            say("changes.moved", terms=say.listing(page.term(each.term) for each in found.moved))
        )
    # Stale data is for `alert_to`, and the other two have their own sentences.
    known = {"stale_data", "drift", "degraded", *found.findings_before}
    fresh = [each for each in result.findings if each.severity != "info" and each.code not in known]
    lines += [say("changes.finding", title=advise(page, each).title) for each in fresh]
    if found.new_winner:
        lines.append(
            say("changes.winner", now=page.model(result.best), before=page.model(found.best_before))
        )
    if result.data.rows_used < (1 - NOTABLE_LOSS_OF_ROWS) * found.rows_before:
        lines.append(say("changes.shrunk", now=result.data.rows_used, before=found.rows_before))
    for key in ("columns_added", "columns_removed"):
        if names := getattr(found, key):
            lines.append(say(f"changes.{key}", columns=page.labels(names)))
    for key in ("levels_added", "levels_removed"):
        for column, levels in list(getattr(found, key).items())[:3]:
            lines.append(
                say(f"changes.{key}", column=page.label(column), levels=say.listing(levels))
            )
    if not found.comparable:
        lines.append(say("changes.incomparable"))
    return lines


def _routine(page: Page, found: Changes) -> list[str]:
    lines = [_rows(page, found)]
    if found.accuracy == "same":
        lines.append(_accuracy(page, found))
    if found.live and not found.live.worse:
        lines.append(_live(page, found))
    return lines


def _rows(page: Page, found: Changes) -> str:
    if found.unchanged_input:
        return page.say("changes.unchanged")
    now = page.result.data.rows_used
    if found.rows_added is None:
        return page.say("changes.rows", now=now, before=found.rows_before)
    key = "changes.rows_replaced" if found.rows_removed else "changes.rows_added"
    return page.say(key, now=now, added=found.rows_added, removed=found.rows_removed)


def _accuracy(page: Page, found: Changes) -> str:
    before, now = (page.amount(run.rmse) for run in found.history[-2:])
    return page.say(f"changes.accuracy.{found.accuracy}", now=now, before=before)


def _live(page: Page, found: Changes) -> str:
    assert found.live is not None
    return page.say(
        "changes.live_worse" if found.live.worse else "changes.live",
        rows=found.live.rows,
        error=page.amount(found.live.rmse),
        expected=page.amount(found.live.expected_rmse),
    )


def _shifts(page: Page, found: Changes) -> Table | None:
    shifts, left_out = page.top(found.shifts, ROWS)
    say = page.say
    names = [
        page.column_title(s.column) + (f" = {page.level(s.level, s.column)}" if s.level else "")
        for s in shifts
    ]
    columns = [
        texts(say("heading.column"), names),
        unlike_numbers(say("heading.before"), [shift.before for shift in shifts]),
        unlike_numbers(say("heading.new_rows"), [shift.after for shift in shifts]),
        unlike_numbers(say("heading.shift"), [shift.size for shift in shifts], 2),
    ]
    return (
        Table(say("table.shifts.title"), columns, f"{say('table.shifts.note')} {left_out}")
        if shifts
        else None
    )


def _moved(page: Page, found: Changes) -> Table | None:
    moved, left_out = page.top(found.moved, ROWS)
    columns = [
        texts(page.say("heading.term"), [page.term(each.term) for each in moved]),
        unlike_numbers(page.say("heading.before"), [each.before for each in moved]),
        unlike_numbers(page.say("heading.now"), [each.after for each in moved]),
    ]
    return Table(page.say("table.moved.title"), columns, left_out) if moved else None
