"""How the source was read, and what became of every row and column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reportgen.core.result import ColumnSummary
from reportgen.render.blocks.figures import FigureBlock, gallery
from reportgen.render.blocks.tables import (
    TableBlock,
    TableColumn,
    counts,
    like_numbers,
    texts,
)
from reportgen.render.blocks.text import (
    Paragraph,
    bullets,
)
from reportgen.render.blocks.view import Composition, View
from reportgen.render.figures import data as figures
from reportgen.render.page import Page
from reportgen.render.sections.weighting import rows_used, weighting
from reportgen.render.wording import numbers
from reportgen.render.wording.phrases import Wording
from reportgen.render.wording.steps import derived_sentences, where_sentences

COLUMNS = 100
LEVELS = 3
_DELIMITERS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}
STATISTICS = ("mean", "std", "min", "q1", "median", "q3", "max")


@dataclass(frozen=True)
class DataView(View):
    reading: list[str]
    treatment: list[str]
    numbers: TableBlock
    others: TableBlock | None
    figures: list[FigureBlock | None]

    def compose(self, say: Wording) -> Composition:
        yield Paragraph(" ".join(self.reading))
        yield bullets(self.treatment)
        yield self.numbers
        yield self.others
        yield gallery(*self.figures)


def data(page: Page) -> DataView:
    return DataView(
        reading=how_it_was_read(page) + kind_of_target(page) + weighting(page),
        treatment=treatment(page),
        numbers=_numbers(page),
        others=_others(page),
        figures=[
            figures.target_distribution(page),
            figures.correlation_ranking(page),
            figures.heat_map(page),
            figures.features(page),
        ],
    )


def how_it_was_read(page: Page) -> list[str]:
    say, data, source = page.say, page.result.data, page.result.data.source
    lines = [say(f"source.{source.format}", name=source.name, sheet=source.sheet or "")]
    if source.encoding:
        known = _DELIMITERS.get(source.delimiter or "")
        delimiter = say(f"delimiter.{known}") if known else f"'{source.delimiter}'"
        encoding = source.encoding.upper().replace("_", "-")
        lines.append(
            say(
                "source.dialect" if source.delimiter else "source.encoding",
                encoding=encoding,
                delimiter=delimiter,
            )
        )
    if source.files > 1:
        lines.append(say("source.files", count=source.files))
    if source.pages > 1:
        lines.append(say("source.pages", count=source.pages))
    for key in ("rows_above_header", "empty_rows", "note_rows", "hidden_rows", "empty_columns"):
        if count := getattr(source, key):
            lines.append(say(f"source.{key}", count=count))
    if weighted := rows_used(page):
        return lines + weighted
    lost = data.rows_read - data.rows_used
    subject = "source"
    if source.steps and source.steps.where:
        subject = "steps" if source.steps.rows_kept == data.rows_read else "source"
        lines += where_sentences(page, source.steps, source.steps.where)
    key = f"{subject}.rows_lost" if lost else f"{subject}.rows"
    return [
        *lines,
        say(key, read=data.rows_read, used=data.rows_used, lost=lost, target=page.target),
    ]


def kind_of_target(page: Page) -> list[str]:
    structure = page.result.structure
    if page.is_binary:
        return [page.say("target.binary", target=page.target, **page.outcomes)]
    if structure.lower is None:
        return []
    upper = numbers.trimmed(structure.upper)
    if structure.upper is not None and structure.target_kind != "share":
        lower = numbers.trimmed(structure.lower)
        return [page.say("target.scale", target=page.target, lower=lower, upper=upper)]
    return [page.say(f"target.{structure.target_kind}", target=page.target, upper=upper)]


def treatment(page: Page) -> list[str]:
    say, columns = page.say, page.result.data.columns
    steps = page.result.data.source.steps
    groups: dict[str, list[str]] = {}
    for column in columns:
        name, reading = page.label(column.name), column.reading
        if column.role == "excluded" and steps and column.name in steps.telling:
            groups.setdefault("steps.telling", []).append(name)
        elif page.result.forecast and column.role == "feature":
            pass  # a forecast says for itself what became of its inputs
        elif not column.used:
            groups.setdefault(f"role.{column.role}", []).append(name)
        elif column.role == "feature" and column.missing:
            key = "cells.level" if column.kind == "category" else "cells.imputed"
            groups.setdefault(key, []).append(f"{name} ({column.missing:,})")
        if reading.private:
            groups.setdefault("cells.private", []).append(name)
        if reading.decimal == ",":
            groups.setdefault("cells.decimal_comma", []).append(name)
        if reading.duration:
            groups.setdefault("cells.duration", []).append(f"{name} ({reading.duration})")
        if last := reading.last_year:
            groups.setdefault("cells.century", []).append(f"{name} ({last - 99}–{last})")
        if count := reading.cells_below_limit:
            key = "cells.halved_limit" if reading.halves_limits else "cells.cells_below_limit"
            groups.setdefault(key, []).append(f"{name} ({count:,})")
        if reading.codes:
            codes = " / ".join(numbers.trimmed(each, numbers.MOST_DIGITS) for each in reading.codes)
            cells = f" ({reading.coded_cells:,})" if reading.coded_cells else ""  # not in a segment
            groups.setdefault("cells.coded_cells", []).append(f"{name} = {codes}{cells}")
        for key in (
            "marked_cells",
            "stray_cells",
            "infinite_cells",
            "trimmed_cells",
            "respelled_cells",
            "multiplied_cells",
            "flagged_cells",
            "cells_above_limit",
        ):
            if count := getattr(reading, key):
                groups.setdefault(f"cells.{key}", []).append(f"{name} ({count:,})")
        if column.used and reading.zone:
            groups.setdefault("cells.local_time", []).append(name)
    derived = derived_sentences(page, steps) if steps else []
    return derived + [
        say(key, columns=say.listing(names, COLUMNS)) for key, names in groups.items()
    ]


def _numbers(page: Page) -> TableBlock:
    say, order = page.say, {d.column: at for at, d in enumerate(page.result.drivers)}
    every = [c for c in page.result.data.columns if c.mean is not None and c.name not in page.codes]
    if len(every) > COLUMNS:  # some will be left out, so the strongest drivers go first
        every.sort(key=lambda column: order.get(column.name, len(order)))
    every.sort(key=lambda column: column.role != "target")
    shown, left_out = page.top(every, COLUMNS)
    columns = [
        texts(say("heading.column"), [page.column_title(column.name) for column in shown]),
        counts(say("heading.missing"), [column.missing for column in shown]),
        *(_statistic(say(f"heading.{name}"), name, shown) for name in STATISTICS),
    ]
    note = f"{say('table.numbers.note')} {left_out}"
    return TableBlock(say("table.numbers.title"), columns, note, marked=[0])


def _statistic(heading: str, name: str, columns: Sequence[ColumnSummary]) -> TableColumn:
    column = like_numbers(heading, [getattr(each, name) for each in columns], numbers.trimmed)
    cells = [
        replace(cell, text=cell.text.replace(",", ""))
        if numbers.are_years(each.min, each.max)
        else cell
        for cell, each in zip(column.cells, columns, strict=True)
    ]
    return replace(column, cells=cells)


def _others(page: Page) -> TableBlock | None:
    say = page.say
    known = (column for column in page.result.data.columns if column.distinct)
    every = [each for each in known if each.kind in ("category", "date") or each.name in page.codes]
    shown, left_out = page.top(every, COLUMNS)
    columns = [
        texts(say("heading.column"), [page.label(column.name) for column in shown]),
        counts(say("heading.missing"), [column.missing for column in shown]),
        counts(say("heading.distinct"), [column.distinct for column in shown]),
        texts(say("heading.contents"), [_contents(page, column) for column in shown]),
        texts(say("heading.treatment"), [_use(page, column) for column in shown]),
    ]
    return TableBlock(say("table.others.title"), columns, left_out) if shown else None


def _contents(page: Page, column: ColumnSummary) -> str:
    if column.reading.private:
        return page.say("level.private")
    if column.kind in ("date", "number"):
        span = page.say(
            "list.range",
            low=page.value(column.min, column.name),
            high=page.value(column.max, column.name),
        )
        return f"{span} ({column.reading.date_format})" if column.reading.date_format else span
    total = page.result.data.rows_used
    common = [
        f"{page.level(level, column.name)} ({numbers.percent(rows / total)})"
        for level, rows in column.levels.items()
    ]
    if len(common) > LEVELS:
        common[LEVELS:] = ["…"]
    return ", ".join(common)


def _use(page: Page, column: ColumnSummary) -> str:
    say = page.say
    if not column.used:
        return say("use.unused")
    if column.name in page.result.winner.fixed_effects:
        return say("use.fixed")
    if column.name in page.codes:
        return say("use.levels")
    if column.kind == "date":
        return say.listing(say(f"use.{term}") for term in column.time_terms) or say("use.no_terms")
    if column.reading.private:
        return say("use.private")
    key = "use.pooled" if column.pooled_levels else "use.reference"
    return say(key, level=page.level(column.reference, column.name), count=column.pooled_levels)
