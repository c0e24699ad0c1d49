"""What page one's figures rest on: which rows, and how much each counts."""

from collections.abc import Sequence

from reportgen.core.expression import parse_expression
from reportgen.core.focus import Focus
from reportgen.core.syntax import COMPARISONS, Node
from reportgen.render.base_page import BasePage
from reportgen.render.page import Page
from reportgen.render.wording.steps import shortened

NOTABLE_GAPS = 0.1
LONGEST = 160  # characters of a condition in words
_TESTS = {"==": "is", "!=": "is_not", "<": "below", "<=": "most", ">": "above", ">=": "least"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class _TooIntricateError(Exception):
    """The condition has no plain wording."""


def basis(page: Page) -> list[str]:
    data, focus = page.result.data, page.result.focus
    lines = [chosen] if (chosen := chosen_rows(page)) else []
    blank = data.column(data.target).missing
    if blank > NOTABLE_GAPS * (blank + data.rows_used):
        lines.append(page.say("basis.no_target", rows=blank, target=page.target))
    if page.weights:
        lines.append(page.say("basis.weights", column=page.label(page.weights)))
    if focus and focus.rows < data.rows_used and not page.conclusions.critical:
        lines.append(_fewer_rows(page, focus))
    model = page.result.effects_model if page.conclusions.headline_drivers and not focus else None
    if model and model.rows and model.rows < (1 - NOTABLE_GAPS) * data.rows_used:
        lines.append(page.say("basis.effects_rows", rows=model.rows, used=data.rows_used))
        if model.settled_by:
            lines.append(page.say("basis.settled_rows", columns=page.labels(model.settled_by, 3)))
    return lines


def _fewer_rows(page: Page, focus: Focus) -> str:
    result = page.result
    gaps = [each.name for each in result.data.columns if each.role == "feature" and each.missing]
    is_for_gaps = gaps and not any(table.separation for table in result.inference)
    key = "basis.complete_rows" if is_for_gaps else "basis.fewer_rows"
    return page.say(key, rows=focus.rows, used=result.data.rows_used)


def chosen_rows(page: BasePage, if_intricate: str = "basis.where_unsaid") -> str:
    """Empty unless a `where` that may be shown has left rows out."""
    steps = page.record.data.source.steps
    if not (steps and steps.where and steps.where.shown and steps.rows_kept < steps.rows_before):
        return ""
    counts = {"kept": steps.rows_kept, "before": steps.rows_before}
    try:
        condition = _in_words(page, parse_expression(steps.where.shown))
    except _TooIntricateError:
        condition = ""
    key = "basis.where" if 0 < len(condition) <= LONGEST else if_intricate
    return page.say(key, condition=condition, expression=shortened(steps.where), **counts)


def _in_words(page: BasePage, node: Node, joined_by: str = "") -> str:
    if node.kind == "call" and node.word in ("and", "or"):
        if joined_by not in ("", node.word):  # words have no brackets
            raise _TooIntricateError
        first, second = (_in_words(page, each, node.word) for each in node.arguments)
        return page.say(f"condition.{node.word}", first=first, second=second)
    if is_negated := (node.kind, node.word) == ("call", "not"):
        node = node.arguments[0]
    if node.kind == "column":
        truth = Node("number", "0" if is_negated else "1")
        return _test(page, "is", node, [truth])
    if node.word == "in":
        return _test(page, "is_not" if is_negated else "is", node.arguments[0], node.arguments[1:])
    if node.word == "missing":
        return _test(page, "known" if is_negated else "blank", node.arguments[0], [])
    if node.word not in COMPARISONS or is_negated:
        raise _TooIntricateError
    sign, (left, right) = node.word, node.arguments
    if left.kind != "column":
        sign, left, right = _MIRRORED.get(sign, sign), right, left
    return _test(page, _TESTS[sign], left, [right])


def _test(page: BasePage, test: str, column: Node, values: Sequence[Node]) -> str:
    summary = page.columns.get(column.word) if column.kind == "column" else None
    if summary is None or summary.reading.private:
        raise _TooIntricateError
    key = page.say.first_of(f"condition.{summary.kind}_{test}", f"condition.{test}")
    told = [_value(page, summary.name, each) for each in values]
    if len(told) > 1:
        told = [page.say("condition.any_of", names=", ".join(told[:-1]), last=told[-1])]
    return page.say(key, column=page.label(summary.name), value="".join(told))


def _value(page: BasePage, column: str, node: Node) -> str:
    if node.kind == "call" and node.word == "negative" and node.arguments[0].kind == "number":
        return f"−{_value(page, column, node.arguments[0])}"
    if node.kind not in ("number", "text") or not node.word:
        raise _TooIntricateError
    kind = page.columns[column].kind
    if kind == "date":
        return node.word
    if kind != "number" or column in page.flags:
        return page.say("level.quoted", level=page.level(node.word, column))
    # With every digit as typed, and a year without a comma.
    is_long = node.word.isdigit() and len(node.word) > len("2024")
    return page.with_unit(f"{int(node.word):,}" if is_long else node.word, column)
