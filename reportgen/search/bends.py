"""The curves and joint effects that a regression needs in order to follow a flexible model."""

import itertools
from collections.abc import Collection, Iterator
from functools import partial

import numpy as np

from reportgen.core.table import Floats
from reportgen.features.bases import SplineEncoding, StepsEncoding
from reportgen.features.encoder import Recipe
from reportgen.features.encodings import Encoding
from reportgen.features.extras import Joint
from reportgen.features.formula_encoding import FunctionEncoding
from reportgen.features.notation import Call, Name, written
from reportgen.features.sample import Sample
from reportgen.search.stepwise import Stepwise

INNER_KNOTS = (1, 4, 12)
WIDE_RATIO = 5  # of the largest value to the smallest, for a log to be tried
MAX_BENDING_COLUMNS, MAX_PAIRED_COLUMNS = 50, 10
MAX_CURVES, MAX_PAIRS = 16, 6
MAX_PAIR_TERMS = 30
ROWS_PER_PIECE = 5  # of one level's curve, besides those with the most common outcome
SIGNIFICANCE = 0.05  # over all that are tried


def add_curves(fit: Stepwise, sample: Sample, names: list[str]) -> list[Joint]:
    numbers = [name for name in names if sample.columns[name].kind == "number"]
    tried = [each for name in numbers[:MAX_BENDING_COLUMNS] for each in _curves(sample, name)]
    return _chosen(fit, sample, [Joint(parts=(each,)) for each in tried], MAX_CURVES)


def add_pairs(
    fit: Stepwise,
    sample: Sample,
    y: Floats,
    recipe: Recipe,
    names: list[str],
    suspected: Collection[tuple[str, str]],
    curves: list[Joint],
) -> list[Joint]:
    """`names` come most important first."""
    usable = [name for name in names if sample.columns[name].kind != "date"]
    pairs = [pair for pair in suspected if set(pair) <= set(usable)]
    pairs += itertools.combinations(usable[:MAX_PAIRED_COLUMNS], 2)
    encoder = sample.encoder(recipe)
    tried = [
        Joint(parts=tuple(encoder.own_block(name).encoding for name in pair))
        for pair in {frozenset(pair): pair for pair in pairs}.values()
    ]
    tried = [each for each in tried if 0 < each.width <= MAX_PAIR_TERMS]
    pairs_found = _chosen(fit, sample, tried, MAX_PAIRS)
    crossed = [each for pair in pairs_found for each in (pair.parts, pair.parts[::-1])]
    # Else a curve that holds at one level of its partner would be claimed for them all.
    bent = [
        Joint(parts=(*curve.parts, other))
        for one, other in crossed
        for curve in curves
        if curve.sources == one.sources and curve.width * other.width <= MAX_PAIR_TERMS
    ]
    bent = _chosen(fit, sample, bent, MAX_PAIRS)
    return pairs_found + bent + _curves_by_level(fit, sample, y, crossed, [*curves, *bent])


def _curves_by_level(
    fit: Stepwise,
    sample: Sample,
    y: Floats,
    crossed: list[tuple[Encoding, ...]],
    curves: list[Joint],
) -> list[Joint]:
    """A test seldom tells a small level's shape from the others'. So where a number bends, each
    level of its partner gets a curve untested. One level may also bend alone, or more sharply."""
    granted: list[Joint] = []
    tried: list[Joint] = []
    rows = sample.ascending()
    for one, other in crossed:
        name = one.sources[0]
        column, partner = sample.columns[name], sample.columns[other.sources[0]].take(rows)
        has_levels = partner.kind == "category" or len(np.unique(partner.values)) == 2
        if column.kind != "number" or not has_levels:
            continue
        shared = [each.parts[0] for each in curves if each.sources == (name,)]
        splines = [e for e in _curves(sample, name) if isinstance(e, SplineEncoding)]
        own = [
            Joint(parts=(shape, other))
            for shape in [*shared, *(each for each in splines if each not in shared)]
            if not isinstance(shape, StepsEncoding)  # one value at one level has too few rows
            and shape.width * other.width <= MAX_PAIR_TERMS
            and _has_rows_for(shape, column.values[rows], partner.values, y)
        ]
        tried += own
        granted += own[:1] if shared else []
    found = _chosen(fit, sample, tried, MAX_PAIRS)
    settled = {each.sources for each in (*curves, *found)}
    found += [each for each in granted if each.sources not in settled]
    # The first level has no terms of its own, and takes its shape from these.
    for shape in [Joint(parts=each.parts[:1]) for each in found]:
        if shape not in (*curves, *found):
            found.append(shape)
    return found


def _has_rows_for(shape: Encoding, values: Floats, levels: Floats, y: Floats) -> bool:
    """Whether each level's outcomes vary in each piece of the curve. A logit runs off otherwise."""
    knots = shape.knots[1:-1] if isinstance(shape, SplineEncoding) else ()
    pieces = np.searchsorted(knots, values)
    for level, piece in itertools.product(np.unique(levels), range(len(knots) + 1)):
        counts = np.unique(y[(levels == level) & (pieces == piece)], return_counts=True)[1]
        if counts.sum() - counts.max(initial=0) < ROWS_PER_PIECE:
            return False
    return True


def _chosen(fit: Stepwise, sample: Sample, tried: list[Joint], most: int) -> list[Joint]:
    blocks = [partial(each.matrix, sample.columns, sample.ascending()) for each in tried]
    return [tried[at] for at in fit.choose(blocks, SIGNIFICANCE, most)]


def _curves(sample: Sample, name: str) -> Iterator[Encoding]:
    column = sample.columns[name]
    values = column.values[sample.ascending()]
    values = values[~np.isnan(values)]
    distinct = np.unique(values)
    if StepsEncoding.suits(len(distinct), len(values)):
        yield StepsEncoding(column=name, values=tuple(distinct[2:].tolist()))
    if len(distinct) > 3 and 0 < WIDE_RATIO * np.nanmin(column.values) < distinct[-1]:
        log = written(Call("log", (Name(name),)), quoting=True)
        yield FunctionEncoding(
            expression=log, basis="value", fills=((name, float(np.median(values))),)
        )
    for knots in INNER_KNOTS:
        if len(distinct) > knots + 3:
            yield SplineEncoding.learn(name, values, knots)
