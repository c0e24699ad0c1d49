import numpy as np
import pandas as pd
import pytest

from tests.support import result_of


@pytest.mark.parametrize("order", [1, -1])
def test_every_column_that_shares_a_level_with_the_focus_is_dropped(order):
    random = np.random.default_rng(0)
    line = random.choice(["cable", "fibre", "no line"], 300)
    frame = pd.DataFrame({"line": line})
    for name in ("backup", "films", "support"):
        frame[name] = np.where(line == "no line", "not offered", random.choice(["on", "off"], 300))
    frame["y"] = 5 * (line == "no line") + random.normal(size=300)
    result = result_of(frame.iloc[:, ::order], focus="line", models=["linear"])
    assert set(result.focus.inseparable) == {"backup", "films", "support"}
