"""A run with `by`, from the command line and from Python."""

import re

import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.linear_model import BayesianRidge

import reportgen
from reportgen.render.processes import Worker
from tests.segments.regions import Regions, sales

SLOPES = {"North": -2, "../CON": -5, "=1+1 <b>": -2, "서울": -2, "Co": -2, "": -2}


@pytest.fixture(scope="module")
def regions(tmp_path_factory):
    """Six segments, so two lanes."""
    regions = Regions(tmp_path_factory.mktemp("regions"))
    regions.load(pd.concat([sales(SLOPES), sales({"Tiny": 1}, rows=4)], ignore_index=True))
    regions.configure(compute={"jobs": 2})
    regions.done = regions.invoke("run", "--verbose")
    return regions


def by_statsmodels(table, rows):
    fits = {v: smf.ols("y ~ price + staff", part).fit() for v, part in table.groupby("region")}
    return [fits[row.region].predict(rows.loc[[row.Index]]).item() for row in rows.itertuples()]


def test_segments_are_ranked_and_each_has_a_folder_laid_out_like_the_output(regions):
    assert regions.done.exit_code == 0, regions.done.output
    assert "Segment 6 of 6" in regions.done.stderr
    means = regions.table.groupby("region").y.mean().drop("Tiny").sort_values(ascending=False)
    assert list(regions.segments) == [value or "(missing)" for value in means.index] + ["Tiny"]
    for entry, mean in zip(regions.segments.values(), means, strict=False):
        folder = regions.out / entry["dir"]
        assert folder.resolve().parent == regions.out.resolve() / "segments"
        assert (folder / "runs" / entry["run_id"] / "report.xlsx").is_file()
        assert regions.result_of(entry["value"])["data"]["target_mean"] == pytest.approx(mean)
    sheet = openpyxl.load_workbook(regions.out / "report.xlsx").worksheets[0]
    assert [cell.data_type for cell in sheet["A"] if cell.value == "=1+1 <b>"] == ["s"]


def test_predict_routes_each_row_and_keeps_their_order(regions):
    rows = regions.table.drop(columns="y").head(40)
    others = rows.head(3).assign(region=["Tiny", "Mars", "NORTH "])
    pd.concat([others, rows]).to_csv(regions.path / "new.csv", index=False)
    done = regions.invoke("predict", regions.path / "new.csv", "-o", regions.path / "out.csv")
    assert "2 of them are blank" in done.output
    out = pd.read_csv(regions.path / "out.csv")
    assert list(out.prediction[3:]) == pytest.approx(by_statsmodels(regions.table, rows))
    assert list(out.prediction[:3].isna()) == [True, True, False]
    assert "too small" in out.caution[0]
    assert "not in the table" in out.caution[1]


def test_the_overview_and_a_segment_are_rendered_again(regions):
    again = ("--format", "html", "-o")
    regions.invoke("render", *again, regions.path / "en")
    page = (regions.path / "en" / "report.html").read_text("utf-8")
    assert "The effect of price differs" in page
    assert re.search(r"in \.\./CON, but −(2\.0|1\.9)\d in the median segment", page)
    assert "mere chance" not in page
    assert "No clear difference was found for staff" in page
    assert "=1+1 &lt;b&gt;" in page
    regions.invoke("render", "--language", "ko", "--format", "pdf", *again, regions.path / "ko")
    assert "region에 따른 y" in (regions.path / "ko" / "report.html").read_text("utf-8")
    assert (regions.path / "ko" / "report.pdf").read_bytes().startswith(b"%PDF")
    regions.invoke("render", "--segment", "서울", *again, regions.path / "one")
    assert "<h1>서울: Predicting y" in (regions.path / "one" / "report.html").read_text("utf-8")
    assert "Did you mean 'North'?" in regions.invoke("history", "--segment", "Nroth").output


def test_a_killed_lane_takes_one_segment_with_it(tmp_path, monkeypatch):
    call, killed = Worker.call, []

    def dying_once(worker, method, *arguments):
        if method == "run_segment" and not killed:
            killed.append(worker._process.kill())
        return call(worker, method, *arguments)

    monkeypatch.setattr(Worker, "call", dying_once)
    config = {"target": "y", "by": "region", "models": "linear", "output": {"formats": "xlsx"}}
    table = sales(dict.fromkeys("abcdef", -2))
    report = reportgen.run(config | {"compute": {"jobs": 2}}, table, out=tmp_path)
    assert report.ranking.status.value_counts().to_dict() == {"done": 5, "failed": 1}
    assert (report.exit_code, len(report.segments)) == (2, 5)


def test_python_follows(tmp_path):
    table = sales({2023: -2, 2024: -5})
    config = {"target": "y", "by": "region", "models": "linear", "output": {"formats": "xlsx"}}
    report = reportgen.run(config, table, {"bayes": BayesianRidge()}, out=tmp_path)
    assert list(report.ranking.index) == ["2024", "2023"]
    assert "bayes" in report.segments["2023"].leaderboard.index
    rows = table.drop(columns="y").iloc[::-9]
    predicted = report.predict(rows)
    assert predicted.index.equals(rows.index)
    assert list(predicted.prediction) == pytest.approx(by_statsmodels(table, rows), rel=1e-3)


def test_segments_fit_on_a_cluster_and_one_that_is_down_fails_once(tmp_path):
    distributed = pytest.importorskip("distributed")
    regions = Regions(tmp_path)
    regions.load(sales(dict.fromkeys("abcdef", -2)))
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, processes=False, **local) as cluster:
        regions.configure(compute={"jobs": 2, "scheduler": cluster.scheduler_address})
        done = regions.invoke("run")
        assert cluster.workers[0].state.executed_count >= 6 * 5
    assert set(regions.statuses.values()) == {"done"}, done.output
    regions.configure(compute={"scheduler": "nonsense://127.0.0.1"})
    assert regions.invoke("run").stderr.count("no Dask scheduler answers") == 1
    assert not list(regions.out.glob("segments/*/failures"))


def test_a_ranking_that_is_only_noise_says_so(tmp_path):
    regions = Regions(tmp_path)
    regions.load(sales({"all": -2}, rows=120).assign(region=["a", "b"] * 60))
    regions.invoke("run")
    groups = [rows.y for _, rows in regions.table.groupby("region")]
    assert stats.ttest_ind(*groups, equal_var=False).pvalue > 0.05
    (letter,) = regions.out.glob("runs/*/letter.json")
    assert "could be mere chance" in letter.read_text("utf-8")


def test_a_folder_goes_from_segments_to_one_report(tmp_path):
    regions = Regions(tmp_path)
    regions.invoke("run")
    regions.configure(by=None)
    done = regions.invoke("run")
    assert (done.exit_code, done.stderr, regions.overview["changes"]) == (0, "", None)


def test_where_every_segment_fails_the_run_does(tmp_path):
    regions = Regions(tmp_path)
    regions.load(regions.table[["region", "y"]])
    done = regions.invoke("run")
    assert done.exit_code == 2
    assert "Segments 'North', 'South': sales.csv: no column is left" in done.stderr
