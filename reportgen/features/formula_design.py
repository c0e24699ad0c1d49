"""Learning a formula's encodings from the training rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.core.table import Columns, Rows
from reportgen.features.encodings import (
    CategoryEncoding,
    DateEncoding,
    Encoding,
    NumberEncoding,
    median_present,
)
from reportgen.features.expressions import levels_of, values_of
from reportgen.features.formula_encoding import FunctionEncoding, InteractionEncoding
from reportgen.features.model_formula import Formula, Product, columns_of
from reportgen.features.notation import Name, columns_in, written
from reportgen.features.variables import Variable

Key = frozenset[Variable]


@dataclass(frozen=True)
class FormulaLearner:
    columns: Columns
    rows: Rows
    references: Mapping[str, str]
    indicators: bool  # a term marks each number's gaps
    absorbed: tuple[str, ...]  # categories, beside those whose own levels are too many

    def encodings(self, formula: Formula, features: tuple[str, ...]) -> list[Encoding]:
        """Of the terms that `features` can make."""
        allowed = set(features)
        terms, fixed = (
            [term for term in each if allowed.issuperset(columns_of(term))]
            for each in (formula.terms, formula.fixed)
        )
        present = set(map(self._key, (*terms, *fixed)))
        if formula.has_intercept:
            present.add(frozenset())
        found = []
        for term in terms:
            found.append(self._term(term, present))
            if len(term) == 1 and self._has_levels(term[0]):
                present.add(frozenset())  # its levels add up to an intercept
        found += self._gap_marks(found)
        return found + [self._levels(term, absorbed=True, fixed=True) for term in fixed]

    def _has_levels(self, variable: Variable) -> bool:
        value = variable.value
        is_category = isinstance(value, Name) and self.columns[value.name].kind == "category"
        return is_category or variable.role == "levels"

    def _key(self, term: Product) -> Key:
        """The same for `g` and `C(g)`."""
        return frozenset(Variable(v.value, "levels") if self._has_levels(v) else v for v in term)

    def _term(self, term: Product, present: set[Key]) -> Encoding:
        def part(variable: Variable) -> Encoding:
            if not self._has_levels(variable):
                return self._function(variable)
            # As in R, every level has a term where the rest of the product has none of its own.
            rest = self._key(tuple(each for each in term if each is not variable))
            if rest not in present:
                return self._levels((variable,), absorbed=False).with_every_level()
            return self._levels((variable,), absorbed=None if len(term) == 1 else False)

        if len(term) > 1:
            levels_first = sorted(term, key=lambda variable: not self._has_levels(variable))
            return InteractionEncoding.of(list(map(part, levels_first)))
        (variable,) = term
        if self._has_levels(variable) or variable.role != "value":
            return part(variable)
        if not isinstance(variable.value, Name):
            return part(variable)
        column = self.columns[variable.value.name]
        if column.kind == "date":
            return DateEncoding.learn(column, self.rows, cycles=(), trend=True, harmonics=0)
        return NumberEncoding.learn(column, self.rows, self.indicators)

    def _levels(
        self, term: Product, absorbed: bool | None, fixed: bool = False
    ) -> CategoryEncoding:
        nodes = tuple(each.value for each in term)
        name = "^".join(map(written, nodes))
        column = levels_of(name, nodes, self.columns)
        is_plain = column is self.columns.get(name) and not fixed
        if absorbed is None and name in self.absorbed:
            absorbed = True
        learnt = CategoryEncoding.learn(
            column,
            self.rows,
            term[0].reference or self.references.get(name),
            expect_unseen=True,
            absorbed=absorbed,
        )
        by = () if is_plain else tuple(written(node, quoting=True) for node in nodes)
        return learnt.model_copy(update={"by": by, "fixed": fixed})

    def _function(self, variable: Variable) -> FunctionEncoding:
        sources = (self.columns[name] for name in columns_in(variable.value))
        fills = {
            column.name: median_present(column.values[self.rows])
            for column in sources
            if column.kind != "category" and column.has_gaps
        }
        learnt: dict[str, Any] = {}
        if variable.role not in ("value", "poly"):
            values = values_of(variable.value, self.columns, self.rows, fills)
            learnt = _learnt_from(values[~np.isnan(values)], variable)
        return FunctionEncoding(
            expression=written(variable.value, quoting=True),
            basis=variable.role,
            degree=variable.degree,
            fills=tuple(fills.items()),
            **learnt,
        )

    def _gap_marks(self, found: list[Encoding]) -> list[Encoding]:
        if not self.indicators:
            return []
        marked = {each.column for each in found if isinstance(each, NumberEncoding)}
        marked |= {name for each in found for c in each.categories for name in c.sources}
        names = dict.fromkeys(name for each in found for name in each.sources)
        return [
            FunctionEncoding(expression=written(Name(name), quoting=True), basis="missing")
            for name in names
            if name not in marked and self.columns[name].kind == "number"
            if self.columns[name].missing()[self.rows].any()
        ]


def _learnt_from(values: Any, variable: Variable) -> dict[str, Any]:
    if variable.role in ("scale", "center"):
        spread = values.std(ddof=1) if variable.role == "scale" else 1.0
        return {"centre": float(values.mean()), "scale": float(spread if spread > 0 else 1)}
    low, high = float(values.min()), float(values.max())
    count = variable.df - (variable.degree if variable.role == "bs" else 1)
    inner = variable.knots or np.quantile(values, np.linspace(0, 1, count + 2)[1:-1]).tolist()
    within = sorted({knot for knot in inner if low < knot < high})
    return {"knots": (low, *within, high if high > low else low + 1)}
