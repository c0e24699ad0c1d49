"""Shapley values: what each player adds on joining, averaged over the orders of joining.

A coalition is an integer with a bit for each player in it.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from reportgen.core.table import Floats

Step = tuple[int, int, float]  # a coalition, the player who joins it, and how much that counts


def shapley_values(worth: Callable[[int], Floats], players: int, budget: int) -> Floats:
    """Players × games, from the worth of about `budget` coalitions.

    They are exact if there are no more coalitions than that, or if no three players act together.
    They always add up to the worth of all less the worth of none.
    """
    of_none = worth(0)
    values = np.zeros((players, len(of_none)))
    for coalition, weights in _weights(players, budget).items():
        gain = worth(coalition) - of_none
        for player, weight in weights.items():
            values[player] += weight * gain
    return values


@lru_cache(maxsize=8)
def _weights(players: int, budget: int) -> dict[int, dict[int, float]]:
    """What each coalition's worth counts for each player."""
    orders = sampled_orders(players, budget)
    steps = _steps_of(orders) if orders else _every_step(players)
    weights: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for coalition, player, weight in steps:
        weights[coalition | 1 << player][player] += weight
        weights[coalition][player] -= weight
    weights.pop(0, None)
    return weights


def _every_step(players: int) -> Iterator[Step]:
    for coalition, player in itertools.product(range(2**players), range(players)):
        if not coalition >> player & 1:
            yield coalition, player, 1 / (players * math.comb(players - 1, coalition.bit_count()))


def sampled_orders(players: int, budget: int) -> list[list[int]]:
    """None where the budget covers every coalition.

    Each comes with its reverse, so that of any two players each comes first as often.
    """
    if 2**players <= budget:
        return []
    random = np.random.RandomState(0)  # its sequence is the same in every release of numpy
    drawn = [random.permutation(players).tolist() for _ in range(max(1, budget // (2 * players)))]
    return [order for forwards in drawn for order in (forwards, forwards[::-1])]


def _steps_of(orders: list[list[int]]) -> Iterator[Step]:
    for order in orders:
        coalition = 0
        for player in order:
            yield coalition, player, 1 / len(orders)
            coalition |= 1 << player
