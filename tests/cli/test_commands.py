import json
import os
import signal
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from reportgen.cli import main
from tests.support import linear_table, reportgen, write_job

SLIM = {"output": {"formats": ["html"]}, "report": {"sections": ["summary"]}}


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_from_a_spreadsheet_to_a_report_in_two_commands(tmp_path):
    folder = tmp_path / "내 자료 2"
    folder.mkdir()
    frame = (
        linear_table().rename(columns={"y": "매출: $"}).assign(id=range(200), kind=["a", "b"] * 100)
    )
    frame.to_excel(folder / "sales.xlsx", index=False)
    plain = {"cwd": folder, "env": os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}}
    assert reportgen("init", "sales.xlsx", "--target", "매출: $", **plain).returncode == 0
    text = (folder / "sales.yaml").read_text("utf-8")
    assert "set aside: identifier" in text
    assert "models: [auto]" in text
    done = reportgen("run", "sales.yaml", **plain)
    assert (done.returncode, done.stderr) == (0, "")
    assert "*  linear" in done.stdout
    assert (folder / "reports" / "sales" / "report.pdf").stat().st_size < 1_500_000
    again = reportgen("init", "sales.xlsx", "--target", "x0", **plain)
    assert (again.returncode, (folder / "sales.yaml").read_text("utf-8")) == (2, text)


def test_results_have_the_promised_fields(tmp_path):
    job = write_job(tmp_path, linear_table(), **SLIM)
    printed = json.loads(invoke("run", job, "--json").stdout, parse_constant=pytest.fail)
    assert printed == json.loads((tmp_path / "reports" / "job" / "results.json").read_text())
    promised = {
        "data": "rows_read rows_used target target_mean",
        "data.columns.0": "name kind used missing mean",
        "split": "method train_rows test_rows",
        "models.1": "name type status params intercept coefficients",
        "models.1.cv": "metric scores mean std",
        "models.1.search.0": "params mean std",
        "models.1.test": "mse rmse mae mape msle r2 adj_r2",
        "inference.0": "model rows r2 adj_r2",
        "inference.0.terms.0": "name estimate std_error p_value ci_low ci_high robust_std_error",
    }
    for path, keys in promised.items():
        node = printed
        for key in path.split("."):
            node = node[int(key) if key.isdigit() else key]
        assert set(keys.split()) <= set(node)
    tested = pd.read_csv(tmp_path / "reports" / "job" / "test_predictions.csv")
    assert tested.actual.to_numpy() == pytest.approx(linear_table().y[tested.row - 2].to_numpy())
    assert (tested.actual - tested.prediction).abs().mean() == pytest.approx(
        printed["models"][0]["test"]["mae"]
    )


def test_one_bad_config_stops_no_other_and_spoils_no_report(tmp_path):
    good, bad = (write_job(tmp_path, linear_table(), name, **SLIM) for name in ("good", "bad"))
    invoke("run", bad)
    before = (tmp_path / "reports" / "bad" / "report.html").read_bytes()
    (tmp_path / "bad.csv").write_text("")
    done = invoke("run", bad, good, "--quiet")
    assert (done.exit_code, done.stdout) == (2, "")
    assert "bad.csv: is empty" in done.stderr
    assert (tmp_path / "reports" / "bad" / "report.html").read_bytes() == before
    assert (tmp_path / "reports" / "good" / "report.html").exists()


