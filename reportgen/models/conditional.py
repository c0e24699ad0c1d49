"""Logistic regression given each level's number of events, which its own effect then has no part
in (Chamberlain, 1980)."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from reportgen.core.table import Floats, Rows
from reportgen.features.design import Design
from reportgen.features.encoder import Encoder
from reportgen.features.outcomes import LEAST_WEIGHT, Outcomes
from reportgen.models.fit import scaled_predictions
from reportgen.models.linearised import Linearised
from reportgen.models.reweighted import Reweighted
from reportgen.models.small_levels import small_levelled

MAX_STEPS, SETTLED = 100, 1e-8
CENTRED = 1e-10
SPREADS = 10  # from a level's expected count, beyond which no other count has any chance


def given_the_counts(plain: Linearised) -> Linearised:
    """The same terms, where one category's small levels inflate them and the rows count alike."""
    small, response, sample = small_levelled(plain), plain.fit.response, plain.sample
    encodings = plain.fit.design.encoder.encodings
    if len(small) != 1 or small[0] not in encodings or response.weights or sample is None:
        return plain
    fixed = small[0].model_copy(update={"absorbed": True, "fixed": True})
    design = Design(Encoder(tuple(fixed if each == small[0] else each for each in encodings)))
    if not design.width:  # there is nothing else to inflate
        return plain
    rows = sample.ascending()
    outcomes = Outcomes.of(response, sample.columns, rows)
    levels = np.unique(fixed.read(sample.columns).values[rows], return_inverse=True)[1]
    sizes = np.bincount(levels)
    if sizes.min() < 2:
        return plain
    counts = _Counts(levels, sizes, np.bincount(levels, outcomes.y).astype(float))
    solver = Reweighted(sample, design, outcomes, intercept=True, tempered=False)
    fitted = scaled_predictions(plain.fit, sample.columns, rows) * (1 - 1 / sizes[levels])
    for step in range(MAX_STEPS):
        fitted = counts.centred(fitted)
        chances, of_counts = counts.chances(fitted)
        # Hájek's approximation, which is exact in pairs, sets the errors but not the estimates.
        weights = np.maximum(chances * (1 - chances), LEAST_WEIGHT) / (1 - 1 / sizes[levels])
        left = (outcomes.y - chances) / weights
        former, fitted = fitted, solver(step, fitted + left, weights)
        if np.abs(fitted - former).max() < SETTLED:
            break
    else:
        return plain
    deviance = outcomes.deviance(fitted) + 2 * np.log(of_counts).sum()
    ways = -np.log1p(sizes) - special.betaln(counts.events + 1, sizes - counts.events + 1)
    return replace(
        solver.linearised(left),
        sample=sample,
        separation=plain.separation,
        has_f_test=False,
        deviance=deviance,
        variance=1.0,
        statistics={"r2": 1 - deviance / (2 * ways.sum())},
        conditioned_on=fixed.column,
    )


@dataclass(frozen=True, eq=False)
class _Counts:
    levels: Rows  # of each row
    sizes: Rows
    events: Floats

    def centred(self, log_odds: Floats) -> Floats:
        """Moved so that each level expects the events that it has."""
        for _ in range(MAX_STEPS):
            chances = special.expit(log_odds)
            missed = self.events - np.bincount(self.levels, chances)
            if np.abs(missed).max() < CENTRED:
                break
            slopes = np.bincount(self.levels, chances * (1 - chances)) + LEAST_WEIGHT
            log_odds = log_odds + np.clip(missed / slopes, -1, 1)[self.levels]
        return log_odds

    def chances(self, log_odds: Floats) -> tuple[Floats, Floats]:
        """Of each row's event given its level's count, and of those counts.

        Levels of like size go together, so that a large one costs the small ones nothing.
        """
        of_rows, of_counts = np.empty(len(log_odds)), np.empty(len(self.sizes))
        classes = np.log2(self.sizes).astype(int)
        for alike in (classes == each for each in np.unique(classes)):
            rows, renumbered = alike[self.levels], np.cumsum(alike) - 1
            part = _Counts(renumbered[self.levels[rows]], self.sizes[alike], self.events[alike])
            of_rows[rows], of_counts[alike] = part._by_transform(log_odds[rows])
        return of_rows, of_counts

    def _by_transform(self, log_odds: Floats) -> tuple[Floats, Floats]:
        """From the counts' Fourier transform, so that no level's outcomes need be listed."""
        own, largest = special.expit(log_odds), int(self.sizes.max())
        points = min(largest + 1, math.ceil(SPREADS * (math.sqrt(largest) / 2 + 1))) | 1
        with_event, of_counts = np.zeros(len(own)), np.zeros(len(self.sizes))
        for angle in 2 * np.pi * np.arange(points) / points:  # an odd number, so never at π
            event = own * np.exp(1j * angle)
            either = 1 - own + event
            logs = np.log(either)
            turned = np.bincount(self.levels, logs.imag) - angle * self.events
            whole = np.exp(np.bincount(self.levels, logs.real) + 1j * turned)
            of_counts += whole.real
            with_event += (whole[self.levels] * event / either).real
        return with_event / of_counts[self.levels], of_counts / points
