"""The average that a segment is ranked by, and how sure it is."""

from typing import NamedTuple

import numpy as np

from reportgen.core.table import Dataset

FEWEST_GROUPS = 5  # an error from fewer is a guess


class SegmentMean(NamedTuple):
    mean: float
    mean_error: float
    units: int
    weight: float


def segment_mean(dataset: Dataset, weights: str | None, exposure: str | None) -> SegmentMean:
    """A ratio of two weighted sums, whose error allows for the rows of a group being alike."""
    counted, exposed = (
        dataset.columns[name].values if name else np.ones(len(dataset.y))
        for name in (weights, exposure)
    )
    weight = float((counted * exposed).sum())
    mean = float((counted * dataset.y).sum() / weight)
    shares = counted * (dataset.y - mean * exposed) / weight
    groups = dataset.arrangement.group_codes
    if groups is not None and dataset.arrangement.group_count >= FEWEST_GROUPS:
        shares = np.bincount(groups, shares)
    units = len(shares)
    return SegmentMean(mean, float(np.sqrt((shares**2).sum() * units / (units - 1))), units, weight)
