"""The terms that an additive model gives each column, learnt from the training rows."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.core.table import Column, Floats, Rows
from reportgen.features.bands import bands_of, between_bands
from reportgen.features.bases import SplineEncoding, StepsEncoding
from reportgen.features.design import Design
from reportgen.features.encoder import Encoder, Recipe
from reportgen.features.encodings import CategoryEncoding, DateEncoding, Encoding, NumberEncoding
from reportgen.features.response import Response
from reportgen.features.sample import Sample
from reportgen.models.family import Candidate
from reportgen.models.fit import scaled_predictions
from reportgen.models.ridge import ridge_weights
from reportgen.models.standardised import Standardised

LEARNING_ROWS = 20_000  # for knots; ranges and levels come from every row
MAX_SPLINES = 50
CELLS_WORTH_A_TEST, TESTED_ROWS, TESTED_BANDS, SIGNIFICANCE = 500_000, 100_000, 16, 0.01
HARMONICS = 6
# A number's straight part stops too, this share of its range beyond all but its tails.
REACH, TAIL = 0.25, 0.005
STRETCHES, FEWEST_TO_TELL = 8, 40
INNER_KNOTS = ((15_000, 16), (1500, 9), (300, 6), (0, 4))  # from so many rows

GroupKind = Literal["line", "spline", "steps", "levels", "wave", "product"]


@dataclass(frozen=True)
class Group:
    """Neighbouring terms that share a penalty."""

    kind: GroupKind
    width: int


@dataclass(frozen=True, eq=False)
class Terms:
    design: Design
    groups: tuple[Group, ...]

    def plus(self, encodings: list[Encoding], kind: GroupKind) -> "Terms":
        design = Design(Encoder((*self.design.encoder.encodings, *encodings)))
        return Terms(design, (*self.groups, *(Group(kind, each.width) for each in encodings)))


def main_terms(sample: Sample, recipe: Recipe, response: Response) -> Terms:
    """The scales share them where they bend the same numbers."""
    bending = frozenset(_bending(sample, recipe, response))
    return sample.once(("terms", recipe, bending), lambda: _terms(sample, recipe, bending))


def _terms(sample: Sample, recipe: Recipe, bending: frozenset[str]) -> Terms:
    encodings: list[Encoding] = []
    groups: list[Group] = []
    rows = sample.ascending()
    plain = sample.encoder(replace(recipe, harmonics=HARMONICS))
    for name in recipe.features:
        column, own = sample.columns[name], plain.own_block(name).encoding
        found: list[tuple[Encoding, list[Group]]]
        if recipe.stepped_clock(name):
            found = [(own, [Group("line", 1)] * own.width)]
        elif column.kind == "number":
            goes_on = recipe.extrapolates and _moves_with_time(column, sample)
            found = _number_terms(column, rows, name in bending, goes_on)
        elif isinstance(own, DateEncoding):
            found = [(own, _date_groups(own))]
        elif isinstance(own, CategoryEncoding) and not own.absorbed:
            levels = (str(own.reference), *own.levels)
            every_level = CategoryEncoding(column=name, reference=None, levels=levels)
            found = [(every_level, [Group("levels", len(levels))])]
        else:
            found = [(own, [])]
        for encoding, its_groups in found:
            encodings.append(encoding)
            groups += [group for group in its_groups if group.width]
    return Terms(Design(Encoder(tuple(encodings))), tuple(groups))


def present_values(column: Column, rows: Rows) -> Floats:
    values = column.values[rows]
    return values[~np.isnan(values)]


def spline_for(name: str, values: Floats, distinct: int, inner_knots: int) -> SplineEncoding:
    few = np.append(values[:: 1 + len(values) // LEARNING_ROWS], [values.min(), values.max()])
    return SplineEncoding.learn(name, few, min(inner_knots, distinct - 3))


def _moves_with_time(column: Column, sample: Sample) -> bool:
    """Only then will later rows lie beyond these more than any others do. The rows are in order."""
    values = present_values(column, sample.thinned(LEARNING_ROWS).rows)
    stretches = bands_of(np.arange(len(values), dtype=float), STRETCHES)
    ranks = np.sort(values).searchsorted(values).astype(float)
    return (
        len(values) < FEWEST_TO_TELL or not between_bands(stretches, ranks).p_value > SIGNIFICANCE
    )


def _number_terms(
    column: Column, rows: Rows, may_bend: bool, goes_on: bool
) -> list[tuple[Encoding, list[Group]]]:
    values = present_values(column, rows)
    distinct = np.unique(values)
    line = NumberEncoding.learn(column, rows, indicator=len(values) < len(rows))
    if len(distinct) and not goes_on:
        low, high = np.quantile(values[:: 1 + len(values) // TESTED_ROWS], [TAIL, 1 - TAIL])
        if low == high:
            low, high = distinct[0], distinct[-1]
        reach = float(low - REACH * (high - low)), float(high + REACH * (high - low))
        line = line.model_copy(update={"reach": reach})
    found: list[tuple[Encoding, list[Group]]] = [
        (line, [Group("line", 1), Group("levels", line.width - 1)])
    ]
    if may_bend and len(distinct) > 3:
        knots = next(knots for least, knots in INNER_KNOTS if len(values) >= least)
        spline = spline_for(column.name, values, len(distinct), knots)
        found.append((spline, [Group("spline", spline.width)]))
    has_few_values = StepsEncoding.suits(len(distinct), len(values))
    if may_bend and has_few_values and (len(distinct) == 3 or (distinct % 1 == 0).all()):
        steps = StepsEncoding(column=column.name, values=tuple(distinct.tolist()))
        found.append((steps, [Group("steps", steps.width)]))
    return found


def _date_groups(date: DateEncoding) -> list[Group]:
    lines = [Group("line", 1)] * date.line_width
    waves = [Group("wave", 2)] * len(date.waves)
    return [*lines, *waves, Group("levels", len(date.weekdays))]


def _bending(sample: Sample, recipe: Recipe, response: Response) -> set[str]:
    if recipe.bends is not None:
        return {names[0] for names in recipe.bends if len(names) == 1}
    names = sample.once(
        ("telling", recipe), lambda: telling_numbers(sample, recipe, response, MAX_SPLINES)
    )
    if len(sample) < LEARNING_ROWS or len(sample) * len(names) <= CELLS_WORTH_A_TEST:
        return names
    scale = response.plain.model_copy(update={"transform": response.transform})
    return _seen_to_bend(names, sample.thinned(TESTED_ROWS), recipe, scale)


def telling_numbers(sample: Sample, recipe: Recipe, response: Response, most: int) -> set[str]:
    """All of them, or in a wide table those whose bands tell most about the target."""
    numbers = [name for name in recipe.features if sample.columns[name].kind == "number"]
    if len(numbers) <= most:
        return set(numbers)
    few = sample.thinned(LEARNING_ROWS)
    y, rows = few.actual(response), few.ascending()

    def share_explained(name: str) -> float:
        bands = bands_of(sample.columns[name].values[rows], 8)
        return float(np.nan_to_num(between_bands(bands, y).share))

    return set(sorted(numbers, key=share_explained)[-most:])


def _seen_to_bend(names: set[str], sample: Sample, recipe: Recipe, response: Response) -> set[str]:
    """A curve that so many rows do not show in a straight fit's errors is not worth its terms."""
    problem = Standardised.of(sample, Candidate(recipe, response, {}))
    straight, rows = problem.fit(ridge_weights(problem, 1 / len(sample))), sample.ascending()
    fitted = scaled_predictions(straight, sample.columns, rows)
    errors = response.scaled(sample.columns, rows) - fitted

    def bends(name: str) -> bool:
        bands = bands_of(sample.columns[name].values[rows], TESTED_BANDS)
        return not between_bands(bands, errors).p_value > SIGNIFICANCE

    return set(filter(bends, names))
