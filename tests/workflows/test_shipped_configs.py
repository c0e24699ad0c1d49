"""Every file in configs/ runs, and gives its known answers."""

import json
import runpy
import shutil

import numpy as np
import pandas as pd
import pytest

from reportgen.config.document import read_document
from tests.support import ROOT, alarms, finding, reportgen, result_of

OFFLINE = sorted(
    path.stem for path in (ROOT / "configs").glob("*.yaml") if path.stem != "california"
)

pytestmark = pytest.mark.xdist_group("shipped")


def close(*values, within=5e-6):
    return pytest.approx(values, abs=within)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    copy = tmp_path_factory.mktemp("clone")
    for folder in ("configs", "examples"):
        shutil.copytree(ROOT / folder, copy / folder)
    done = reportgen("run", "--quiet", *(copy / "configs" / f"{name}.yaml" for name in OFFLINE))
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    return copy / "reports"


def models(runs, name):
    result = json.loads((runs / name / "results.json").read_text("utf-8"))
    return {model["name"]: model for model in result["models"]}


def test_each_gives_both_documents(runs):
    for name in OFFLINE:
        assert (runs / name / "report.pdf").read_bytes().startswith(b"%PDF")
        assert "<h1>" in (runs / name / "report.html").read_text("utf-8")


def test_the_example_tables_are_those_of_their_script():
    for make in runpy.run_path(str(ROOT / "examples" / "make_data.py"))["TABLES"]:
        stored = pd.read_csv(ROOT / "examples" / "data" / f"{make.__name__}.csv")
        pd.testing.assert_frame_equal(stored, make(np.random.RandomState(42)), check_dtype=False)


@pytest.mark.parametrize("name", ["linear", "gradient_descent"])
def test_line(runs, name):
    model = models(runs, "line")[name]
    found = model["coefficients"]["x"], model["intercept"], model["train"]["r2"]
    assert found == close(2.90805, 5.43019, 0.95827)
    assert model["test"] is None


def test_parabola(runs):
    found = models(runs, "parabola")
    scores = tuple(found[name]["train"]["r2"] for name in ("degree 1", "polynomial", "degree 10"))
    assert scores == close(0.86587, 0.98811, 0.98868)
    assert found["polynomial"]["params"] == {"degree": 2}


def test_sparse(runs):
    weights = list(models(runs, "sparse")["lasso"]["coefficients"].values())
    assert all(weights[:5])
    assert weights[5:].count(0) >= 13


def test_plane(runs):
    model = models(runs, "plane")["linear"]
    assert (*model["coefficients"].values(), model["intercept"]) == close(2.60118, 4.94958, 9.08528)
    assert "y as a surface over x1 and x2" in (runs / "plane" / "report.html").read_text("utf-8")


def test_growth(runs):
    assert tuple(models(runs, "growth")["curve"]["coefficients"].values()) == close(
        1.81980, 0.30759
    )


def test_california(shared_data):
    config = read_document(ROOT / "configs" / "california.yaml").values
    result = result_of(None, **config | {"data": str(shared_data / "california_housing.csv")})
    expected = {
        "linear": (0.74558, 0.57579, 8),
        "ridge 1": (0.74556, 0.57582, 8),
        "ridge 10": (0.74534, 0.57606, 8),
        "lasso 0.01": (0.74043, 0.58163, 7),
        "lasso 0.1": (0.82440, 0.48136, 3),
        "elasticnet": (0.74158, 0.58033, 7),
    }
    for name, known in expected.items():
        model = result.model(name)
        assert (model.test.rmse, model.test.r2, model.nonzero_terms) == close(*known), name
    (table,) = result.inference
    found = (
        result.model("ridge").cv.mean,
        table.terms[1].estimate,
        table.terms[1].std_error,
        table.adj_r2,
    )
    assert found == close(0.720527, 0.436693, 0.004197, 0.606080, within=5e-7)
    assert "capped_target" in alarms(result)
    assert "heteroscedastic" in {finding.code for finding in result.findings}
    assert finding(result, "capped_target").values["rows"] == 965
