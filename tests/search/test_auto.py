import numpy as np
import pandas as pd
import pytest

from reportgen.checks.conclusions import conclude
from reportgen.core.errors import ConfigError
from reportgen.search import blending, screen
from tests.support import alarms, linear_table, predict_to_frame, prepared_for, result_of, study_of

OLD_DEFAULT = ["linear", "ridge", "lasso", "elasticnet"]


def bent(seed=0, rows=800):
    frame = linear_table(seed, rows)
    return frame.assign(y=frame.y + 6 * np.tanh(2 * frame.x1) + 3 * frame.x1.abs())


def names(frame, **config):
    return [family.setup.name for family in prepared_for(frame, **config).plan.contenders]


def test_auto_is_the_default_and_suits_the_table():
    flexible = ["rescaled_linear", "additive", "kernel", "lightgbm"]
    assert names(linear_table()) == [*OLD_DEFAULT, *flexible]
    assert names(linear_table(rows=12) - 20) == OLD_DEFAULT
    listed = names(linear_table(), models=["linear", "polynomial", "auto"])
    assert listed == [*OLD_DEFAULT, *flexible, "polynomial"]
    with pytest.raises(ConfigError, match="auto sets its own parameters"):
        names(linear_table(), models=[{"type": "auto", "params": {"alpha": 1}}])


def test_a_straight_truth_gets_a_straight_line_with_its_table():
    results = [result_of(linear_table(seed, 400)) for seed in range(6)]
    assert {result.best for result in results} == {"linear"}
    assert {(t.model, t.target_transform) for r in results for t in r.inference} == {
        ("linear", None)
    }


def test_a_bend_is_followed_and_not_warned_of():
    result = result_of(bent())
    assert (result.best, alarms(result)) == ("additive", set())
    assert result.winner.test.rmse == pytest.approx(1, abs=0.15)
    assert conclude(result).gains["additive"] > 0.5
    assert "nonlinear" in alarms(result_of(bent(), models=["linear"]))


def test_the_additive_model_finds_an_interaction_and_no_other():
    frame = linear_table(rows=1200).assign(g=["a", "a", "b"] * 400)
    assert result_of(frame, models=["additive"]).winner.interactions == []
    frame["y"] += 6 * (frame.g == "b") * (frame.x2 > 0)
    (pair,) = result_of(frame, models=["additive"]).winner.interactions
    assert set(pair) == {"g", "x2"}


def test_whole_numbers_may_act_as_levels():
    frame, random = linear_table(rows=1500), np.random.default_rng(1)
    frame["hour"] = random.integers(24, size=1500)
    frame["y"] += random.normal(0, 4, 24)[frame.hour]
    assert result_of(frame, models=["additive"]).winner.test.rmse < 1.15


def test_the_scale_is_chosen_in_the_targets_own_units_and_stays_tame():
    frame = linear_table(rows=800, weights=(0.5, -0.3, 0.2), noise=0.1)
    frame["y"] = np.exp(frame.y - 17)
    found, _ = study_of(frame)
    assert (found.result.best, found.result.winner.target_transform) == ("rescaled_linear", "log")
    assert found.result.winner.cv.mean == pytest.approx(0.1 * np.sqrt((frame.y**2).mean()), 0.2)
    assert found.result.drivers[0].percent
    far = predict_to_frame(found.predictor, frame.assign(x0=60))
    assert far.prediction.max() < 2 * frame.y.max()
    assert far.caution.str.contains("it may be higher").all()


@pytest.mark.parametrize("model", ["additive", "kernel", "lightgbm"])
def test_no_bend_runs_wild_past_the_data(model):
    frame = linear_table(rows=500).assign(y=lambda table: table.y + table.x0**3)
    found, _ = study_of(frame, models=[model])
    far = predict_to_frame(found.predictor, frame[:2].assign(x0=[-1e4, 1e4])).prediction
    assert np.abs(far - frame.y.mean()).max() < 2 * np.ptp(frame.y)


def trending(seed=0, rows=600, slope=0.05):
    frame = bent(seed, rows).assign(day=pd.date_range("2022-01-01", periods=rows))
    return frame.assign(y=frame.y + slope * np.arange(rows))


@pytest.mark.parametrize("model", ["auto", "kernel", "lightgbm"])
def test_a_trend_goes_on_after_the_data(model):
    frame = trending(rows=900)
    found, _ = study_of(frame[:600], models=[model])
    later = predict_to_frame(found.predictor, frame[800:])
    assert (later.prediction - later.y).mean() == pytest.approx(0, abs=1.5)


def test_trees_that_cannot_follow_a_trend_do_not_win_by_a_little():
    models = ["linear", {"type": "gradient_boosting", "params": {"max_iter": 60}}]
    frame = trending(slope=0.025)
    result = result_of(frame, models=models)
    assert result.model("gradient_boosting").cv.mean < result.model("linear").cv.mean
    assert (result.best, result.choice.passed_over) == ("linear", ["gradient_boosting"])


