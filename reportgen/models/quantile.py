"""Quantile regression, solved exactly as a linear programme on the least-squares basis."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import optimize, special

from reportgen.core.table import Floats, Selection
from reportgen.features.encodings import MAX_LEVELS
from reportgen.features.sample import Sample
from reportgen.metrics import pinball
from reportgen.models.failure import FitError
from reportgen.models.family import Candidate, FitOrError
from reportgen.models.least_squares import Linear
from reportgen.models.linear_fit import LinearFit
from reportgen.models.linearised import Linearised

MAX_TERMS = 300
MAX_CELLS = 100_000_000
ROWS_SOLVED_AT_ONCE = 3000
ON_THE_LINE = 1e-9  # of the residuals' spread
NORMAL_QUARTILE_RANGE = 1.34


class Quantile(Linear):
    def mistakes(self, sample: Sample) -> Iterator[tuple[tuple[str, ...], str]]:
        encoder = sample.encoder(self.setup.recipe)
        for each in encoder.absorbed:
            problem = f"a quantile model cannot absorb the levels of '{each.column}'."
            yield (), f"{problem} Leave it out, or give up to {MAX_LEVELS} levels a term by C(x)."
        if encoder.width > MAX_TERMS or encoder.width * sample.table_rows > MAX_CELLS:
            limits = f"{MAX_TERMS} terms, and {MAX_CELLS:,} rows times terms"
            yield (), f"has {encoder.width:,} terms; a quantile model takes {limits}. Use fewer."

    def fit_batch(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        (candidate,) = candidates
        return [_Problem(super().linearise(sample, candidate), sample).fit]

    def linearise(self, sample: Sample, candidate: Candidate) -> Linearised:
        return _Problem(super().linearise(sample, candidate), sample).linearised()


class _Problem:
    """With Q = √w X L the least-squares basis, the estimates are least squares' plus L b."""

    def __init__(self, mean: Linearised, sample: Sample) -> None:
        assert isinstance(mean.fit, LinearFit)
        self.mean, self.sample, self.rows = mean, sample, sample.ascending()
        self.response = mean.fit.response
        self.share = self.response.quantile or 0.5
        weights = sample.weights(self.response)
        self.weights = np.ones(len(sample)) if weights is None else weights
        self.roots = np.sqrt(self.weights)
        self.basis, left = mean.basis_and_residuals(self.rows)
        x, y = self.basis / self.roots[:, None], left / self.roots
        size, length = float(y.std()) or 1.0, np.sqrt(len(y))
        moves = size * length * _solve(x * length, y / size, self.weights, self.share)
        self.residuals = y - x @ moves
        self.residuals[np.abs(self.residuals) < ON_THE_LINE * size] = 0
        self.estimates = mean.estimates + mean.error_map @ moves
        by_term = dict(zip((term.name for term in mean.terms), self.estimates, strict=True))
        self.fit = replace(
            mean.fit,
            intercept=float(self.estimates[0]) if mean.has_intercept else None,
            weights=np.array([by_term.get(term.name, 0.0) for term in mean.fit.design.terms]),
        )

    def linearised(self) -> Linearised:
        """The classical errors are statsmodels', which take the density at the quantile to be the
        same in every row. The robust ones are Powell's, J⁻¹ (Σ ψ² qqᵀ) J⁻¹ with J = Σ f qqᵀ."""
        mean, basis, share = self.mean, self.basis, self.share
        y = self.response.scaled(self.sample.columns, self.rows)
        width = _bandwidth(self.residuals, float(y.std()), share)
        near = self.residuals / width
        density = 0.75 * np.average(np.maximum(1 - np.square(near), 0), None, self.weights) / width
        pulls = self.roots * (share - (self.residuals <= 0))
        pulled = basis * (pulls / density)[:, None]
        root = np.linalg.cholesky(pulled.T @ pulled)
        densities = np.exp(-np.square(near * np.sqrt(5)) / 2) * np.sqrt(5 / 2 / np.pi) / width
        influence = np.linalg.inv((basis.T * densities) @ basis @ root).T
        signed = np.zeros(self.sample.table_rows)
        signed[self.rows] = pulls

        def basis_and_residuals(rows: Selection) -> tuple[Floats, Floats]:
            """Their product is each row's influence, and the basis keeps its leverage."""
            own, _ = mean.basis_and_residuals(rows)
            turned = own @ influence
            stretch = np.linalg.norm(turned, axis=1) / np.linalg.norm(own, axis=1)
            stretch = np.where(stretch > 0, stretch, 1.0)
            return turned / stretch[:, None], signed[rows] * stretch

        loss = pinball(share)
        guessed = loss.mean(y, loss.best_constant(y, self.weights), self.weights)
        return replace(
            mean,
            fit=self.fit,
            estimates=self.estimates,
            error_map=mean.error_map @ root,
            basis_and_residuals=basis_and_residuals,
            gradient=lambda columns, weights: mean.gradient(columns, weights) @ root,
            has_f_test=False,
            variance=1.0,
            statistics={"r2": 1 - loss.mean(y, y - self.residuals, self.weights) / guessed},
        )


