"""Predictions for some rows with some columns changed, and every term made of them."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.core.parallel import BLOCK_CELLS, parallel_map
from reportgen.core.table import Columns, Floats
from reportgen.models.fit import Fit

Variant = dict[str, Any]  # some columns' new values: one for each row, or one for all


def predict_variants(fit: Fit, table: Columns, variants: list[Variant]) -> Floats:
    """Variants × rows. They are stacked, since each call to an ensemble has a fixed cost."""
    rows = len(next(iter(table.values())).values)
    that_fit_in_a_block = BLOCK_CELLS // (rows * max(fit.width, 1))
    stacked = max(1, min(that_fit_in_a_block, math.ceil(len(variants) / 2)))

    def predict(first: int) -> Floats:
        batch = variants[first : first + stacked]
        copies = {name: np.tile(column.values, (len(batch), 1)) for name, column in table.items()}
        for at, variant in enumerate(batch):
            for name, values in variant.items():
                copies[name][at] = values
        columns = {name: replace(table[name], values=each.ravel()) for name, each in copies.items()}
        return fit.predict(columns, len(batch) * rows).reshape(len(batch), rows)

    return np.concatenate(parallel_map(predict, range(0, len(variants), stacked)))
