"""A made-up table with a target for every family, and ways to read a model's table."""

import numpy as np
import pandas as pd

from tests.support import result_of


def made_up(seed=0, rows=400):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "x": random.uniform(1, 5, rows),
            "z": random.normal(size=rows),
            "g": random.choice(["a", "b", "c"], rows, p=[0.5, 0.3, 0.2]),
            "firm": random.integers(0, 12, rows),
            "year": random.integers(2001, 2005, rows),
            "w": random.uniform(0.2, 3, rows),
            "e": random.uniform(0.5, 6, rows),
        }
    )
    frame["w"] /= frame.w.mean()
    signal = 0.4 * frame.x - 0.4 * frame.z + 0.5 * (frame.g == "b") + frame.firm / 20
    return frame.assign(
        amount=np.exp(signal) * random.gamma(8, 1 / 8, rows),
        claims=random.poisson(frame.e * np.exp(signal - 1) * random.gamma(4, 1 / 4, rows)),
        event=1 * (2 * (signal - signal.mean()) + random.logistic(size=rows) > 0),
    )


def fitted(frame, target, kind, formula, params=None, **config):
    model = {"type": kind, "formula": formula, "params": params or {}}
    return result_of(frame, target=target, models=[model], **config)


def table_of(result, model=None):
    return next(t for t in result.inference if t.model == model or not (model or t.added))


def column(table, field):
    return {term.name: getattr(term, field) for term in table.terms}


def in_our_names(series):
    """statsmodels' `x:g[T.b]` is `g[b]*x`."""

    def renamed(name):
        parts = name.replace("[T.", "[").replace("np.", "").split(":")
        return "*".join(sorted(parts, key=lambda part: "[" not in part))

    return {renamed(name): value for name, value in series.items() if "C(" not in name}
