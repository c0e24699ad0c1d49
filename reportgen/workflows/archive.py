"""What a run leaves in its folder, and reading the previous run back."""

import io
import json
from importlib.metadata import version
from platform import python_version

import numpy as np

from reportgen import __version__
from reportgen.analysis.analyse import Analysis
from reportgen.analysis.changes import Earlier
from reportgen.config.schema import Config
from reportgen.core.charts import Charts
from reportgen.core.errors import ReportgenError
from reportgen.core.letter import RunSummary
from reportgen.core.result import Result
from reportgen.core.table import Dataset
from reportgen.data.arrays import from_numpy, from_texts
from reportgen.data.output.delimited import delimited_lines
from reportgen.store.folder import OutputFolder
from reportgen.store.model import load_model, model_files
from reportgen.store.names import CHARTS, CONFIG, RESULTS, ROW_KEYS, SUMMARY, TEST_PREDICTIONS
from reportgen.workflows.study import Prepared, Study

LIBRARIES = (
    "numpy",
    "scipy",
    "pandas",
    "pyarrow",
    "scikit-learn",
    "lightgbm",
    "statsmodels",
    "matplotlib",
    "weasyprint",
    "skops",
)


def versions() -> dict[str, str]:
    return {"reportgen": __version__, "Python": python_version()} | {
        name: version(name) for name in LIBRARIES
    }


def previous_run(
    folder: OutputFolder, is_forecast: bool = False
) -> tuple[Earlier | None, list[str]]:
    """The newest accepted run that can be read, and what was wrong with any that could not."""
    problems = []
    for run in folder.accepted_first():
        try:
            result = run.record(RESULTS, Result)
        except ReportgenError as error:
            problems.append(f"Not compared with a damaged run. {error}")
            continue
        if bool(result.forecast) != is_forecast:
            break  # the job has become another kind of job
        if is_forecast:
            return Earlier(result, None, None), problems[:3]
        keys = model = None
        try:
            keys = np.load(io.BytesIO(run.read(ROW_KEYS)), allow_pickle=False)
            model = load_model(run)
        except (ReportgenError, ValueError, EOFError) as error:
            problems.append(f"The model of run {run.run_id} was not tested on new rows. {error}")
        return Earlier(result, keys, model), problems[:3]
    return None, problems[:3]


def run_files(prepared: Prepared, found: Study) -> tuple[dict[str, bytes], list[str]]:
    """All but the documents, and a warning where the model cannot be stored."""
    result, analysis = found.result, found.analysis
    files, warnings = model_files(found.predictor)
    rows = io.BytesIO()
    np.save(rows, np.sort(prepared.plan.keys))
    files |= result_files(prepared.config, result, analysis.charts) | {
        ROW_KEYS: rows.getvalue(),
        TEST_PREDICTIONS: _test_predictions(prepared.dataset, analysis, result),
    }
    return files, warnings


def result_files(config: Config, result: Result, charts: Charts) -> dict[str, bytes]:
    """What every kind of run stores."""
    summary = RunSummary(
        run_id=result.run_id,
        created=result.created,
        rows=result.data.rows_used,
        best=result.best,
        rmse=result.accuracy.scores.rmse,
        r2=result.accuracy.scores.r2,
        findings=list(dict.fromkeys(f.code for f in result.findings if f.severity != "info")),
        held=result.gate.holds,
    )
    return {
        RESULTS: result.model_dump_json(indent=2).encode(),
        CHARTS: charts.model_dump_json().encode(),
        SUMMARY: summary.model_dump_json(indent=2).encode(),
        CONFIG: stored_config(config),
    }


def stored_config(config: Config) -> bytes:
    values = config.document.without_secrets()
    return json.dumps(values, indent=2, ensure_ascii=False, default=str).encode(errors="replace")


def _test_predictions(dataset: Dataset, analysis: Analysis, result: Result) -> bytes:
    """Just the header where no rows were held out."""
    count = result.split.test_rows
    rows, predicted, table = (
        analysis.unseen.rows[:count],
        analysis.unseen.values[:count],
        dataset.table,
    )
    lower, upper = analysis.predictor.interval.bounds(predicted, dataset.columns, rows)
    numbers = {
        "row": table.row_numbers[rows],
        "actual": dataset.y[rows],
        "prediction": predicted,
        "lower": lower,
        "upper": upper,
    }
    columns = {name: from_numpy(values) for name, values in numbers.items()}
    if table.file_starts:
        files = np.searchsorted(list(table.file_starts.values()), rows, "right") - 1
        columns = {"file": from_texts(list(table.file_starts)).take(from_numpy(files)), **columns}
    return b"".join(delimited_lines(list(columns), [list(columns.values())], ","))
