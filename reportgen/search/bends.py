"""The curves and joint effects that a regression needs in order to follow a flexible model."""

import itertools
from collections.abc import Collection, Iterator
from copy import copy
from functools import partial

import numpy as np

from reportgen.core.table import Floats
from reportgen.features.bases import MIN_ROWS_PER_STEP, SplineEncoding, StepsEncoding
from reportgen.features.encoder import Recipe
from reportgen.features.encodings import Encoding
from reportgen.features.extras import Corners, Joint, Ramp
from reportgen.features.formula_encoding import FunctionEncoding
from reportgen.features.notation import Call, Name, written
from reportgen.features.sample import Sample
from reportgen.search.sharp_rises import sharpest_rise
from reportgen.search.stepwise import AKAIKE, Stepwise

INNER_KNOTS = (1, 4, 12)
WIDE_RATIO = 5  # of the largest value to the smallest, for a log to be tried
MAX_BENDING_COLUMNS, MAX_PAIRED_COLUMNS = 50, 10
MAX_CURVES, MAX_PAIRS, MAX_RAMPS = 16, 8, 3
MAX_PAIR_TERMS = 30
ROWS_PER_PIECE = 5  # of one level's curve, besides those with the most common outcome
SIGNIFICANCE = 0.05  # over all that are tried
ROBUSTLY = 0.01  # a product of a few far rows would blur both its columns' effects
RAMPS_LEAD = 10  # in AIC for each, since its place and its width were sought
GENTLE = 3  # terms, of a curve that cannot ripple
SUPPLE = 6  # terms, of one that can bend twice and still follows no single rows
PLAINLY = 0.01  # over all that are tried, for a bend that BIC passed over
FEW_ROWS, MOST_PULL = 0.02, 0.5  # shares of a column's rows, and of its variance


def add_curves(
    fit: Stepwise, sample: Sample, names: list[str], are_independent: bool = False
) -> list[Joint]:
    """Among rows that are not independent, a test would find bends too readily to go by."""
    numbers = [name for name in names if sample.columns[name].kind == "number"]
    tried = [each for name in numbers[:MAX_BENDING_COLUMNS] for each in _curves(sample, name)]
    curves = [Joint(parts=(each,)) for each in tried]
    smooth = _chosen(copy(fit), sample, curves, MAX_CURVES)
    if are_independent:
        smooth = _less_stiff(fit, sample, smooth, curves)
    found = smooth = smooth + _beside_far_rows(fit, sample, smooth, curves)
    for name in dict.fromkeys(each.sources[0] for each in smooth if _may_ripple(each)):
        found = _with_any_ramps(fit, sample, name, found, curves)
    _add(fit, sample, found)
    return found


def _less_stiff(
    straight: Stepwise, sample: Sample, found: list[Joint], curves: list[Joint]
) -> list[Joint]:
    """BIC leaves out bends that are plain, and an interval does not allow for what is left out."""
    splines = [each for each in curves if _may_ripple(each) and each.width <= SUPPLE]
    bent = {each.sources for each in found}
    missed = [each for each in splines if each.sources not in bent]
    fit = _add(copy(straight), sample, found)
    room = MAX_CURVES - len(found)
    found = found + _chosen(fit, sample, missed, room, PLAINLY, charge=AKAIKE, robustly=ROBUSTLY)
    for stiff, supple in itertools.pairwise(splines):
        if [each for each in found if each.sources == supple.sources] == [stiff]:
            fit = _add(copy(straight), sample, found)
            other = [supple if each is stiff else each for each in found]
            is_better = _add(copy(straight), sample, other).aic < fit.aic
            terms = supple.matrix(sample.columns, sample.ascending())
            found = other if is_better and fit.robust_p_value_of(terms) < ROBUSTLY else found
    return found


def _beside_far_rows(
    straight: Stepwise, sample: Sample, found: list[Joint], curves: list[Joint]
) -> list[Joint]:
    """A line is set by a column's few far rows, and would be told of the ordinary ones.

    Such a column is suspect before the target is seen, so its test stands alone.
    """
    bent = {each.sources for each in found}
    names = dict.fromkeys(each.sources[0] for each in curves if each.sources not in bent)
    suspects = [name for name in names if _has_far_rows(sample, name)]
    if not suspects:
        return []
    fit, added = _add(copy(straight), sample, found), []
    for name in suspects[: MAX_CURVES - len(found)]:
        gentle = [each for each in curves if each.sources == (name,) and each.width <= GENTLE]
        added += _chosen(fit, sample, gentle, 1, charge=AKAIKE)
    return added


