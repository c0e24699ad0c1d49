"""Which pairs of columns act together, judged by what an additive fit leaves in their cells."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from reportgen.core.table import Column, Floats, Rows
from reportgen.core.terms import MISSING_LEVEL
from reportgen.features.bands import bands_of, level_ranks
from reportgen.features.bases import ProductEncoding, StepsEncoding
from reportgen.features.encoder import Recipe
from reportgen.features.encodings import CategoryEncoding, Encoding
from reportgen.features.outcomes import Outcomes
from reportgen.features.sample import Sample
from reportgen.models.additive_fit import AdditiveFit
from reportgen.models.additive_terms import present_values, spline_for
from reportgen.models.fit import scaled_predictions

SCREENING_ROWS = 20_000
COLUMNS_PAIRED, COLUMNS_GLANCED_AT = 12, 100
BANDS, LEVEL_BANDS = 4, 8
LEVELS = 12
KNOTS_BESIDE_A_SPLINE, KNOTS_BESIDE_LEVELS = 3, 8
SIGNIFICANCE = 0.05  # over all the pairs; a false one is then penalised to little
MIN_SHARE = 0.005  # of the squared residuals


def find_products(fit: AdditiveFit, sample: Sample, recipe: Recipe, most: int) -> list[Encoding]:
    few = sample.thinned(SCREENING_ROWS)
    columns, rows = few.columns, few.ascending()
    added = fit.contributions(columns, rows)
    strongest = sorted(added, key=lambda name: -added[name].std())[:COLUMNS_GLANCED_AT]
    bands = {name: _bands(columns[name], rows, added[name]) for name in strongest}
    bands = {name: each for name, each in bands.items() if np.ptp(each)}
    paired = [name for name in strongest[:COLUMNS_PAIRED] if name in bands]
    pairs, residuals = list(itertools.combinations(paired, 2)), _residuals(fit, few)
    if len(bands) > len(paired):
        pairs += [pair for pair in _glaring(bands, residuals)[:most] if pair not in pairs]
    shares = {}
    for first, second in pairs:
        cells = bands[first] * (LEVEL_BANDS + 1) + bands[second]
        tests = [_left_in_cells(cells, residuals)]
        tests += [_left_in_product(each[first], each[second], residuals) for each in (added, bands)]
        limit = SIGNIFICANCE / len(pairs)
        share = max((share for share, p_value in tests if p_value < limit), default=0)
        if share > MIN_SHARE:
            shares[first, second] = share
    chosen = sorted(shares, key=lambda pair: -shares[pair])[:most]
    return products_of(chosen, sample, recipe)


def products_of(pairs: Sequence[Sequence[str]], sample: Sample, recipe: Recipe) -> list[Encoding]:
    products = [_product(pair, sample.thinned(SCREENING_ROWS), recipe) for pair in pairs]
    return [each for each in products if each.width]  # a date without cycles has no part


def _glaring(bands: dict[str, Rows], residuals: Floats) -> list[tuple[str, str]]:
    """Two columns may act together and do nothing alone, so every pair gets one quick test."""
    scores, names = np.column_stack(list(bands.values())).astype(float), list(bands)
    scores -= scores.mean(axis=0)
    pulls = scores * (residuals - residuals.mean())[:, None]
    statistics = np.square(pulls.T @ scores) / (np.square(pulls).T @ np.square(scores))
    firsts, seconds = np.triu_indices(len(names), 1)
    statistics = np.nan_to_num(statistics[firsts, seconds])
    clear = np.count_nonzero(special.chdtrc(1, statistics) < SIGNIFICANCE / len(statistics))
    return [(names[firsts[at]], names[seconds[at]]) for at in np.argsort(-statistics)[:clear]]


def _residuals(fit: AdditiveFit, sample: Sample) -> Floats:
    rows = sample.ascending()
    outcomes = Outcomes.of(fit.response, sample.columns, rows)
    steps, weights = outcomes.newton_step(scaled_predictions(fit, sample.columns, rows))
    steps = steps * weights
    if fit.response.link == "logit":
        return steps
    return np.clip(steps, *np.quantile(steps, [0.005, 0.995]))  # a wild row is no interaction


def _bands(column: Column, rows: Rows, added: Floats) -> Rows:
    if column.kind == "category":
        return level_ranks(column.values[rows], LEVEL_BANDS)
    return bands_of(added if column.kind == "date" else column.values[rows], BANDS)


def _left_in_cells(cells: Rows, residuals: Floats) -> tuple[float, float]:
    """The share of the squared residuals that the cells' means explain, and its p-value.

    Each cell is judged by its own spread, or uneven noise would pass for an interaction.
    """
    counts, totals = np.bincount(cells), np.bincount(cells, residuals)
    squares = np.bincount(cells, np.square(residuals))
    used = squares > 0
    if used.sum() < 2:
        return 0.0, 1.0
    counts, totals, squares = counts[used], totals[used], squares[used]
    beyond_chance = ((np.square(totals) - squares) / counts).sum()
    p_value = special.chdtrc(len(counts) - 1, (np.square(totals) / squares).sum())
    return float(beyond_chance / squares.sum()), float(p_value)


def _left_in_product(first: Any, second: Any, residuals: Floats) -> tuple[float, float]:
    """The same for the product of two scores, which a smooth interaction shows in far sooner."""
    scores = np.array([first - first.mean(), second - second.mean()])
    product = scores[0] * scores[1]
    product -= product.mean()
    product -= np.linalg.lstsq(scores @ scores.T, scores @ product)[0] @ scores
    pulls = product * residuals
    if not pulls.any():
        return 0.0, 1.0
    share = (pulls.sum() ** 2 - pulls @ pulls) / (product @ product) / (residuals @ residuals)
    return float(share), float(special.chdtrc(1, pulls.sum() ** 2 / (pulls @ pulls)))


def _product(pair: Sequence[str], sample: Sample, recipe: Recipe) -> ProductEncoding:
    first, second = (_part(name, KNOTS_BESIDE_A_SPLINE, sample, recipe) for name in pair)
    # Beside a flag or a few levels, a number can afford to bend as finely as it does alone.
    if second.width <= 3:
        first = _part(pair[0], KNOTS_BESIDE_LEVELS, sample, recipe)
    elif first.width <= 3:
        second = _part(pair[1], KNOTS_BESIDE_LEVELS, sample, recipe)
    return ProductEncoding.learn(first, second, sample.columns, sample.ascending())


def _part(name: str, knots: int, sample: Sample, recipe: Recipe) -> Encoding:
    column, rows = sample.columns[name], sample.ascending()
    if column.kind == "date":  # without its trend, which would carry the product past the data
        return sample.encoder(replace(recipe.only((name,)), trends=(), steps=())).encodings[0]
    if column.kind == "category":
        counts = np.bincount(column.values[rows] + 1)
        common = np.argsort(-counts, kind="stable")[: min(LEVELS, np.count_nonzero(counts))]
        names = (MISSING_LEVEL, *column.levels)
        levels = tuple(names[code] for code in common)
        return CategoryEncoding(column=name, reference=None, levels=levels)
    values = present_values(column, rows)
    distinct = np.unique(values)
    if len(distinct) > 3:
        return spline_for(name, values, len(distinct), knots)
    return StepsEncoding(column=name, values=tuple(distinct.tolist()))
