"""How far a level's own rows can be trusted."""

import numpy as np

from reportgen.core.table import Floats, Rows

LEAST_DOUBT, MOST_DOUBT = 0.01, 10_000.0


def rows_of_doubt(codes: Rows, values: Floats) -> float:
    """σ² within levels over τ² between them, by one-way analysis of variance.

    A level of n rows keeps n / (n + σ²/τ²) of its distance from the overall mean.
    """
    counts = np.bincount(codes)
    centred = values - values.mean()
    totals, counts = np.bincount(codes, centred)[counts > 0], counts[counts > 0]
    if not 1 < len(counts) < len(values):
        return MOST_DOUBT
    between = totals @ (totals / counts)
    noise = max(centred @ centred - between, 0) / (len(values) - len(counts))
    spread = (between - (len(counts) - 1) * noise) / (len(values) - counts @ counts / len(values))
    return float(np.clip(noise / spread, LEAST_DOUBT, MOST_DOUBT)) if spread > 0 else MOST_DOUBT


def design_effect(groups: Rows, values: Floats) -> float:
    """How many rows count as one: 1 + (m - 1) τ² / (τ² + σ²), for groups of m rows."""
    counts = np.bincount(groups)
    return float(1 + (counts @ counts / len(groups) - 1) / (1 + rows_of_doubt(groups, values)))
