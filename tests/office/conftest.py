import numpy as np
import pandas as pd
import pytest

from reportgen.render.processes import RenderProcesses
from tests.support import linear_table, study_of

CONFIG = {"models": ["linear"], "scenarios": {"High": {"x0": 2}, "Low": {"x0": -1}}}


@pytest.fixture(scope="session")
def processes():
    with RenderProcesses() as started:
        yield started


@pytest.fixture(scope="session")
def calm():
    return study_of(linear_table(), **CONFIG)[0]


@pytest.fixture(scope="session")
def eventful():
    """A second night with changes, warnings and scenarios, so that every kind of block appears."""
    before = linear_table(rows=400)
    shifted = linear_table(1, 60, weights=(-3, -2, 1)) + np.array([0, 2, 0, 0])
    _, earlier = study_of(before, **CONFIG)
    return study_of(pd.concat([before, shifted]), earlier, **CONFIG)[0]
