"""Where a logistic model has too many levels for its rows to give fair effects."""

import numpy as np

from reportgen.core.conclusions import ROWS_PER_FIXED_EFFECT
from reportgen.core.table import Column
from reportgen.features.bands import between_bands
from reportgen.features.encodings import CategoryEncoding
from reportgen.features.response import Response
from reportgen.features.sample import Sample
from reportgen.models.linearised import Linearised

ROWS_PER_LEVEL = 10
MANY_LEVELS = 10
MATCHED = 1e-4


def are_matched_sets(key: Column, sample: Sample, response: Response) -> bool:
    """Whether the levels' means are more alike than chance allows, as where each was given one
    case and two controls."""
    rows = sample.ascending()
    y = response.scaled(sample.columns, rows)
    return between_bands(key.values[rows] + 1, y).p_value > 1 - MATCHED


def small_levelled(fit: Linearised) -> list[CategoryEncoding]:
    """Each level's own estimate is noisy, which inflates the others: in pairs, to double. Least
    squares and a count's log link do not suffer from it (Neyman and Scott, 1948)."""
    if fit.fit.response.link != "logit" or (sample := fit.sample) is None:
        return []

    def is_small(category: CategoryEncoding) -> bool:
        levels = len(np.unique(category.read(sample.columns).values[sample.ascending()]))
        needed = ROWS_PER_FIXED_EFFECT if category.fixed else ROWS_PER_LEVEL
        return levels >= MANY_LEVELS and len(sample) < needed * levels

    return list(filter(is_small, fit.fit.design.encoder.categories))
