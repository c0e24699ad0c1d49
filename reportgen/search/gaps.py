"""Which rows a coefficient table keeps where numbers are missing.

Complete rows are unbiased unless the gaps depend on the target, so a gap is filled only where it
means that there is no such thing, where filling does no harm, or where too few rows would be left.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.core.inference import MissingTreatment
from reportgen.core.table import Column, Floats, Rows
from reportgen.features.encoder import Encoder, Recipe
from reportgen.features.encodings import MAX_LEVELS
from reportgen.features.sample import Sample
from reportgen.models.plan import Plan
from reportgen.search.fill_bias import Filled, Flags

NEARLY_ALL, PLENTY = 0.9, 1 / 3  # of the rows
ROWS_PER_TERM, SPARE_ROWS, FEWEST_EVENTS = 3, 10, 10
ALWAYS, BY_CHANCE = 0.95, 1e-4  # of a level's rows that are blank, and the chance of so many
HARMLESS, MISLEADING = 0.25, 0.5  # a bias, in standard errors
NOTABLE = 0.1  # of the estimate
MOST_TERMS_JUDGED = 3000

TableRows = tuple[Sample, MissingTreatment]


def gaps_in(recipes: Sequence[Recipe], plan: Plan) -> "Gaps":
    """Curves and products have no say, so that every fit of the same columns has the same rows."""
    everything = plan.partition.everything
    encoders: dict[str, Encoder] = {}
    for recipe in recipes:
        encoders |= dict.fromkeys(recipe.features, everything.encoder(recipe))
    gapped = tuple(
        name
        for name, encoder in encoders.items()
        if everything.columns[name].kind != "category" and everything.columns[name].has_gaps
        if any(block.encoding.width for block in encoder.blocks_by_column.get(name, ()))
    )
    straight = replace(plan.recipe, features=tuple(encoders), indicators=True)
    return everything.once(("gaps", straight, gapped), lambda: Gaps(plan, straight, gapped))


@dataclass(frozen=True, eq=False)
class Gaps:
    plan: Plan
    recipe: Recipe
    names: tuple[str, ...]  # of the numbers and dates that have gaps

    @cached_property
    def rows(self) -> TableRows:
        if not self.names:
            return self._everything, "none"
        if self._kept.all():
            return self._everything, "imputed"
        is_complete = not (self._kept & ~self._complete).any()
        sample = self._everything.of(np.flatnonzero(self._kept))
        return sample, "complete_rows" if is_complete else "mixed"

    @cached_property
    def entangled(self) -> dict[str, list[str]]:
        """The columns whose effects are still misstated, each with the filled ones to blame."""
        is_left = {name: (blank & self._kept).any() for name, blank in self._unknown.items()}
        left = [name for name in self._shifts if is_left[name]] if any(is_left.values()) else []
        if not left:
            return {}
        fit, shifts = self._filled, {name: self._shifts[name] for name in left}
        total = np.sum(list(shifts.values()), axis=0)
        found = {}
        for name in self.recipe.features:
            span = fit.span(name)
            limit = max(MISLEADING / np.sqrt(self._kept.mean()), NOTABLE * _largest(fit.t[span]))
            if _largest(total[span]) > limit:
                parts = {other: _largest(each[span]) for other, each in shifts.items()}
                most = max(parts.values())
                found[name] = [other for other, part in parts.items() if part >= most / 2]
        return found

    @property
    def _everything(self) -> Sample:
        return self.plan.partition.everything

    @cached_property
    def _blank(self) -> Flags:
        """Rows × names."""
        return np.column_stack([self._everything.columns[name].missing() for name in self.names])

    @cached_property
    def _complete(self) -> Flags:
        return np.asarray(~self._blank.any(axis=1))

    @cached_property
    def _kept(self) -> Flags:
        known = ~np.any(list(self._unknown.values()), axis=0)
        if known.mean() >= PLENTY and self._is_enough(known):
            return np.asarray(known)
        kept = np.ones(len(known), bool)
        for name, harm in self._harms():
            fewer = kept & ~self._unknown[name]
            # Errors grow as rows go, and a bias then counts for less.
            if harm * np.sqrt(kept.mean()) > HARMLESS and self._is_enough(fewer):
                kept = fewer
        return kept

    def _harms(self) -> list[tuple[str, float]]:
        """The worst first, after any that harm the focus."""
        shifts, focus = self._shifts, self.plan.focus
        names = sorted(shifts, key=lambda name: -_largest(shifts[name]))
        if names and focus and focus in self.recipe.features:
            span = self._filled.span(focus)
            names.sort(key=lambda name: -max(_largest(shifts[name][span]), HARMLESS))
        return [(name, _largest(shifts[name])) for name in names]

    @cached_property
    def _shifts(self) -> dict[str, Floats]:
        """What filling each column does to each term, in the whole table."""
        names = self._filled.suspects(list(self.names)) if self._can_judge else []
        return {name: self._filled.bias(name, self._unknown[name]).shifts for name in names}

    @cached_property
    def _can_judge(self) -> bool:
        width = self._everything.design(replace(self.recipe, indicators=False)).width
        return width <= min(len(self._everything) / 2, MOST_TERMS_JUDGED)

    @cached_property
    def _filled(self) -> Filled:
        return Filled.of(self._everything, self.recipe, self.plan.response)

    @cached_property
    def _unknown(self) -> dict[str, Flags]:
        """Each column's blanks that stand for a value that was not recorded.

        A house without a garage has no garage's year. A clinic that never notes severity looks
        the same, but its patients' outcomes show that they have one.
        """
        if not self.names:
            return {}
        kinds = np.zeros_like(self._blank)
        shares = self._blank.mean(axis=0)
        for rows in self._lost_levels():
            blanks = self._blank[rows].sum(axis=0)
            always = (blanks >= ALWAYS * len(rows)) & (shares**blanks < BY_CHANCE)
            kinds[np.ix_(rows, always)] = True
        kinds &= self._blank
        absent = {name: kinds[:, at] for at, name in enumerate(self.names) if kinds[:, at].any()}
        for name in self._filled.suspects(list(absent)) if absent and self._can_judge else ():
            bias = self._filled.bias(name, absent[name])
            if bias.shown > 0.5 and _largest(bias.shifts) > HARMLESS:
                absent[name][:] = False
        return dict(zip(self.names, (self._blank & ~kinds).T, strict=True))

    def _lost_levels(self) -> Iterator[Rows]:
        """The rows of each level that has next to no complete ones."""
        for name in self.recipe.features:
            codes = _level_codes(self._everything.columns[name])
            counts = np.bincount(codes)
            is_lost = np.bincount(codes, self._complete) <= (1 - ALWAYS) * counts
            if np.count_nonzero(counts) <= MAX_LEVELS:
                lost = np.flatnonzero(is_lost & (counts > 0))
                is_number = self._everything.columns[name].kind != "category"
                yield from (np.flatnonzero(codes == at) for at in lost if at or not is_number)

    def _is_enough(self, kept: Flags) -> bool:
        columns, count = self._everything.columns, np.count_nonzero(kept)
        y = columns[self.plan.response.column].values
        if not count or not np.ptp(y[kept]) or self._loses_part_of_the_focus(kept):
            return False
        if count > NEARLY_ALL * len(kept):
            return True
        if self.plan.structure.target_kind == "binary":
            rarer = y == (y.mean() < 0.5)
            if np.count_nonzero(rarer & kept) < min(FEWEST_EVENTS, np.count_nonzero(rarer) / 2):
                return False
        encoder = self._everything.encoder(replace(self.recipe, indicators=False))
        absorbed = sum(len(np.unique(each.read(columns).values[kept])) for each in encoder.absorbed)
        needed = max(ROWS_PER_TERM * encoder.width, encoder.width + SPARE_ROWS)
        return bool(count - absorbed >= needed)

    def _loses_part_of_the_focus(self, kept: Flags) -> bool:
        if self.plan.focus is None or self.plan.focus not in self.recipe.features:
            return False
        column = self._everything.columns[self.plan.focus]
        known = ~column.missing()
        left = len(np.unique(column.values[kept & known]))
        return left < (len(np.unique(column.values[known])) if column.kind == "category" else 2)


def _level_codes(column: Column) -> Rows:
    """A number has two levels beside 0: its least value, as no garage has, and its greatest."""
    values = column.values
    if column.kind == "category":
        return values + 1
    return np.asarray((values == np.fmin.reduce(values)) + 2 * (values == np.fmax.reduce(values)))


def _largest(values: Floats) -> float:
    return float(np.abs(values).max(initial=0))
