"""How often the lack-of-fit test fails a curve of the right shape, at the 5% level.

python -m benchmarks.simulate_lack_of_fit
"""

import numpy as np
import pandas as pd

from benchmarks.simulate_checks import run

RUNS = 200
STANDARDS = [0.085, 0.34, 0.69, 1.38, 2.75, 5.5, 11, 22]
CURVES = {
    "line": ("linear", lambda x: 1 + 4.5 * x),
    "logistic": (
        {"type": "curve", "form": "four_parameter_logistic"},
        lambda x: 3 + 97 / (1 + (3.7 / x) ** 1.8),
    ),
}
NOISES = {
    "even": lambda mean: 2.0,
    "CV 10%": lambda mean: 0.1 * mean,
    "root of the signal": lambda mean: 0.5 * np.sqrt(mean),
}


def failed_share(curve: str, noise: str, replicates: int) -> float:
    (model, shape), x = CURVES[curve], np.repeat(STANDARDS, replicates)
    random, failed = np.random.default_rng(0), []
    for _ in range(RUNS):
        table = pd.DataFrame({"x": x, "y": random.normal(shape(x), NOISES[noise](shape(x)))})
        found = run(table, models=[model], split={"test_size": 0}).result.main_table
        if found and found.lack_of_fit:
            failed.append(found.lack_of_fit.significant)
    return float(np.mean(failed))


if __name__ == "__main__":
    for curve in CURVES:
        for noise in NOISES:
            shares = [f"{failed_share(curve, noise, replicates):.1%}" for replicates in (2, 3)]
            print(curve, noise, *shares, sep=" | ", flush=True)
