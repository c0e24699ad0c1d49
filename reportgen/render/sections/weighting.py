"""What the weights and the exposure did to the rows."""

from reportgen.render.page import Page


def rows_used(page: Page) -> list[str]:
    """Why any rows were left out. Nothing unless weights or an exposure left some out."""
    data, say = page.result.data, page.say
    reasons = [
        say(f"weighting.{why}", column=page.label(each.column), rows=rows)
        for each in data.weighting
        for why, rows in (("blank", each.blank_rows), ("zero", each.zero_rows))
        if rows
    ]
    if not reasons:
        return []
    if without_target := data.column(data.target).missing:
        reasons.insert(0, say("weighting.blank", column=page.target, rows=without_target))
    counts = {"read": data.rows_read, "used": data.rows_used}
    return [say("weighting.left_out", reasons=say.listing(reasons), **counts)]


def weighting(page: Page) -> list[str]:
    data = page.result.data
    values = {"target": page.target, "rows": data.rows_used}
    if page.weights:
        values["effective"] = round(data.effective_rows)
    return [
        page.say(f"weighting.{each.key}", column=page.label(each.column), **values)
        for each in data.weighting
    ]
