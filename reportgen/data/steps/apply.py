"""`derive` and `where` on the training table, with a record of what they did."""

from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.config.document import Place
from reportgen.config.schema import Config
from reportgen.config.source import ColumnOptions
from reportgen.core.errors import DataError
from reportgen.core.expression import parse_expression
from reportgen.core.reading import Step, Steps
from reportgen.core.secrets import MASK
from reportgen.core.syntax import ExpressionError, rewritten
from reportgen.core.table import Column, Columns
from reportgen.data.cells.labels import without_unused_levels
from reportgen.data.cells.request import CellError, Request
from reportgen.data.private.births import noting_births
from reportgen.data.steps.binding import names_in, without_the_answer
from reportgen.data.steps.literals import check_literals
from reportgen.data.steps.new_columns import as_column
from reportgen.data.steps.operands import Operand
from reportgen.data.steps.walker import Walker
from reportgen.data.typed import TypedTable

MOST_LEVELS_KEPT = 1000


def apply_steps(config: Config, typed: TypedTable, labelled: Columns) -> tuple[Config, TypedTable]:
    """`labelled` has the levels of those columns of unique text that the steps read."""
    run = _Run(config, typed, typed.columns | labelled)
    derived = {name: run.derive(name, text) for name, text in config.derive.items()}
    where, kept = run.where(config.where) if config.where else (None, np.ones(len(typed), bool))
    for name, step in derived.items():
        derived[name] = run.with_levels_seen(run.with_blanks_counted(step, name, kept), kept)
    safe = without_the_answer(config)
    steps = Steps(
        derive=list(derived.values()),
        where=where,
        readings=[run.columns[name].reading for name in run.read if name not in derived],
        telling=[config.target, *safe.exclude[len(config.exclude) :]],
        rows_before=len(typed),
        rows_kept=int(kept.sum()),
    )
    columns = typed.columns | {name: run.columns[name] for name in derived}
    source = typed.source.model_copy(update={"steps": steps})
    run.columns.clear()
    typed.columns.clear()  # so that each column is let go as its shorter copy is made
    table = replace(typed, columns=columns, source=source).take(kept, spend=True)
    _check_target(config, table.columns[config.target])
    return safe, table


@dataclass
class _Run:
    config: Config
    typed: TypedTable
    columns: Columns
    read: dict[str, None] = field(default_factory=dict)
    marked: dict[str, np.ndarray] = field(default_factory=dict)  # rows that `missing` blanked

    def derive(self, name: str, expression: str) -> Step:
        place = ("derive", name)
        step, found = self._evaluate(place, expression)
        options = self.config.columns.get(name) or ColumnOptions.model_construct()
        private = options.private
        if private is None:
            private = any(self.columns[each].reading.private for each in step.inputs)
        if private and name == self.config.target:
            problem = "is made of a private column, but a report shows its target's values."
            remedy = f"If they may be shown, set columns.{name}.private to false."
            raise self.config.document.error([(place, f"{problem} {remedy}")])
        kind = None if name == self.config.target else options.kind
        request = Request(
            name, kind, tuple(options.missing), date_format=options.date_format, private=private
        )
        try:
            self.columns[name] = as_column(found, request, len(self.typed))
        except CellError as error:
            raise self.config.document.error([(place, str(error))]) from None
        if options.missing:
            self.marked[name] = self.columns[name].missing() & ~found.missing()
        if options.private is None:
            sources = (self.columns[each] for each in step.inputs)
            self.columns[name] = noting_births(self.columns[name], sources)
        found_out = {"reading": self.columns[name].reading, "is_test": found.type == "test"}
        return step.model_copy(update=found_out)

    def where(self, expression: str) -> tuple[Step, np.ndarray]:
        step, found = self._evaluate(("where",), expression)
        truth = np.broadcast_to(found.values, len(self.typed))
        if not (truth == 1).any():
            self._require_values(step.inputs, "where")
            raise DataError(
                f"{self.typed.source.name}: none of its {len(truth):,} rows meets `where` "
                f"({step.shown}). Loosen it, or check the data."
            )
        return step.model_copy(update={"blank_rows": int(np.isnan(truth).sum())}), truth == 1

    def with_blanks_counted(self, step: Step, name: str, kept: np.ndarray) -> Step:
        blank = self.columns[name].missing() & kept & ~self.marked.get(name, np.False_)
        undefined = blank.copy()
        for each in step.inputs:
            undefined &= ~self.columns[each].missing()
        counts = {"blank_rows": blank & ~undefined, "undefined_rows": undefined}
        return step.model_copy(update={key: int(rows.sum()) for key, rows in counts.items()})

    def with_levels_seen(self, step: Step, kept: np.ndarray) -> Step:
        """So that `predict` can tell a slip. Identifiers and private values are never stored."""
        seen = {}
        for name in step.inputs:
            column = self.typed.columns.get(name)
            if column and column.kind == "category" and not column.reading.private:
                levels = without_unused_levels(column.take(np.flatnonzero(kept))).levels
                if len(levels) <= MOST_LEVELS_KEPT:
                    seen[name] = list(levels)
        return step.model_copy(update={"seen": seen})

    def _require_values(self, names: list[str], key: object) -> None:
        """An empty column is the likelier cause where an expression fails, or keeps no row."""
        for name in names:
            if name in self.typed.columns and self.columns[name].missing().all():
                raise DataError(
                    f"{self.typed.source.name}, column '{name}': has no values, but `{key}` "
                    "relies on it. Check what writes it, or use another column."
                )

    def _evaluate(self, place: Place, expression: str) -> tuple[Step, Operand]:
        inputs = names_in(expression)
        walker = Walker(self.columns, blank_is_unknown=place != ("where",))
        self.read |= dict.fromkeys(inputs)
        for name in inputs:
            if name in self.typed.unreadable:
                raise self.typed.unreadable[name]
        try:
            found = walker.value(parse_expression(expression))
            if place == ("where",):
                found.truth()
            check_literals(walker.unmatched, is_where=place == ("where",))
        except ExpressionError as error:
            self._require_values(inputs, place[0])
            raise self.config.document.error([(place, str(error))]) from None
        hidden = {node.span: node.word.strip() for node in walker.private_literals}
        shown = rewritten(expression, dict.fromkeys(hidden, f"'{MASK}'"))
        unmatched = [MASK if each.text.private else each.literal.word for each in walker.unmatched]
        step = Step(
            expression=shown,
            shown=" ".join(shown.split()),
            inputs=inputs,
            unmatched=list(dict.fromkeys(unmatched)),
            plain=(expression, hidden) if hidden else None,
        )
        return step, found


def _check_target(config: Config, target: Column) -> None:
    if target.kind == "number" or len(target.levels) == 2:
        return
    holds = "dates" if target.kind == "date" else f"text ({len(target.levels):,} different)"
    problem = f"must hold numbers or two values, but after `where` and `derive` it holds {holds}."
    raise config.document.error([(("target",), f"{problem} Change them, or the target.")])