def test_help_and_config_errors_load_no_heavy_library(tmp_path):
    job = write_job(tmp_path, linear_table(), features=["xx0"], modles=1)
    for arguments in (["--help"], ["run", job]):
        done = reportgen(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
        assert not imported & {"numpy", "pandas", "pyarrow", "sklearn", "matplotlib"}
    assert done.returncode == 2
    assert "Did you mean 'x0'?" in done.stderr


@pytest.mark.parametrize(
    ("model", "estimator"),
    [
        ("linear", LinearRegression()),
        (
            {"type": "gradient_boosting", "params": {"max_iter": 20}},
            HistGradientBoostingRegressor(max_iter=20),
        ),
        (
            {
                "type": "random_forest",
                "params": {"n_estimators": 5, "bootstrap": False, "max_depth": 3},
            },
            RandomForestRegressor(5, bootstrap=False, max_depth=3),
        ),
    ],
)
def test_predict_uses_the_model_refitted_on_all_rows(tmp_path, model, estimator):
    frame, new = linear_table(), linear_table(1, 30)[["x2", "x0", "x1"]].assign(code="007")
    job = write_job(tmp_path, frame, models=[model], **SLIM)
    assert invoke("run", job).exit_code == 0
    (tmp_path / "job.csv").unlink()
    new.to_csv(tmp_path / "new.csv", index=False, sep=";")
    done = invoke("predict", job, tmp_path / "new.csv", "-o", tmp_path / "out.csv")
    assert done.exit_code == 0, done.output
    out = pd.read_csv(tmp_path / "out.csv", dtype={"code": str})
    fitted = make_pipeline(StandardScaler(), estimator).fit(frame.drop(columns="y"), frame.y)
    assert out.prediction.to_numpy() == pytest.approx(fitted.predict(new[["x0", "x1", "x2"]]))
    assert list(out.columns) == [*new.columns, "prediction", "lower", "upper", "caution"]
    assert (out.code == "007").all()
    assert (out.lower < out.prediction).all()
    assert (out.prediction < out.upper).all()


def test_predict_refuses_what_it_cannot_stand_behind(tmp_path):
    frame = linear_table()
    job = write_job(tmp_path, frame, **SLIM)
    sound = json.loads(invoke("run", job, "--json").stdout)["run_id"]
    write_job(tmp_path, frame.assign(x2=frame.y), **SLIM)
    invoke("run", job)

    def predict(table, *options):
        table.to_csv(tmp_path / "new.csv", index=False)
        return invoke("predict", job, tmp_path / "new.csv", "-o", tmp_path / "out.csv", *options)

    assert "critical finding (leak, bad_load)" in predict(frame).stderr
    assert "x1" in predict(frame.drop(columns="x1"), "--run", sound).stderr
    assert (
        "already has a column named 'upper'"
        in predict(frame.assign(upper=1), "--run", sound).stderr
    )
    assert not (tmp_path / "out.csv").exists()
    assert predict(frame, "--run", sound).exit_code == 0


def test_scenarios_agree_with_predict(tmp_path):
    frame = linear_table().assign(g=["a", "a", "a", "b"] * 50)
    job = write_job(
        tmp_path, frame, scenarios={"High": {"X0": 9, "g": "b"}}, output={"formats": "html"}
    )
    (scenario,) = json.loads(invoke("run", job, "--json").stdout)["scenarios"]
    frame.drop(columns="g").median().to_frame().T.assign(x0=9, g="b").to_csv(
        tmp_path / "new.csv", index=False
    )
    invoke("predict", job, tmp_path / "new.csv", "-o", tmp_path / "out.csv")
    row = pd.read_csv(tmp_path / "out.csv").iloc[0]
    assert (scenario["prediction"], scenario["upper"]) == pytest.approx((row.prediction, row.upper))
    assert scenario["outside_range"] == ["x0"]
    assert f"{row.prediction:.2f}" in (tmp_path / "reports" / "job" / "report.html").read_text(
        "utf-8"
    )
    write_job(tmp_path, frame, scenarios={"Typo": {"g": "bb"}})
    assert "Did you mean 'b'?" in invoke("run", job).stderr


def test_render_repeats_a_stored_run_in_any_language(tmp_path):
    job = write_job(tmp_path, linear_table(), output={"formats": "html"})
    invoke("run", job)
    (tmp_path / "job.csv").unlink()
    assert invoke("render", job, "-o", tmp_path / "same").exit_code == 0
    original = (tmp_path / "reports" / "job" / "report.html").read_text("utf-8")
    assert (tmp_path / "same" / "report.html").read_text("utf-8") == original
    assert invoke("render", job, "--language", "ko", "-o", tmp_path / "ko").exit_code == 0
    assert "결정계수" in (tmp_path / "ko" / "report.html").read_text("utf-8")


def test_check_prints_the_plan_and_every_failure(tmp_path):
    job = write_job(tmp_path, linear_table(), models=["linear"], schedule={"cron": "0 2 * * *"})
    done = invoke("check", job)
    assert done.exit_code == 0, done.output
    for fact in ("160 training rows", "12 fits", "next runs:"):
        assert fact in done.stdout
    assert not (tmp_path / "reports").exists()
    (tmp_path / "job.csv").unlink()
    (tmp_path / "reports").write_text("in the way")
    done = invoke("check", job)
    assert (done.exit_code, done.stderr.count("FAIL")) == (2, 2)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_is_clean(tmp_path):
    slow = {"type": "random_forest", "params": {"n_estimators": 5000}}
    job = write_job(tmp_path, linear_table(rows=20_000, weights=np.ones(8)), models=[slow])
    command = [sys.executable, "-m", "reportgen", "run", job, "--verbose"]
    # A shell starts background jobs with SIGINT ignored, and children inherit that.
    listening = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=listening) as run:
        try:
            while "Planning" not in run.stderr.readline():
                assert run.poll() is None
            run.send_signal(signal.SIGINT)
            assert (run.wait(30), run.stderr.read()) == (130, "Interrupted.\n")
        finally:
            run.kill()
