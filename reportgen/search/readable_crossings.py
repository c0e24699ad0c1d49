"""Categories that only name the combinations of two other columns, as "wet, wrinkled" does."""

from itertools import combinations

import numpy as np

from reportgen.core.table import Rows
from reportgen.models.plan import Plan
from reportgen.search.bends import MAX_PAIR_TERMS

MOST_COLUMNS, MOST_ROWS = 100, 5000


def crossings_among(names: tuple[str, ...], plan: Plan) -> dict[str, list[str]]:
    """Each such category, and its two factors."""
    sample = plan.partition.everything.thinned(MOST_ROWS)
    columns, rows = sample.columns, sample.ascending()
    names = tuple(name for name in names if name != plan.structure.groups)
    categories = [name for name in names if columns[name].kind == "category"]
    if not categories:
        return {}
    numbers = [name for name in names if columns[name].kind == "number"]
    codes = {}
    for name in [*categories, *numbers][:MOST_COLUMNS]:
        values, own = np.unique(columns[name].values[rows], return_inverse=True)
        # With more, no interaction of the factors could take the category's place.
        if 1 < len(values) <= (MAX_PAIR_TERMS if name in categories else 2):
            codes[name] = own
    return {
        name: factors for name in categories if name in codes and (factors := _factors(name, codes))
    }


def _factors(name: str, codes: dict[str, Rows]) -> list[str]:
    own = codes[name]
    first_rows = np.unique(own, return_index=True)[1]
    coarser = {
        other: each[first_rows]
        for other, each in codes.items()
        if each.max() < own.max() and (each[first_rows][own] == each).all()
    }
    for one, other in combinations(coarser, 2):
        cells = set(zip(coarser[one], coarser[other], strict=True))
        if len(cells) == len(first_rows) == (coarser[one].max() + 1) * (coarser[other].max() + 1):
            return [one, other]
    return []
