"""`format_2_models` holds a model of each kind that format 1 lacked, and what `predict` wrote.

`python -m tests.nightly.test_stored_fits` stores the cases that have no folder yet. The others stay
as they are: they stand for runs on users' disks.
"""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reportgen.models.catalogue import FIT_KINDS
from tests.nightly.test_old_models import ADDED, invoke
from tests.support import write_job

STORED = Path(__file__).with_name("format_2_models")
RUN_ID = "20270102T150000Z"
MODELS = {
    "additive": "additive",
    "kernel": "kernel",
    "lightgbm": {"type": "lightgbm", "params": {"n_estimators": 25, "num_leaves": 6}},
    "blend": "auto",
    "logistic": "logistic",
    "formula": {"type": "gamma", "formula": "y ~ ns(size, 3) * kind + log(age) | I(size > 6)"},
}
# Ordinary rows, then gaps, an unseen level, and values beyond the training range.
NEW_ROWS = pd.DataFrame(
    [
        (2.0, 35.0, "p"),
        (4.5, 41.0, "q"),
        (6.5, 50.0, "r"),
        (8.5, 30.0, "q"),
        (5.0, None, "p"),
        (None, 45.0, "r"),
        (7.0, 47.0, None),
        (3.0, 38.0, "new"),
        (14.0, 90.0, "q"),
        (-3.0, 5.0, "p"),
    ],
    columns=["size", "age", "kind"],
)


def table(name, rows=300):
    """A step and a swirl, so that there is an interaction to find and no one model suits it."""
    random = np.random.default_rng(0)
    size, age = random.uniform(1, 9, rows), random.normal(40, 8, rows)
    kind = random.choice(["p", "q", "r"], rows)
    y = 30 + 4 * size - age / 4 + 2 * (kind == "q") + random.normal(size=rows)
    y += 8 * (age > 44) * (size > 6) + 3 * np.sin(size * age / 70)
    if name == "logistic":
        y = np.where(y + random.normal(0, 4, rows) > 42, "yes", "no")
    age[::25] = np.nan
    return pd.DataFrame({"size": size, "age": age, "kind": kind, "y": y})


def job_for(folder, name):
    return write_job(folder, table(name), name, models=[MODELS[name]], output={"formats": ["html"]})


def stored_fit(name):
    return json.loads((STORED / name / "model.json").read_text("utf-8"))["fit"]


@pytest.mark.parametrize("name", MODELS)
def test_predictions_ranges_and_cautions_are_the_same(tmp_path, name):
    run = tmp_path / "reports" / name / "runs" / RUN_ID
    run.mkdir(parents=True)
    shutil.copy(STORED / name / "model.json", run)
    expected = pd.read_csv(STORED / name / "predicted.csv")
    expected.drop(columns=ADDED).to_csv(tmp_path / "new.csv", index=False)
    invoke("predict", job_for(tmp_path, name), tmp_path / "new.csv", "-o", tmp_path / "out.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.csv"), expected, rtol=1e-10)


def test_every_kind_of_fit_has_a_stored_model():
    in_format_1 = {"linear", "curve", "estimator"}
    assert in_format_1 | {stored_fit(name)["kind"] for name in MODELS} == set(FIT_KINDS)
    assert stored_fit("logistic")["response"]["link"] == "logit"


def store(name, folder):
    job = job_for(folder, name)
    NEW_ROWS.to_csv(folder / "new.csv", index=False)
    invoke("run", job, "--quiet")
    invoke("predict", job, folder / "new.csv", "-o", folder / "predicted.csv")
    (run,) = (folder / "reports" / name / "runs").glob("2*")
    (STORED / name).mkdir(parents=True)
    for path in (run / "model.json", folder / "predicted.csv"):
        shutil.copy(path, STORED / name)


if __name__ == "__main__":
    for case in MODELS:
        if not (STORED / case).exists():
            with tempfile.TemporaryDirectory() as scratch:
                store(case, Path(scratch))
