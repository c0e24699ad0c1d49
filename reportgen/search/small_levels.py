"""Where a logistic model has too many levels for its rows to give fair effects."""

import numpy as np

from reportgen.core.conclusions import ROWS_PER_FIXED_EFFECT
from reportgen.models.tuned import TableFit

ROWS_PER_LEVEL = 10
MANY_LEVELS = 10


def overstates(table: TableFit) -> bool:
    """Each level's own estimate is noisy, which inflates the others: in pairs, to double. Least
    squares and a count's log link do not suffer from it (Neyman and Scott, 1948)."""
    if table.candidate.response.link != "logit":
        return False
    sample = table.fitted_rows
    for category in table.linearised.fit.design.encoder.categories:
        levels = len(np.unique(category.read(sample.columns).values[sample.ascending()]))
        needed = ROWS_PER_FIXED_EFFECT if category.fixed else ROWS_PER_LEVEL
        if levels >= MANY_LEVELS and len(sample) < needed * levels:
            return True
    return False