def _bandwidth(residuals: Floats, spread: float, share: float) -> float:
    """Hall and Sheather's, in the residuals' units."""
    z = special.ndtri(share)
    shape = 1.5 * np.exp(-(z**2)) / (2 * np.pi) / (2 * z**2 + 1)
    reach = (special.ndtri(0.975) ** 2 * shape / len(residuals)) ** (1 / 3)
    reach = min(reach, 0.99 * min(share, 1 - share))
    middle = np.ptp(np.quantile(residuals, [0.25, 0.75])) / NORMAL_QUARTILE_RANGE
    width = special.ndtri(share + reach) - special.ndtri(share - reach)
    return float((min(spread, middle) or residuals.std() or 1e-12 * spread) * width)


def _solve(x: Floats, y: Floats, weights: Floats, share: float) -> Floats:
    """Rows far from a first fit to a sample keep their side of the line, so only the near ones need
    solving for (Portnoy and Koenker, 1997). Any that do cross it join those."""
    count, width = x.shape
    wanted = int(max(ROWS_SOLVED_AT_ONCE, np.sqrt(width) * count ** (2 / 3)))
    free, residuals = np.ones(count, bool), y
    if 2 * wanted < count:
        few = np.random.default_rng(0).permutation(count)[:wanted]
        residuals = y - x @ _programme(x[few], y[few], weights[few], share, np.zeros(width))
        distances = np.abs(residuals) / np.linalg.norm(x, axis=1)
    pulls = weights * (share - (residuals < 0))
    while True:
        if 2 * wanted < count:
            free[:] = False
            free[np.argpartition(distances, wanted)[:wanted]] = True
        else:
            free[:] = True
        found = _programme(x[free], y[free], weights[free], share, (pulls * ~free) @ x)
        crossed = ~free & ~((y - x @ found) * pulls >= -ON_THE_LINE)
        if not crossed.any():
            if np.isnan(found).any():
                raise FitError("error", "Its linear programme could not be solved.")
            return found
        if crossed.sum() < wanted:
            distances[crossed] = 0
        wanted += min(wanted, 2 * int(crossed.sum()) + wanted // 10)


def _programme(x: Floats, y: Floats, weights: Floats, share: float, pull: Floats) -> Floats:
    """The dual: the most yᵀa with xᵀa = −pull, and a between (τ − 1) w and τ w. NaN without one."""
    bounds = weights[:, None] * np.array([share - 1, share])
    found = optimize.linprog(-y, A_eq=x.T, b_eq=-pull, bounds=bounds, options={"presolve": False})
    return -found.eqlin.marginals if found.success else np.full(x.shape[1], np.nan)
