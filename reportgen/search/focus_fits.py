"""Which regressions answer the `focus`. How well they predict has no say in it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.core.errors import DataError
from reportgen.core.focus import Basis
from reportgen.features.encoder import Recipe
from reportgen.features.response import Response
from reportgen.models.aliasing import restating
from reportgen.models.family import Candidate, Setup, family_for
from reportgen.models.focus import Answerer, FocusFit, FocusFits
from reportgen.models.plan import Plan
from reportgen.models.readable import Readable
from reportgen.models.tuned import TableFit
from reportgen.search.focus_columns import copies_of, predictors_of
from reportgen.search.gaps import TableRows
from reportgen.search.readable import TYPE_BY_LINK
from reportgen.search.readable_terms import MAX_TERMS
from reportgen.search.table_fits import table_fit

LOGS = ("log", "log2", "log10")
SPARE_ROWS = 3


def focus_fits(plan: Plan, tables: list[TableFit], readable: Readable) -> FocusFits | None:
    if plan.focus is None:
        return None
    finder = _Finder(plan, plan.focus, tables)
    found = finder.listed() or finder.automatic(readable) or finder.fallback()
    if found is None:
        raise DataError(
            f"focus: no regression on '{plan.focus}' can be fitted to these rows, so there is no "
            "answer. List a `linear` model with fewer columns, or add rows."
        )
    return found


@dataclass(frozen=True, eq=False)
class _Finder:
    plan: Plan
    column: str
    tables: list[TableFit]

    def listed(self) -> FocusFits | None:
        tables = [each for each in self.tables if self._has_focus(each)]
        if not any(map(_is_listed, tables)):
            return None
        found = [(fit, _is_listed(each)) for each in tables if (fit := self._of_listed(each))]
        fits, listed = [fit for fit, _ in found], [fit for fit, is_listed in found if is_listed]
        if not listed:
            return None
        quantiles = [fit.table.candidate.response.quantile for fit in listed]
        wanted = self.plan.quantile if self.plan.quantile in quantiles else quantiles[0]
        able = [fit for fit, each in zip(listed, quantiles, strict=True) if each == wanted]
        best = max(able, key=self._allowance)
        ties = sum(self._allowance(each) == self._allowance(best) for each in able)
        basis: Basis = "only" if len(able) == 1 else "most" if ties == 1 else "first"
        basis = basis if best.name else "fallback"
        first = self._answerer(best, basis, _has_log_scale(best.table))
        return FocusFits(self.column, fits, first) if first else None

    def automatic(self, readable: Readable) -> FocusFits | None:
        """The target keeps its own scale unless the readable model's answer is another."""
        setup = self._widest
        if setup.recipe.formula:
            return None
        response = self._plain_response
        if readable.table and readable.table.linearised.censoring:  # the fit rests on its scale
            transform = readable.table.candidate.response.transform
            response = response.model_copy(update={"transform": transform})
        straight = self._fitted(setup.recipe, response)
        name = next((each.family.setup.name for each in self.tables if each is straight), None)
        plain = straight and self._usable(name, straight)
        first = plain and self._answerer(plain, "straight", _has_log_scale(plain.table))
        bent = self._bent(readable, is_needed=first is None)
        if bent and first and bent.fit.table is first.fit.table:
            bent = None
        if answerers := [each for each in (first, bent) if each]:
            return FocusFits(self.column, [each.fit for each in answerers], *answerers)
        return None

    def fallback(self) -> FocusFits | None:
        """A level without any event has no finite odds, but its rate can still be compared."""
        table = self._fitted(self._widest.recipe, self.plan.response)
        fit = table and self._usable(None, table)
        first = self._answerer(fit, "fallback", in_percent=False) if fit else None
        return FocusFits(self.column, [first.fit], first) if first else None

    @cached_property
    def _widest(self) -> Setup:
        setups = (each.setup for each in self.plan.contenders)
        having = [each for each in setups if self.column in each.recipe.features]
        return max(having, key=lambda each: len(each.recipe.features))

    @cached_property
    def _plain_response(self) -> Response:
        responses = (each.setup.response for each in self.plan.contenders)
        return next((each for each in responses if each.link), self.plan.response)

    def _bent(self, readable: Readable, is_needed: bool) -> Answerer | None:
        table = readable.table
        if table is None or table.family.formula or (readable.is_selected and not is_needed):
            return None
        recipe, response = table.candidate.recipe, table.candidate.response
        needed = [self.column]
        if readable.is_selected:
            needed += predictors_of(self.column, self._widest.recipe, self.plan)
        if lacking := [name for name in needed if name not in recipe.features]:
            table = self._fitted(recipe.only((*recipe.features, *lacking)), response)
        name = next((each.family.setup.name for each in self.tables if each is table), None)
        if not (fit := table and self._usable(name, table)):
            return None
        fit = replace(fit, inseparable=list(dict.fromkeys([*fit.inseparable, *self._copies])))
        # Levels are compared in the target's units, so that the search cannot change the question.
        is_own_scale = bool(response.link or fit.table.linearised.censoring)
        in_percent = _has_log_scale(fit.table) and (self._is_amount or is_own_scale)
        return self._answerer(fit, "selected" if readable.is_selected else "bent", in_percent)

    def _of_listed(self, table: TableFit) -> FocusFit | None:
        """Least squares on the same terms stands in for a model that overstates."""
        if table.in_place_of_logistic:
            return self._usable(None, table)
        if not table.overstates:
            return self._usable(table.family.setup.name, table)
        straight = self._fitted(table.candidate.recipe, self.plan.response)
        return self._usable(None, straight) if straight else None

    def _has_focus(self, table: TableFit) -> bool:
        encodings = table.linearised.fit.design.encoder.encodings
        own = [each for each in encodings if self.column in each.sources]
        is_absorbed = any(each.sources == (self.column,) and not each.width for each in own)
        return any(each.width for each in own) and not is_absorbed

    def _usable(self, name: str | None, table: TableFit) -> FocusFit | None:
        """Without the columns that only restate the focus, unless a formula insists on them."""
        if table.linearised.rank >= len(table.fitted_rows):  # it has no errors
            return None
        if table.overstates:
            return None
        recipe, response = table.candidate.recipe, table.candidate.response
        # Through a category of their combinations, any other factor would seem to restate it.
        copies = [] if table.family.formula else [n for n in self._copies if n in recipe.features]
        design = table.sample.design(_without(recipe, set(copies)))
        others = restating(self.column, table.sample, design, response)
        if table.family.formula:
            return None if others or self._loses_a_level(table) else self._fit(name, table, [])
        others = [*others, *copies]
        kept: TableFit | None = table
        if others:
            candidate = replace(table.candidate, recipe=_without(recipe, set(others)))
            kept = table_fit(table.family, candidate, self.plan, False, rows=_rows_of(table))
        return self._fit(name, kept, others) if kept and not self._loses_a_level(kept) else None

    def _fit(self, name: str | None, table: TableFit, inseparable: list[str]) -> FocusFit:
        structure = self.plan.structure
        # What never varies within a group is compared between groups, whatever stands in for them.
        key = structure.groups if self.column in structure.nested else None
        filled = [each for each in table.entangled.get(self.column, []) if each != self.column]
        unheld = (self.column, key, *filled)
        others = [each for each in table.linearised.fit.inputs if each not in unheld]
        return FocusFit(name, table, others, [*inseparable, *filled])

    def _loses_a_level(self, table: TableFit) -> bool:
        separation = table.linearised.separation
        if any(self.column in each.columns for each in separation):
            return True
        if not separation or self._is_amount:
            return False
        # Several terms together can settle a whole level too.
        values = table.sample.columns[self.column].values
        before, after = (np.unique(values[each.rows]) for each in (table.sample, table.fitted_rows))
        return len(after) < len(before)

    @cached_property
    def _is_amount(self) -> bool:
        column = self.plan.partition.everything.columns[self.column]
        return column.kind == "number" and len(np.unique(column.values[~column.missing()])) > 2

    @cached_property
    def _copies(self) -> list[str]:
        return copies_of(self.column, self.plan)

    def _allowance(self, fit: FocusFit) -> tuple[int, int]:
        encodings = fit.table.linearised.fit.design.encoder.encodings
        others = sum(self.column not in each.sources for each in encodings)
        return len(fit.allowed_for), others

    def _answerer(self, fit: FocusFit, basis: Basis, in_percent: bool) -> Answerer | None:
        table = fit.table
        recipe, response = table.candidate.recipe, table.candidate.response
        has_filled = set(fit.inseparable) & set(recipe.features)
        if not (fit.allowed_for or has_filled or (response.transform and not in_percent)):
            return Answerer(fit, basis, table, in_percent)
        recipe = _without(recipe, set(table.linearised.fit.inputs) - {self.column})
        recipe = recipe.only((self.column,))
        if recipe.formula:
            recipe = replace(recipe, formula=replace(recipe.formula, has_intercept=True))
        if not table.sample.design(recipe).width:  # the formula has it only within products
            recipe = replace(recipe, formula=None)
        if not (in_percent or response.quantile or table.linearised.censoring):
            response = response.model_copy(update={"transform": None})
        raw = self._fitted(recipe, response, _rows_of(table))
        return Answerer(fit, basis, raw, in_percent) if raw else None

    def _fitted(
        self, recipe: Recipe, response: Response, rows: TableRows | None = None
    ) -> TableFit | None:
        everything = self.plan.partition.everything
        room = min(MAX_TERMS, len(everything) - SPARE_ROWS)
        if everything.design(recipe).width > room and len(recipe.features) > 1:
            return None
        kind = "quantile" if response.quantile else TYPE_BY_LINK[response.link]
        family = family_for(Setup(kind, kind, recipe, response))
        known = [] if rows else self.tables
        return table_fit(
            family, Candidate(recipe, response, {}), self.plan, False, known, rows=rows
        )


def _is_listed(table: TableFit) -> bool:
    """Beside a penalised formula, the added table stands for it."""
    is_ours = table.family.setup.automatic or table.added
    return not is_ours or bool(table.candidate.recipe.formula)


def _has_log_scale(table: TableFit) -> bool:
    response = table.candidate.response
    return (response.link or response.transform) in LOGS


def _rows_of(table: TableFit) -> TableRows:
    return table.sample, table.missing


def _without(recipe: Recipe, names: set[str]) -> Recipe:
    extras = tuple(each for each in recipe.extras if not names & set(each.sources))
    kept = tuple(name for name in recipe.features if name not in names)
    return replace(recipe, features=kept, extras=extras)
