"""How often the overview calls an effect different: where none is, and where one is.

python -m benchmarks.simulate_segments
"""

import numpy as np

from reportgen.analysis.comparable import Estimate, Estimates
from reportgen.analysis.heterogeneity import compare_effects
from reportgen.core.segments import ComparedModel
from reportgen.core.terms import Term

TERMS = [Term(name=name, kind="number", column=name) for name in "abc"]
MODEL = ComparedModel(name="linear", target_transform=None, link=None, confidence=0.95, segments=1)
KINDS = ("even errors", "uneven errors", "uneven errors, skewed inputs", "one slope differs")
SHAPES = ((3, 200), (10, 25), (50, 25), (50, 200))  # segments, and the rows of each


def segment(random: np.random.Generator, rows: int, kind: str, is_odd: bool) -> list[Estimates]:
    """Least squares with HC3 errors, as in a report's table. Every true slope is zero."""
    x = random.normal(size=(rows, len(TERMS)))
    x = np.exp(x) if "skewed" in kind else x
    y = random.normal(size=rows) * random.uniform(0.5, 2)
    if "uneven" in kind:
        y *= 0.3 + np.abs(x[:, 0])
    if is_odd:
        y += 8 * y.std() / np.sqrt(rows) * x[:, 0]  # eight standard errors
    design = np.column_stack([x, np.ones(rows)])
    solver, freedom = np.linalg.pinv(design), rows - design.shape[1]
    slopes = solver @ y
    residuals, leverage = y - design @ slopes, (design * solver.T).sum(axis=1)
    robust = np.linalg.norm(solver * residuals / (1 - leverage), axis=1)
    classical = np.linalg.norm(solver, axis=1) * np.linalg.norm(residuals) / np.sqrt(freedom)
    entries = [
        Estimate("", term, None, 1, slopes[at], robust[at], classical[at], freedom)
        for at, term in enumerate(TERMS)
    ]
    return [Estimates("linear", MODEL, entries)]


def rate(kind: str, segments: int, rows: int, tries: int = 200) -> float:
    random, alarms = np.random.default_rng(0), 0
    for _ in range(tries):
        tables = {
            str(at): segment(random, rows, kind, is_odd=at == 0 and "differs" in kind)
            for at in range(segments)
        }
        alarms += any(each.differs for each in compare_effects(tables)[1])
    return alarms / tries


if __name__ == "__main__":
    print(f"{'segments x rows':30}", *(f"{f'{count} x {rows}':>9}" for count, rows in SHAPES))
    for kind in KINDS:
        print(f"{kind:30}", *(f"{rate(kind, *shape):9.1%}" for shape in SHAPES))
