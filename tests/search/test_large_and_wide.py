import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression

from benchmarks import tables
from reportgen.core.parallel import using_threads
from reportgen.models import additive, additive_terms, boosting, sparse
from reportgen.search import progress, screen
from reportgen.search.cluster import task_runner
from reportgen.search.tune import tune
from reportgen.workflows.journal import Journal
from reportgen.workflows.study import prepare
from tests.support import linear_table, prepared_for, result_of


def independent(rows, columns):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    return frame.assign(y=frame.iloc[:, :14].sum(axis=1) + random.normal(size=rows))


@pytest.fixture
def small_race(monkeypatch):
    monkeypatch.setattr(screen, "ROWS_WORTH_SCREENING", 5000)
    monkeypatch.setattr(screen, "SCREENING_ROWS", 3000)


def test_two_columns_that_do_nothing_alone_are_found_to_act_together():
    frame = independent(800, 30).assign(y=lambda t: t.y + t.x20 * t.x27)
    pairs = result_of(frame, models=["additive"]).model("additive").interactions
    assert [set(pair) for pair in pairs] == [{"x20", "x27"}]


def test_the_race_hands_on_only_the_curves_and_pairs_that_matter(small_race, monkeypatch):
    monkeypatch.setattr(additive, "FEWEST_FOLD_ROWS", 4000)
    monkeypatch.setattr(additive, "ROWS_PER_TERM", 1)
    frame = independent(12_000, 16).assign(y=lambda t: t.y + np.sin(2 * t.x1) + t.x14 * t.x15 / 2)
    with using_threads(1):
        raced = screen.screen(prepared_for(frame).plan)
    assert raced.screened_out == ["kernel", "lightgbm"]
    bends = [set(each) for each in raced.contenders[-1].setup.recipe.bends]
    assert {"x1"} in bends
    assert {"x14", "x15"} in bends
    assert len(bends) <= 3  # one may be there by chance

    result = result_of(frame)
    assert (result.best, result.choice.fold_rows) == ("additive", {"additive": 4000})
    assert result.split.test_rows == 2400
    assert result.winner.test.rmse == pytest.approx(1, abs=0.04)


def test_trees_stay_where_they_see_what_the_others_miss(small_race):
    frame = independent(8000, 4)
    frame["y"] += 3 * ((frame.x0 > 0) & (frame.x1 > 0) & (frame.x2 > 0))
    plan = prepared_for(frame).plan
    with using_threads(1):
        assert "lightgbm" not in screen.screen(plan).screened_out


def test_categories_that_are_too_many_together_are_absorbed_with_the_same_fit(monkeypatch):
    frame = tables.categories(1500, 5, 25).assign(few=lambda t: t.c0.str[-1])
    frame["x"] = np.random.default_rng(0).normal(size=len(frame))
    assert prepared_for(frame).plan.recipe.absorbed == ()
    monkeypatch.setattr("reportgen.search.setups.MAX_LEVEL_TERMS", 100)
    assert prepared_for(frame).plan.recipe.absorbed == ("c0", "c1", "c2", "c3", "c4")
    assert "c2" not in prepared_for(frame, focus="c2").plan.recipe.absorbed

    dummies = pd.get_dummies(frame.drop(columns=["y", "few"]), drop_first=True, dtype=float)
    expected = LinearRegression().fit(dummies, frame.y).coef_[dummies.columns.get_loc("x")]
    result = result_of(frame, models=["linear"], split={"test_size": 0})
    assert result.model("linear").coefficients["x"] == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("model", ["lasso", "elasticnet"])
@pytest.mark.parametrize("noise", [3.0, 0.01])
def test_weak_penalties_wait_among_many_terms_and_the_choice_is_the_same(model, noise, monkeypatch):
    frame = linear_table(rows=120, weights=[2.0, 1.0, 0.5, *[0.0] * 27], noise=noise)
    whole = result_of(frame, models=[model]).model(model)
    monkeypatch.setattr(sparse, "MANY_TERMS", 10)
    staged = result_of(frame, models=[model]).model(model)
    assert staged.params == pytest.approx(whole.params)
    assert len(staged.search) < len(whole.search) or noise < 1


