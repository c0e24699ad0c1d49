"""What overlapping columns are worth, against refits, and what finding that costs."""

import numpy as np
import pytest

from reportgen.search.worth import Correlations, worth_of


def correlations(x, y):
    spans = {f"x{at}": np.array([at]) for at in range(x.shape[1])}
    return Correlations.of(x, y, np.ones(len(y)), spans)


def test_a_set_s_own_part_is_what_the_other_terms_leave():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 1)) + random.normal(size=(200, 5))
    x[:, 4] = x[:, 0] + x[:, 1]
    full = correlations(x, x[:, 0] + x[:, 2] + random.normal(size=200))
    kept, others = [0, 1, 4, 5], [2, 3]
    between = full.matrix[np.ix_(others, kept)]
    taken = between.T @ np.linalg.solve(full.matrix[np.ix_(others, others)], between)
    left = full.matrix[np.ix_(kept, kept)] - taken
    assert full.only(["x0", "x1", "x4"]).matrix == pytest.approx(left, abs=1e-5)


def test_hundreds_of_near_twins_are_not_shed_one_by_one(monkeypatch):
    random = np.random.default_rng(0)
    x = random.normal(size=(1000, 1)) + 0.2 * random.normal(size=(1000, 250))
    full = correlations(x, 10 * x[:, 7] + random.normal(size=1000))
    inverse, sizes = np.linalg.inv, []
    monkeypatch.setattr(np.linalg, "inv", lambda each: sizes.append(len(each)) or inverse(each))
    worth = worth_of(full, full, [], {}, may_follow=True)
    assert len(worth.followers["x7"]) == 249
    assert sum(size > 100 for size in sizes) < 15
