import json

import numpy as np
import pandas as pd
import pytest

from reportgen.core.errors import ConfigError
from tests.support import alarms, predict_to_frame, reportgen, result_of, study_of, write_job

LINEAR = {"models": ["linear"]}


def sales(rows=300):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"price": random.uniform(5, 50, rows), "litres": random.uniform(1, 5, rows)}
    )
    frame["region"] = random.choice(["North", "South", "Test"], rows)
    frame["email"] = random.choice([f"person{at}@example.org" for at in range(8)], rows)
    signal = 100 - 2 * frame.price / frame.litres + 9 * (frame.email == "person3@example.org")
    return frame.assign(y=signal + random.normal(size=rows))


def test_from_config_to_predictions_with_private_values(tmp_path):
    frame = sales()
    job = write_job(
        tmp_path,
        frame,
        where="region != 'Test' and email != 'person1@example.org' and y > 0",
        derive={"unit": "price / litres", "vip": "email in ('person3@example.org')"},
        features=["unit", "vip"],
        scenarios={"dear": {"price": 40, "litres": 2, "email": "person3@example.org"}},
        output={"formats": ["html"]},
        **LINEAR,
    )
    done = reportgen("run", job)
    assert done.returncode == 0, done.stderr
    files = [path for path in (tmp_path / "reports").rglob("*") if path.is_file()]
    assert [path for path in files if b"example.org" in path.read_bytes()] == []

    frame.drop(columns="y").to_csv(tmp_path / "new.csv", index=False)
    done = reportgen("predict", job, tmp_path / "new.csv", "-o", tmp_path / "out.csv")
    assert done.returncode == 0, done.stderr
    out = pd.read_csv(tmp_path / "out.csv").fillna({"caution": ""})
    kept = (frame.region != "Test") & (frame.email != "person1@example.org")
    terms = np.column_stack(
        [np.ones(len(frame)), frame.price / frame.litres, frame.email == "person3@example.org"]
    )
    weights = np.linalg.lstsq(terms[kept & (frame.y > 0)], frame.y[kept & (frame.y > 0)])[0]
    np.testing.assert_allclose(out.prediction, terms @ weights, atol=1e-6)
    assert out.caution.str.contains("outside `where`").tolist() == (~kept).tolist()

    result = json.loads((tmp_path / "reports/job/results.json").read_text())
    assert result["scenarios"][0]["prediction"] == pytest.approx(weights @ [1, 20, 1])
    assert result["scenarios"][0]["ignored"] == []
    page = (tmp_path / "reports/job/report.html").read_text()
    assert f"{result['data']['rows_used']} of 300" in page
    assert "unit is derived as price / litres." in page


def test_new_rows_need_neither_the_target_nor_the_columns_of_where():
    frame = sales().drop(columns="email")
    frame["y"] += 200 * frame.litres * (frame.price > 20)
    derive = {"each": "y / litres", "band": "if(price > 20, 'dear', 'cheap')"}
    config = {"derive": derive, "where": "region == 'North'", "exclude": ["price"], **LINEAR}
    found, _ = study_of(frame, target="each", **config)
    north = frame[frame.region == "North"]
    means = (north.y / north.litres).groupby(north.price > 20).mean()
    out = predict_to_frame(found.predictor, pd.DataFrame({"price": [30, 10]}))
    assert out.prediction.tolist() == pytest.approx([means[True], means[False]])
    assert out.caution.tolist() == ["", ""]


def test_a_scenario_moves_what_is_derived_from_its_inputs():
    frame, config = sales(), {"derive": {"unit": "price / litres"}, **LINEAR}
    scenarios = {"raw": {"price": 30}, "made": {"price": 30, "unit": 30 / frame.litres.median()}}
    raw, made = result_of(frame, scenarios=scenarios, **config).scenarios
    assert raw.prediction == pytest.approx(made.prediction)
    with pytest.raises(ConfigError, match="derived from 'litres' too"):
        result_of(frame, scenarios={"raw": {"price": 30}}, exclude=["litres"], **config)


def test_new_steps_are_no_bad_load_but_lost_rows_still_are():
    frame, unit = sales(900).drop(columns="email"), {"unit": "price / litres"}
    _, earlier = study_of(frame, derive=unit, **LINEAR)

    def night(frame, earlier=earlier, **config):
        return study_of(frame, earlier, **config, **LINEAR)[0].result

    narrowed = night(frame, derive=unit, where="region == 'North'")
    rescaled = night(frame, derive={"unit": "1000 * price / litres"})
    for result in (narrowed, rescaled, night(frame)):
        assert not alarms(result) & {"bad_load", "drift", "degraded"}
    assert narrowed.changes.steps_changed
    assert "bad_load" in alarms(night(frame[:300], derive=unit, where="region == 'North'"))
    assert night(frame, derive={"unit": "(Price/litres)"}).changes.comparable
