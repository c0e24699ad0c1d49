"""A numbered key may be a number on one night and a category on the next."""

import numpy as np
import pandas as pd
import pytest

from tests.support import alarms, study_of

AS_NUMBER = {"columns": {"store_id": {"kind": "number"}}}


@pytest.mark.parametrize(("first", "second"), [(AS_NUMBER, {}), ({}, AS_NUMBER)])
@pytest.mark.parametrize("factor", [1, 3])
def test_the_new_rows_are_still_judged_by_the_last_model(first, second, factor):
    random = np.random.default_rng(0)
    x, store = random.normal(size=300), np.tile(np.arange(15), 20)
    y = 50 + 3 * x + random.normal(size=15)[store] + random.normal(size=300)
    y[285:] *= factor
    frame = pd.DataFrame({"store_id": 101 + store, "x": x, "y": y})
    _, earlier = study_of(frame[:285], models=["linear"], **first)
    result = study_of(frame, earlier, models=["linear"], **second)[0].result
    assert result.changes.rows_added == 15
    assert ("bad_load" in alarms(result)) == (factor > 1)