def test_automatic_trees_get_the_likelier_numbers_and_listed_ones_get_all(monkeypatch):
    monkeypatch.setattr(boosting, "MOST_NUMBERS", 2)
    frame = linear_table(weights=(0.0, 3.0, 0.0, 2.0)).assign(kind=["a", "b"] * 100)

    def inputs(model):
        plan = prepared_for(frame, models=[model]).plan
        trees = plan.contenders[-1]
        return trees.fit(plan.partition.train, plan.grids[-2][1][:1])[0].inputs

    assert inputs("auto") == ["x1", "x3", "kind"]
    assert inputs("lightgbm") == ["x0", "x1", "x2", "x3", "kind"]


class Clock:
    now = 0.0

    def thread_time(self):
        return Clock.now

    monotonic = thread_time


class Quadratic(RegressorMixin, BaseEstimator):
    """By the test's clock, it takes 100 s to learn 1,280 rows."""

    def fit(self, x, y):
        Clock.now += 100 * (len(x) / 1280) ** 2
        return self

    def predict(self, x):
        return x[:, 0]


def test_a_long_search_says_so_before_its_first_fit_and_counts_down(monkeypatch):
    monkeypatch.setattr(progress, "time", Clock())
    monkeypatch.setattr(progress, "FEWEST_ROWS_TO_REHEARSE", 1000)
    loaded = prepared_for(linear_table(rows=2000), models=["linear"])
    plan = prepare(loaded.config, loaded.dataset, Journal(), [("slow", Quadratic())]).plan
    lines = []
    watcher = progress.Progress(lines.append)
    watcher.announce(plan)
    assert lines == ["This search will take about 15 min, mostly for slow."]
    with task_runner(None, watcher) as runner:
        tune(plan, runner, None)
    assert (lines[1], lines[-1]) == (
        "Fit 1 of 5, about 13 min left",
        "Fit 5 of 5, about 7 min left",
    )


def test_a_short_search_says_nothing():
    plan, lines = prepared_for(linear_table()).plan, []
    watcher = progress.Progress(lines.append)
    watcher.announce(plan)
    with task_runner(None, watcher) as runner:
        tune(plan, runner, None)
    assert lines == []


def test_the_race_keeps_a_model_that_is_far_better_by_another_metric(small_race):
    x = independent(8000, 3)
    noise = 0.3 * np.random.default_rng(1).normal(size=len(x))
    frame = x.assign(y=np.exp(5 + 2 * x.x0 + 0.6 * np.sin(3 * x.x2) * (x.x0 < 0) + noise))
    plan = prepared_for(frame, cv={"metric": "mape"}).plan
    with using_threads(1):
        assert "additive" not in screen.screen(plan).screened_out


def test_curves_are_sought_on_the_scale_that_is_fitted(monkeypatch):
    monkeypatch.setattr(additive_terms, "LEARNING_ROWS", 1000)
    monkeypatch.setattr(additive_terms, "CELLS_WORTH_A_TEST", 0)
    x = independent(3000, 8)
    noise = 0.1 * np.random.default_rng(1).normal(size=len(x))
    frame = x.assign(y=np.exp(x.x1 + x.x2 + x.x3 + 0.15 * np.sin(3 * x.x0) + noise))
    result = result_of(frame, models=[{"type": "additive", "target_transform": "log"}])
    assert result.winner.test.mape < 9  # the noise alone gives 8, and a straight x0 makes it 12


def test_each_model_absorbs_by_its_own_columns_and_an_estimator_still_sees_them(monkeypatch):
    monkeypatch.setattr("reportgen.search.setups.MAX_LEVEL_TERMS", 100)
    models = ["linear", {"type": "ridge", "features": ["c0"]}, "quantile", "BayesianRidge"]
    plan = prepared_for(tables.categories(1500, 5, 25), models=models).plan
    assert [len(each.setup.recipe.absorbed) for each in plan.contenders] == [5, 0, 0, 5]
    (fit,) = plan.contenders[-1].fit(plan.partition.train, plan.grids[-2][1])
    assert fit.width == 5


def test_a_column_that_is_centred_within_its_fixed_effects_is_still_fitted():
    random, firms = np.random.default_rng(0), np.repeat(np.arange(150), 5)
    z = np.tile([0, 0.1, 0.2, -0.3, 0], 150) * random.normal(size=150)[firms]
    y = z + np.sin(firms) + random.normal(size=750)
    frame = pd.DataFrame({"z": z, "firm": firms, "region": firms % 7, "y": y})
    result = result_of(frame, models=[{"type": "linear", "formula": "y ~ z | firm + region"}])
    assert result.inference[0].terms[0].estimate == pytest.approx(z @ y / (z @ z))
