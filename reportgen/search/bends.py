"""The curves and joint effects that a regression needs in order to follow a flexible model."""

import itertools
from collections.abc import Collection, Iterator
from functools import partial

import numpy as np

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
SIGNIFICANCE = 0.05  # over all that are tried


def add_curves(fit: Stepwise, sample: Sample, names: list[str]) -> list[Joint]:
    numbers = [name for name in names if sample.columns[name].kind == "number"]
    tried = [each for name in numbers[:MAX_BENDING_COLUMNS] for each in _curves(sample, name)]
    return _chosen(fit, sample, [Joint(parts=(each,)) for each in tried], MAX_CURVES)


def add_pairs(
    fit: Stepwise,
    sample: Sample,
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
    # Else a curve that holds at one level of its partner would be claimed for them all.
    bent = [
        Joint(parts=(*curve.parts, other))
        for pair in pairs_found
        for one, other in (pair.parts, pair.parts[::-1])
        for curve in curves
        if curve.sources == one.sources and curve.width * other.width <= MAX_PAIR_TERMS
    ]
    return pairs_found + _chosen(fit, sample, bent, MAX_PAIRS)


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
