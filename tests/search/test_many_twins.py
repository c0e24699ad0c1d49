import numpy as np
import pandas as pd
import pytest

from tests.support import result_of


def test_every_set_of_twins_gets_a_figure():
    random, slopes = np.random.default_rng(0), [6, 5, 4, 3, 2]
    frame = pd.DataFrame({"y": random.normal(size=400)})
    for name, slope in zip("abcde", slopes, strict=True):
        frame[name] = random.normal(size=400)
        frame[f"{name}_twin"] = frame[name] + random.normal(0, 0.02, 400)
        frame["y"] += slope * frame[name]
    stated = [each for each in result_of(frame, models=["linear"]).drivers if each.stated]
    found = [each.effect / each.step for each in stated]
    assert found == pytest.approx(slopes, abs=0.2)
