"""The table of the largest misses."""

from typing import Any

from reportgen.render.blocks.tables import TableBlock, TableColumn, like_numbers, texts
from reportgen.render.page import Page
from reportgen.render.wording import numbers


def largest_misses(page: Page) -> TableBlock:
    say, misses = page.say, page.result.accuracy.worst
    keys, inputs = (misses[0].keys, misses[0].inputs) if misses else ({}, {})
    columns = [
        texts(say("heading.source_row"), [page.place(miss.row, miss.file) for miss in misses]),
        *(_named(page, name, [miss.keys[name] for miss in misses]) for name in keys),
        *(_input(page, name, [miss.inputs[name] for miss in misses]) for name in inputs),
        like_numbers(page.titled(say("key.actual")), [miss.actual for miss in misses]),
        like_numbers(page.titled(say("key.predicted")), [miss.predicted for miss in misses]),
        like_numbers(
            page.titled(say("axis.residual")), [miss.actual - miss.predicted for miss in misses]
        ),
    ]
    return TableBlock(say("table.worst.title"), columns, say("table.worst.note"))


def _input(page: Page, name: str, values: list[Any]) -> TableColumn:
    summary = page.columns[name]
    if summary.kind != "number" or numbers.are_years(summary.min, summary.max):
        return _named(page, name, values)
    return like_numbers(page.column_title(name), values, numbers.trimmed)


def _named(page: Page, name: str, values: list[Any]) -> TableColumn:
    summary = page.columns[name]

    def written(value: float | str | None) -> str:
        if value is None:
            return numbers.UNDEFINED
        if isinstance(value, str):
            return page.level(value, name)
        if summary.kind != "date":  # a year or a key, which has no thousands separator
            return page.level(f"{value:.15g}", name)
        if summary.reading.birth_date:
            return page.value(value, name)
        clock = numbers.day(value, time_of_day=True)
        if summary.reading.time_of_day:
            return clock
        return f"{numbers.day(value)} {clock}" if value % 1 else numbers.day(value)

    return texts(page.label(name), list(map(written, values)))
