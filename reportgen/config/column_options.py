"""Keys under `columns` that mean nothing for the column that they are given to."""

from collections.abc import Callable, Iterator

from reportgen.config.document import Mistake
from reportgen.config.schema import Config
from reportgen.config.source import ColumnOptions

Problems = Iterator[tuple[str, str]]  # a key, and what is wrong with it


def option_conflicts(config: Config, spell: Callable[[str], str]) -> Iterator[Mistake]:
    """Two names may be one column where `spell` makes them equal."""
    for name, options in config.columns.items():
        problems = list(_reading_conflicts(options))
        if name == config.target:
            problems += _target_conflicts(options)
        if options.event and spell(name) != spell(config.target):
            remedy = "Remove it, or write `reference` for the level that others are compared with."
            problems.append(("event", f"only the target has an event. {remedy}"))
        if options.decimal and name in config.derive:
            problems.append(("decimal", "a derived column is not read from text. Remove this key."))
        yield from ((("columns", name, key), problem) for key, problem in problems)


def _reading_conflicts(options: ColumnOptions) -> Problems:
    if options.private and (options.kind in ("number", "date") or options.date_format):
        problem = "a private column is a category. Remove this key, or its kind or date_format."
        yield "private", problem
    if options.date_format and options.kind in ("number", "category"):
        yield "date_format", f"is for dates, but the column's kind is {options.kind}. Keep one."


def _target_conflicts(options: ColumnOptions) -> Problems:
    if options.private:
        yield "private", "the target's values are what a report shows. Remove this key."
    if options.reference:
        remedy = "Remove it. Of two values, `event` names the one whose chance is given."
        yield "reference", f"the target has no reference level. {remedy}"
    if options.kind == "date" or options.date_format:
        remedy = "Remove this key. To predict a date, derive the days until it."
        yield "kind" if options.kind == "date" else "date_format", f"a target is no date. {remedy}"