def _has_far_rows(sample: Sample, name: str) -> bool:
    values = sample.columns[name].values[sample.ascending()]
    pulls = np.square(values - np.nanmean(values))
    is_far = pulls > np.nanquantile(pulls, 1 - FEW_ROWS)
    return bool(pulls[is_far].sum() > MOST_PULL * np.nansum(pulls))


def _may_ripple(curve: Joint) -> bool:
    return isinstance(curve.parts[0], SplineEncoding)


def _with_any_ramps(
    straight: Stepwise, sample: Sample, name: str, found: list[Joint], curves: list[Joint]
) -> list[Joint]:
    """In place of this column's splines, where ramps and any gentle curve fit clearly better."""
    others = [each for each in found if each.sources != (name,)]
    sharp = _add(copy(straight), sample, others)
    smooth = _add(copy(sharp), sample, [each for each in found if each not in others])
    ramps: list[Joint] = []
    while len(ramps) < MAX_RAMPS and (rise := sharpest_rise(sharp, sample, name)):
        ramps.append(Joint(parts=(rise,)))
        _add(sharp, sample, ramps[-1:])
    if not ramps:
        return found
    own = [each for each in curves if each.sources == (name,) and each.width <= GENTLE]
    beside = _chosen(sharp, sample, own, MAX_CURVES)
    is_better = sharp.aic + RAMPS_LEAD * len(ramps) < smooth.aic
    return [*others, *ramps, *beside] if is_better else found


def _add(fit: Stepwise, sample: Sample, extras: list[Joint]) -> Stepwise:
    if extras:
        fit.add(np.column_stack([e.matrix(sample.columns, sample.ascending()) for e in extras]))
    return fit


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
    pairs_found = _chosen(fit, sample, tried, MAX_PAIRS, robustly=ROBUSTLY)
    crossed = [each for pair in pairs_found for each in (pair.parts, pair.parts[::-1])]
    # Else a curve that holds at one level of its partner would be claimed for them all.
    bent = [
        Joint(parts=(*curve.parts, other))
        for one, other in crossed
        for curve in curves
        if curve.sources == one.sources and curve.width * other.width <= MAX_PAIR_TERMS
    ]
    # The sentences read a product at its ends, where a straight one is most wrong.
    bent = _chosen(fit, sample, bent, MAX_PAIRS, charge=AKAIKE)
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
            if not isinstance(shape, StepsEncoding | Corners)  # too few rows at a value and level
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
    knots = ((shape.start + shape.end) / 2,) if isinstance(shape, Ramp) else knots
    pieces = np.searchsorted(knots, values)
    for level, piece in itertools.product(np.unique(levels), range(len(knots) + 1)):
        counts = np.unique(y[(levels == level) & (pieces == piece)], return_counts=True)[1]
        if counts.sum() - counts.max(initial=0) < ROWS_PER_PIECE:
            return False
    return True


def _chosen(
    fit: Stepwise,
    sample: Sample,
    tried: list[Joint],
    most: int,
    significance: float = SIGNIFICANCE,
    **tests: float,
) -> list[Joint]:
    blocks = [partial(each.matrix, sample.columns, sample.ascending()) for each in tried]
    return [tried[at] for at in fit.choose(blocks, significance, most, **tests)]


def _curves(sample: Sample, name: str) -> Iterator[Encoding]:
    column = sample.columns[name]
    values = column.values[sample.ascending()]
    values = values[~np.isnan(values)]
    distinct, counts = np.unique(values, return_counts=True)
    if StepsEncoding.suits(len(distinct), len(values)):
        filled = distinct[counts >= MIN_ROWS_PER_STEP]  # a rarer value's own level would be luck
        if len(filled) == len(distinct):
            yield StepsEncoding(column=name, values=tuple(distinct[2:].tolist()))
        elif len(filled) > 2:
            yield Corners(column=name, values=tuple(filled.tolist()), fill=float(np.median(values)))
    if len(distinct) > 3 and 0 < WIDE_RATIO * np.nanmin(column.values) < distinct[-1]:
        log = written(Call("log", (Name(name),)), quoting=True)
        yield FunctionEncoding(
            expression=log, basis="value", fills=((name, float(np.median(values))),)
        )
    for knots in INNER_KNOTS:
        if len(distinct) > knots + 3:
            yield SplineEncoding.learn(name, values, knots)
