import json
import subprocess
import sys

import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer

import reportgen
from reportgen.store.model import load_model
from reportgen.store.run import StoredRun
from tests.support import linear_table

SLIM = {"target": "y", "output": {"formats": ["html"]}, "report": {"sections": ["summary"]}}


class Squares(RegressorMixin, BaseEstimator):
    def fit(self, x, y):
        self.inner_ = LinearRegression().fit(x**2, y)
        return self

    def predict(self, x):
        return self.inner_.predict(x**2)


def test_a_dataframe_in_and_dataframes_out(tmp_path):
    frame = linear_table().set_axis(range(1000, 1200))
    untouched = frame.copy()
    splines = make_pipeline(SplineTransformer(), LinearRegression())
    report = reportgen.run(SLIM, frame, {"splines": splines}, out=tmp_path)
    assert frame.equals(untouched)
    assert report.leaderboard.index[0] == report.best == "linear"
    assert report.leaderboard.loc["splines", "test_r2"] > 0.8
    assert report.coefficients.loc["x0", "linear"] == pytest.approx(3, abs=0.3)
    estimates = report.inference.loc["linear", "estimate"]
    predicted = report.predict(frame.drop(columns="y"))
    assert predicted.index.equals(frame.index)
    expected = estimates["Intercept"] + frame.drop(columns="y") @ estimates[1:]
    assert predicted.prediction.to_numpy() == pytest.approx(expected.to_numpy())
    assert report._repr_html_().startswith("<iframe sandbox")


def test_the_callers_own_class_predicts_but_is_never_loaded_from_disk(tmp_path):
    frame = linear_table().assign(y=lambda table: table.x0**2 + table.y / 100)
    report = reportgen.run(SLIM, frame, [Squares()], out=tmp_path)
    assert report.best == "Squares"
    assert report.predict(frame).prediction.corr(frame.y) > 0.95
    with pytest.raises(reportgen.ReportgenError, match="loading that could run code"):
        load_model(StoredRun(report.path))


@pytest.mark.parametrize("change", ["nothing", "predictions", "no evidence"])
def test_an_estimator_opens_wherever_it_repeats_its_stored_predictions(tmp_path, change):
    report = reportgen.run(SLIM | {"models": ["HuberRegressor"]}, linear_table(), out=tmp_path)
    stored = json.loads((report.path / "model.json").read_text())
    stored["versions"]["scikit-learn"] = "1.2.0"
    if change == "predictions":
        stored["fit"]["probe"][7] += 0.01
    if change == "no evidence":
        stored["fit"]["probe"] = None
    (report.path / "model.json").write_text(json.dumps(stored))
    if change == "nothing":
        assert load_model(StoredRun(report.path)).name == "HuberRegressor"
    else:
        with pytest.raises(reportgen.ReportgenError, match=r"install scikit-learn==1\.2\.0"):
            load_model(StoredRun(report.path))


def test_a_script_without_a_main_guard_keeps_its_global_state(tmp_path):
    (tmp_path / "script.py").write_text(
        """\
import gc, logging, os, warnings
import lightgbm, matplotlib, numpy, pandas, scipy.stats, sklearn.linear_model, threadpoolctl
import reportgen

def state():
    pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
    handlers = logging.root.handlers[:], logging.getLogger("weasyprint").handlers[:]
    seed = numpy.random.get_state()[1].tolist()
    process = numpy.geterr(), gc.get_threshold(), dict(os.environ)
    return dict(matplotlib.rcParams), warnings.filters[:], handlers, pools, seed, process

print("once")
before = state()
reportgen.run({"data": {"builtin": "diabetes"}, "target": "target"})
for old, new in zip(before, state()):
    assert old == new, new
"""
    )
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "once\n", "")
    assert (tmp_path / "reports" / "report" / "report.pdf").exists()
