"""Ways to run reportgen that tests share."""

import json
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.analysis.changes import Earlier
from reportgen.config.load import load_config
from reportgen.data.load import load_dataset
from reportgen.workflows.journal import Journal
from reportgen.workflows.new_rows import OneModel
from reportgen.workflows.predict import answered_frame
from reportgen.workflows.study import prepare, study

ROOT = Path(__file__).parents[1]
OWN_FOLDER = Path("unwritten")  # so that any earlier run is taken for the same job's


def prepared_for(frame, earlier=None, **config):
    config = {"target": "y", "compute": {"jobs": 1}, **config}  # other tests have the other cores
    loaded = load_dataset(load_config(config, needs=(), out=OWN_FOLDER), frame)
    return prepare(*loaded, Journal(), earlier=earlier)


def study_of(frame, earlier=None, **config):
    """The numbers of a run, without its documents."""
    prepared = prepared_for(frame, earlier, **config)
    stamp = {"run_id": "test", "created": datetime.now(UTC), "versions": {}}
    found = study(prepared, stamp, earlier, Journal())
    return found, Earlier(found.result, np.sort(prepared.plan.keys), found.predictor)


def result_of(frame, **config):
    return study_of(frame, **config)[0].result


def predict_to_frame(model, source, inverse=False, reasons=0):
    return answered_frame(OneModel.of(model, inverse), source, reasons)


def alarms(result):
    return {finding.code for finding in result.findings if finding.severity != "info"}


def finding(result, code):
    return next(each for each in result.findings if each.code == code)


def linear_table(seed=0, rows=200, weights=(3.0, -2.0, 1.0), noise=1.0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, len(weights)))
    frame = pd.DataFrame(x, columns=[f"x{at}" for at in range(len(weights))])
    return frame.assign(y=20 + x @ np.array(weights) + noise * random.normal(size=rows))


def write_job(folder, frame, name="job", **config):
    """A table and its config. JSON is YAML."""
    frame.to_csv(folder / f"{name}.csv", index=False)
    path = folder / f"{name}.yaml"
    path.write_text(json.dumps({"data": f"{name}.csv", "target": "y", **config}, indent=1))
    return path


def reportgen(*arguments, **options):
    command = [sys.executable, "-m", "reportgen", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
