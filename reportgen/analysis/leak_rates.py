"""A target that is one column at a rate set by another, as a price in each year's money is."""

import numpy as np

from reportgen.analysis.leak_rules import (
    EXACT_SHARE,
    MAX_COMBINED_COLUMNS,
    MAX_ROUNDING,
    Values,
    rounding_step,
)
from reportgen.core.table import Floats, Rows

FEWEST_ROWS, ROWS_PER_RATE = 20, 3


def amount_and_key(amounts: Values, keys: Values, y: Floats) -> tuple[str, str] | None:
    """`amounts` are in order of their correlation with the target."""
    codes = {name: np.unique(values, return_inverse=True)[1] for name, values in keys.items()}
    coarse = [name for name, each in codes.items() if (each.max() + 1) * ROWS_PER_RATE <= len(y)]
    coarse.sort(key=lambda name: codes[name].max())
    for name in list(amounts)[:MAX_COMBINED_COLUMNS]:
        x = amounts[name]
        # Nil is nil at any rate. The largest amounts come first, since they show a rate best.
        rows = np.flatnonzero(np.isfinite(x) & ((x != 0) | (y != 0)))
        rows = rows[np.argsort(-np.abs(x[rows]), kind="stable")]
        if len(rows) < FEWEST_ROWS:
            continue
        steps = rounding_step(x), rounding_step(y)
        for key in coarse:
            if key != name and _has_rates(x[rows], y[rows], codes[key][rows], *steps):
                return name, key
    return None


def _has_rates(x: Floats, y: Floats, codes: Rows, x_step: float, y_step: float) -> bool:
    _, first, level = np.unique(codes, return_index=True, return_inverse=True)
    rates = (y[first] / x[first])[level]
    # A row with the amount that its rate was read from would agree with it in any table.
    tells = x != x[first][level]
    if np.count_nonzero(tells) < max(FEWEST_ROWS, len(x) / 2) or len(set(rates[tells])) < 2:
        return False
    slack = np.fmin(y_step + np.abs(rates) * x_step, MAX_ROUNDING * y.std())
    exact = np.abs(rates * x - y) <= slack + 1e-9 * np.abs(y)
    # Where rounding hides the amount's part, the key alone would do as well.
    moves = np.abs(y - y[first][level]) > slack
    return bool(exact[tells].mean() >= EXACT_SHARE and moves[tells].mean() > 0.5)
