"""Columns that are products of others, as charges in all are months times a price."""

import numpy as np

from reportgen.core.table import Floats

MOST_COLUMNS, MOST_ROWS, MOST_PATTERNS = 100, 1000, 12
FEWEST_ROWS, ROWS_PER_COLUMN = 20, 2
USABLE = 0.95  # of the product's rows, in which a factor has a log too
MOST_POWER = 3
SLACK = 0.03  # what the factors leave unexplained, against what the least of them explains
RIDGE = 1e-9


def products_among(numbers: dict[str, Floats]) -> dict[str, list[str]]:
    """Each product, and its factors. Its log is a sum of whole multiples of theirs, so a ratio and
    its denominator count as the factors of its numerator."""
    names = list(numbers)[:MOST_COLUMNS]
    if len(names) < 2:
        return {}
    step = 1 + len(numbers[names[0]]) // MOST_ROWS
    sizes = np.abs([numbers[name][::step] for name in names])
    logs = np.log(np.where(sizes > 0, sizes, np.nan))
    has_log = np.isfinite(logs)
    patterns: dict[bytes, list[int]] = {}
    for at in np.flatnonzero(np.fmax.reduce(logs, axis=1) > np.fmin.reduce(logs, axis=1)).tolist():
        patterns.setdefault(has_log[at].tobytes(), []).append(at)
    varying = np.array([at for each in patterns.values() for at in each])
    found = {}
    for members in list(patterns.values())[:MOST_PATTERNS]:
        rows = has_log[members[0]]
        usable = varying[has_log[varying][:, rows].mean(axis=1) >= USABLE]
        known = logs[usable][:, has_log[usable].all(axis=0)]
        for product, factors in _nested_sums(known).items():
            if usable[product] in members:
                found[names[usable[product]]] = [names[at] for at in sorted(usable[factors])]
    inner_first = sorted(found, key=lambda name: any(each in found for each in found[name]))
    return {name: found[name] for name in inner_first}


def _nested_sums(logs: Floats) -> dict[int, list[int]]:
    """An area shows only once the volume is gone, since that can be worked out in two ways."""
    found: dict[int, list[int]] = {}
    left = np.arange(len(logs))
    while sums := _sums(logs[left]):
        found |= {int(left[at]): left[parts].tolist() for at, parts in sums.items()}
        left = np.delete(left, list(sums))
    return found


def _sums(logs: Floats) -> dict[int, list[int]]:
    """Each row that is a sum of whole multiples of others, and those.

    A row of the inverse covariance holds that row's regression on all the others.
    """
    if len(logs) < 2 or logs.shape[1] < max(FEWEST_ROWS, ROWS_PER_COLUMN * len(logs)):
        return {}
    spread = np.cov(logs) + RIDGE * np.eye(len(logs))
    inverse = np.linalg.inv(spread)
    powers = np.round(-inverse / np.diag(inverse)[:, None])  # −1 for the column itself
    found = {}
    for at in np.flatnonzero(powers.clip(0).sum(axis=1) >= 2).tolist():
        own, factors = powers[at], np.flatnonzero(powers[at] > 0)
        if np.count_nonzero(own < 0) > 1 or own.max() > MOST_POWER:
            continue
        apart = 1 / np.diag(np.linalg.inv(spread[np.ix_(factors, factors)]))
        if own @ spread @ own < SLACK * (own[factors] ** 2 * apart).min():
            found[at] = factors.tolist()
    return found
