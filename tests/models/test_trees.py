import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from reportgen.core.parallel import using_threads
from reportgen.search import progress
from reportgen.search.cluster import task_runner
from reportgen.search.tune import tune
from tests.support import linear_table, prepared_for


def rough(rows):
    frame, random = linear_table(rows=rows), np.random.default_rng(1)
    frame["g"] = random.choice(list("abcdefgh"), rows)
    frame["y"] += 5 * frame.g.isin(list("bf")) * np.sign(frame.x0 * frame.x1)
    frame.loc[::4, "x2"] = np.nan
    return frame


# With so large a leaf, some of the steps find no split.
@pytest.mark.parametrize("params", [{}, {"min_child_samples": 58}])
def test_the_sums_kept_while_growing_are_those_of_the_trees(params):
    plan = prepared_for(rough(200), models=[{"type": "lightgbm", "params": params}]).plan
    (family,), train = plan.contenders, plan.partition.train
    fits, rows = family.fit(train, family.candidates(train)), train.ascending()
    assert (fits[-1].size < 100) == bool(params)
    for fit in fits:
        assert fit.trees.learnt.find([fit.size], train.columns, rows) is not None
        walked = replace(fit, trees=replace(fit.trees, learnt=None))
        for chosen in (rows[::3], np.arange(200)):
            own, expected = (each.predict(train.columns, chosen) for each in (fit, walked))
            assert own == pytest.approx(expected, abs=1e-9)


def test_growing_beside_the_folds_changes_no_number():
    def predicted(threads):
        plan = prepared_for(rough(600), models=["lightgbm"]).plan
        with using_threads(threads), task_runner(None, train=plan.partition.train) as runner:
            model = tune(plan, runner, None)[0]
        assert len(model.candidates) > 6
        return model.predicted

    assert predicted(2) == pytest.approx(predicted(1), abs=1e-9)


@pytest.mark.parametrize(("params", "word"), [({}, "at least"), ({"n_estimators": 9}, "about")])
def test_the_time_of_an_open_number_of_trees_is_a_least_time(monkeypatch, params, word):
    monkeypatch.setattr(progress, "FEWEST_ROWS_TO_REHEARSE", 100)
    monkeypatch.setattr(progress, "LONG_SECONDS", 0)
    lines = []
    plan = prepared_for(rough(2000), models=[{"type": "lightgbm", "params": params}]).plan
    progress.Progress(lines.append).announce(plan)
    assert lines[0].startswith(f"This search will take {word} ")


@pytest.mark.parametrize("is_the_command", [True, False])
def test_only_the_command_loads_lightgbm_without_scikit_learn(is_the_command):
    script = f"""if True:
        import sys
        from reportgen.core.lean_imports import allow_lean_imports
        from reportgen.models.trees import lightgbm_library
        if {is_the_command}:
            allow_lean_imports()
        lightgbm_library()
        print("sklearn" in sys.modules)
        import pandas, sklearn.linear_model
    """
    done = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    assert done.stdout.strip() == str(not is_the_command).encode()