def test_lightgbm_reads_gaps_and_levels_and_stops_by_the_folds():
    frame, random = linear_table(rows=1500), np.random.default_rng(1)
    frame["g"] = random.choice(list("abcdefghijkl"), 1500)
    frame["y"] += 5 * frame.g.isin(list("bfk")) + 6 * (frame.index % 4 == 0)
    frame.loc[::4, "x2"] = np.nan
    model = result_of(frame, models=["lightgbm"]).winner
    assert model.test.rmse < 1.5
    noise = result_of(frame.assign(y=random.normal(size=1500)), models=["lightgbm"]).models[0]
    assert len(noise.search) < len(model.search)
    assert noise.params["n_estimators"] <= 15 < model.params["n_estimators"]


def test_a_blends_fold_is_scored_with_weights_that_never_saw_it(monkeypatch):
    seen, weights = [], blending._weights
    monkeypatch.setattr(blending, "_weights", lambda p, rows: seen.append(rows) or weights(p, rows))
    frame = bent().assign(y=lambda t: t.y + 3 * np.abs(t.x0 * t.x2 + t.x1))
    assert result_of(frame).model("blend").status == "ok"
    assert seen == [640] + [512] * 5
    seen.clear()
    result_of(frame.assign(day=pd.date_range("2022-01-01", periods=800)))
    assert seen[1] == 0
    assert seen[1:] == sorted(set(seen[1:]))


def test_costly_models_must_show_their_worth_on_a_sample_of_a_large_table(monkeypatch):
    monkeypatch.setattr(screen, "ROWS_WORTH_SCREENING", 2000)
    monkeypatch.setattr(screen, "SCREENING_ROWS", 1000)
    straight = result_of(linear_table(rows=4000))
    assert [model.name for model in straight.contenders] == OLD_DEFAULT
    assert (len(straight.choice.screened_out), straight.choice.screening_rows) == (4, 1000)
    assert result_of(bent(rows=4000)).best == "additive"


def test_history_goes_on_without_an_alarm_when_the_default_and_the_winner_change():
    before = bent()
    _, earlier = study_of(before, models=OLD_DEFAULT)
    after = pd.concat([before, bent(1, 40)], ignore_index=True)
    result = study_of(after, earlier, gate={"min": {"adj_r2": 0.8}})[0].result
    changes = result.changes
    assert (earlier.result.best, result.best) == ("linear", "additive")
    assert (changes.comparable, len(changes.history), changes.accuracy) == (True, 2, "better")
    assert (changes.new_winner, changes.moved, changes.live.worse) == (False, [], False)
    assert (alarms(result), result.gate.holds) == (set(), False)


def test_the_last_winner_keeps_its_place_on_a_tie_and_only_then():
    _, earlier = study_of(linear_table(), models=["ridge"])
    result = study_of(linear_table(1), earlier, models=["linear", "ridge"])[0].result
    assert (result.best, result.choice.kept, result.choice.tied) == ("ridge", True, ["linear"])
    assert study_of(bent(), earlier)[0].result.best == "additive"


def test_an_effect_that_grows_over_time_is_no_trouble():
    frame = linear_table(rows=300).assign(day=pd.date_range("2020-01-01", periods=300))
    frame["y"] += np.arange(300) / 30 * (frame.x0 + 2)
    assert all(model.status == "ok" for model in result_of(frame).models)


def test_growth_by_a_steady_rate_goes_on():
    noise = np.random.default_rng(0).normal(0, 0.03, 120)
    months = pd.date_range("2015-01-01", periods=120, freq="MS")
    frame = pd.DataFrame({"month": months, "y": 100 * np.exp(0.08 * np.arange(120) + noise)})
    assert result_of(frame).accuracy.scores.r2 > 0.95


def test_over_time_only_a_number_that_drifts_is_followed_past_the_data():
    frame = linear_table(rows=600).assign(day=pd.date_range("2022-01-01", periods=600))
    frame["price"] = np.random.default_rng(1).normal(0.05, 1, 600).cumsum()
    found, _ = study_of(frame.assign(y=frame.y + frame.price), models=["additive"])
    usual = frame.iloc[[-1, -1]]
    far = frame.price.max() + np.ptp(frame.price) * np.array([0.5, 1])
    along_price = predict_to_frame(found.predictor, usual.assign(price=far)).prediction
    along_x0 = predict_to_frame(found.predictor, usual.assign(x0=[6, 7])).prediction
    assert np.ptp(along_price) == pytest.approx(np.ptp(far), rel=0.2)
    assert np.ptp(along_x0) == 0
