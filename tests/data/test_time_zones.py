import json
import sqlite3
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest

from reportgen.analysis.changes import Earlier
from reportgen.core.errors import DataError
from reportgen.core.model_format import SavedModel
from reportgen.core.result import Result
from reportgen.models.predictor import Predictor
from tests.support import alarms, predict_to_frame, result_of, study_of

BERLIN = pd.date_range("2024-03-20", periods=40, freq="17h", tz="Europe/Berlin")


def days(stamps):
    return ((stamps.tz_localize(None) - pd.Timestamp(0)) / pd.Timedelta(days=1)).tolist()


def mondays(zone="Asia/Seoul", rows=210):
    stamps = pd.date_range("2024-01-01", periods=rows, tz=zone)
    noise = np.random.default_rng(0).normal(size=rows)
    return pd.DataFrame({"at": stamps, "y": 50 + 20 * (stamps.day_of_week == 0) + noise})


def as_text(frame):
    return frame.assign(at=frame["at"].map(pd.Timestamp.isoformat))


@pytest.mark.parametrize("form", ["frame", "objects", "csv", "format", "jsonl", "parquet", "sql"])
def test_every_source_gives_local_times_across_daylight_saving(load, tmp_path, form):
    frame = pd.DataFrame({"at": BERLIN, "y": np.arange(40) % 7})
    data, keys = tmp_path / f"table.{form}", {}
    if form == "frame":
        data = frame
    elif form == "objects":  # as a database driver gives them
        fixed = [datetime.fromisoformat(each.isoformat()) for each in BERLIN]
        data = frame.assign(at=pd.Series(fixed, dtype=object))
    elif form == "parquet":
        frame.to_parquet(data)
    elif form == "jsonl":
        as_text(frame).to_json(data, orient="records", lines=True)
    elif form == "sql":
        connection = sqlite3.connect(data)
        as_text(frame).to_sql("sales", connection, index=False)
        connection.close()
        data = {"sql": {"url": f"sqlite:///{data}", "query": "select * from sales"}}
    else:
        as_text(frame).to_csv(data, index=False)
    if form == "format":
        keys = {"columns": {"at": {"date_format": "%Y-%m-%dT%H:%M:%S%z"}}}
    column = load(data, **keys).columns["at"]
    assert column.values.tolist() == pytest.approx(days(BERLIN), abs=1e-9)
    assert column.instants.tolist() == pytest.approx(days(BERLIN.tz_convert(UTC)), abs=1e-9)


def test_a_monday_is_a_monday_however_new_rows_write_it():
    frame = mondays()
    found, _ = study_of(as_text(frame), models=["linear"])
    assert pd.Timestamp(found.result.data.column("at").min, unit="D") == pd.Timestamp("2024-01-01")
    week = frame[["at"]][:7]
    forms = [week["at"].dt.tz_localize(None), week["at"].dt.tz_convert(UTC), week["at"]]
    for rows in [as_text(week), *(week.assign(at=each) for each in forms)]:
        predicted = predict_to_frame(found.predictor, rows).prediction
        assert predicted.tolist() == pytest.approx([70, *[50] * 6], abs=1)


def test_utc_is_refused_where_the_local_time_cannot_be_known():
    frame = mondays("America/New_York")
    found, _ = study_of(as_text(frame), models=["linear"])
    with pytest.raises(DataError, match="Write them in local time"):
        predict_to_frame(found.predictor, frame.assign(at=frame["at"].dt.tz_convert(UTC)))


@pytest.mark.parametrize(
    ("offset", "hours_old", "held"), [(9, 1, 0), (-8, 1, 0), (9, 13, 1), (-8, 13, 1)]
)
def test_max_age_compares_instants(offset, hours_old, held):
    newest = datetime.now(timezone(timedelta(hours=offset))) - timedelta(hours=hours_old)
    stamps = [(newest - timedelta(hours=at)).isoformat() for at in range(40)]
    frame = pd.DataFrame({"at": stamps, "y": np.arange(40) % 7})
    result = result_of(frame, models=["linear"], data={"max_age": "6h"})
    assert ("stale_data" in result.gate.critical) == held


def without_clocks(record):
    """As it was stored before times were local."""
    drop = lambda fields: {k: v for k, v in fields.items() if k not in ("local_time", "zone")}  # noqa: E731
    return json.loads(record.model_dump_json(), object_hook=drop)


def test_a_run_that_learnt_in_utc_predicts_as_it_did_and_holds_nothing():
    frame = mondays(rows=240)
    in_utc = frame.assign(at=frame["at"].dt.tz_convert(UTC).dt.tz_localize(None))
    found, earlier = study_of(in_utc[:210], models=["linear"])
    model = Predictor.load(SavedModel(**without_clocks(found.predictor.save())), None)
    expected = predict_to_frame(found.predictor, in_utc).prediction.tolist()
    assert predict_to_frame(model, as_text(frame)).prediction.tolist() == expected

    earlier = Earlier(Result(**without_clocks(earlier.result)), earlier.keys, model)
    result = study_of(as_text(frame), earlier, models=["linear"])[0].result
    changes = result.changes
    assert (changes.rows_added, changes.rows_removed, changes.moved) == (30, 0, [])
    assert not alarms(result) & {"bad_load", "degraded", "drift"}
