"""What holidays and inputs known ahead add to each series, by regression."""

import numpy as np
from scipy import special

from reportgen.core.table import Floats
from reportgen.forecast.gaps import carried_forward, known_mean, moving_mean, or_zero
from reportgen.forecast.series import Series

CELLS_AT_A_TIME = 4_000_000
LEAST_WINDOW = 7
TINY = 1e-12
KNOTS = (0.25, 0.5, 0.75, 0.9)  # the quantiles of an input at which its effect may bend
FEWEST_VALUES_TO_BEND, FEWEST_SWINGS = 10, 6
MOST_BENT, SERIES_TO_JUDGE = 3, 200
CHANCE_OF_A_BEND = 1e-3


def known_effects(fitted: Floats, series: Series) -> Floats:
    """Over the past and the horizon. Each series' effects are drawn towards those of all."""
    count, periods = fitted.shape
    if not series.known:
        return np.zeros((count, periods + series.horizon))
    season, inputs = series.rhythm.season, [_centred(each, periods) for each in series.known]
    straight = _effects(fitted, inputs, season)
    numbers = [
        centred
        for plain, centred in zip(series.known, inputs, strict=True)
        if _may_bend(plain[_sample(count), :periods])
    ]
    bends = _bends(fitted - straight[:, :periods], numbers, season)
    return _effects(fitted, inputs + bends, season) if bends else straight


def _effects(fitted: Floats, inputs: list[Floats], season: int) -> Floats:
    effects = np.zeros((len(fitted), inputs[0].shape[1]))
    grams, moments, noise = _cross_products(fitted, inputs, season)
    for each, coefficients in zip(inputs, _coefficients(grams, moments, noise).T, strict=True):
        effects += each * coefficients[:, None]
    return effects


def _sample(count: int) -> slice:
    return slice(None, None, -(-count // SERIES_TO_JUDGE))


def _may_bend(past: Floats) -> bool:
    """It must swing back and forth. In one that only drifts, a bend is just a change over time."""
    is_high = carried_forward(past) > known_mean(past)[:, None]
    swings = np.diff(is_high).sum(axis=1)
    is_graded = len(np.unique(past[np.isfinite(past)])) >= FEWEST_VALUES_TO_BEND
    return bool(is_graded and np.median(swings) >= FEWEST_SWINGS)


def _bends(rest: Floats, numbers: list[Floats], season: int) -> list[Floats]:
    """Further inputs, for the numbers whose effect is clearly no straight line."""
    periods, sample = rest.shape[1], _sample(len(rest))
    chances = [_chance_of_a_line(rest[sample], each[sample], season) for each in numbers]
    bent = [at for at in np.argsort(chances)[:MOST_BENT] if chances[at] < CHANCE_OF_A_BEND]
    return [hinge for at in bent for hinge in _hinges(numbers[at], periods)]


def _hinges(values: Floats, periods: int) -> list[Floats]:
    """Each is straight beyond its knot, so a record value is not blown up as by a square."""
    knots = np.quantile(values[:, :periods], KNOTS, axis=1)[:, :, None]
    hinges = (np.maximum(values - knot, 0) for knot in knots)
    return [each - each[:, :periods].mean(axis=1, keepdims=True) for each in hinges]


def _chance_of_a_line(rest: Floats, values: Floats, season: int) -> float:
    """The p-value of the hinges, with the series taken together."""
    inputs = [values, *_hinges(values, rest.shape[1])]
    gram, moment = _pooled(*_cross_products(rest, inputs, season))
    gram += (1e-9 * gram.trace() + TINY) * np.eye(len(inputs))
    gain = moment @ np.linalg.solve(gram, moment) - moment[0] ** 2 / gram[0, 0]
    return float(special.chdtrc(len(KNOTS), max(gain, 0)))


def _centred(values: Floats, periods: int) -> Floats:
    """An unknown value is taken to be like those around it."""
    usual = moving_mean(values[:, :periods], 4 * LEAST_WINDOW)
    usual = np.pad(usual, [(0, 0), (0, values.shape[1] - periods)], mode="edge")
    filled = np.where(np.isfinite(values), values, usual)
    centred = or_zero(filled - known_mean(values[:, :periods])[:, None])
    return centred / (np.sqrt(np.mean(centred[:, :periods] ** 2)) or np.inf)


def _sudden(values: Floats, season: int) -> Floats:
    """Without the level and the season, so that neither passes for an input's effect."""
    periods = values.shape[1]
    rest = values - moving_mean(values, season * -(-LEAST_WINDOW // season))
    if periods >= 2 * season:
        for place in range(season):
            rest[:, place::season] -= known_mean(rest[:, place::season])[:, None]
    return or_zero(rest)


def _cross_products(
    fitted: Floats, inputs: list[Floats], season: int
) -> tuple[Floats, Floats, Floats]:
    """Each series' X'X and X'y, and the variance that its own fit leaves."""
    count, periods = fitted.shape
    grams, moments, noise = [], [], []
    step = max(1, CELLS_AT_A_TIME // (periods * len(inputs)))
    for start in range(0, count, step):
        rows = slice(start, start + step)
        seen = np.isfinite(fitted[rows])
        # Series without gaps can share the work on an input that they share.
        gaps = np.zeros((1, periods)) if seen.all() else np.where(seen, 0, np.nan)
        parts = [(each if len(each) == 1 else each[rows])[:, :periods] + gaps for each in inputs]
        x = np.stack(np.broadcast_arrays(*(_sudden(each, season) for each in parts)), axis=1)
        y = _sudden(fitted[rows], season)
        gram = np.broadcast_to(x @ x.transpose(0, 2, 1), (len(y), len(inputs), len(inputs)))
        moment = (x @ y[:, :, None])[:, :, 0]
        own = np.linalg.solve(gram + 1e-3 * np.eye(len(inputs)), moment[:, :, None])[:, :, 0]
        squares = (y**2).sum(axis=1)
        free = seen.sum(axis=1) - len(inputs) - (season if periods >= 2 * season else 1)
        left = np.maximum(squares - (own * moment).sum(axis=1), 1e-4 * squares)
        grams.append(gram)
        moments.append(moment)
        noise.append(np.where((free > 2) & (squares > TINY), left / np.maximum(free, 1), np.inf))
    return np.concatenate(grams), np.concatenate(moments), np.concatenate(noise)


def _pooled(grams: Floats, moments: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """No series may outvote the rest just by being smooth."""
    usual = np.median(noise[np.isfinite(noise)]) if (noise < np.inf).any() else 1
    votes = 1 / np.maximum(noise, usual)
    return np.tensordot(votes, grams, 1), votes @ moments


def _coefficients(grams: Floats, moments: Floats, noise: Floats) -> Floats:
    """Empirical Bayes: the data say how large the effects are, and how much the series differ."""
    precision, evidence = grams / noise[:, None, None], moments / noise[:, None]
    identity = np.eye(grams.shape[1])
    pooled_precision, pooled_evidence = _pooled(grams, moments, noise)
    size = np.ones(len(identity))
    for _ in range(6):
        covariance = np.linalg.inv(pooled_precision + identity / size)
        shared = covariance @ pooled_evidence
        size = shared**2 + 0.5 * np.diag(covariance) + TINY
    if len(grams) == 1:
        return shared[None]
    variety = size.copy()
    unexplained = (evidence - precision @ shared)[:, :, None]
    for _ in range(6):
        covariances = np.linalg.inv(precision + identity / variety)
        departures = (covariances @ unexplained)[:, :, 0]
        variety = (departures**2 + np.einsum("sii->si", covariances)).mean(axis=0) + TINY
    return shared + departures
