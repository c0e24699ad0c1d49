"""NIST's Statistical Reference Datasets, against their certified values."""

import json

import numpy as np
import pandas as pd

from tests.support import reportgen, result_of


def digits(found, certified):
    return min(
        -np.log10(max(abs(a - b) / abs(b), 1e-16)) for a, b in zip(found, certified, strict=True)
    )


def test_linear_sets_through_the_command_line(shared_data, tmp_path):
    folder = shared_data / "nist" / "linear"
    sets = json.loads((folder / "certified.json").read_text())
    for name, facts in sets.items():
        model = {"type": "linear", "params": {"fit_intercept": facts["intercept"]}}
        if facts["degree"] > 1:
            model = {"type": "polynomial", "params": {"degree": facts["degree"]}}
        config = {
            "data": str(folder / facts["file"]),
            "target": "y",
            "models": [model],
            "split": {"test_size": 0},
            "output": {"formats": "html"},
        }
        (tmp_path / f"{name}.yaml").write_text(json.dumps(config))
    done = reportgen("run", "--json", *(tmp_path / f"{name}.yaml" for name in sets))
    assert done.returncode == 0, done.stderr
    for (name, facts), line in zip(sets.items(), done.stdout.splitlines(), strict=True):
        terms = json.loads(line)["inference"][0]["terms"]
        least = 5.5 if name == "Wampler5" else 7
        assert digits([term["estimate"] for term in terms], facts["params"]) >= least, name
        if any(facts["param_sd"]):
            assert digits([term["std_error"] for term in terms], facts["param_sd"]) >= 6, name


def test_nonlinear_sets_from_both_starts(shared_data, monkeypatch):
    # Its fits to a few rows of these hard curves would take three quarters of the time.
    monkeypatch.setattr("reportgen.search.refits.learning_curve", lambda *_: None)
    folder, reached = shared_data / "nist" / "nonlinear", {}
    for name, facts in json.loads((folder / "certified.json").read_text()).items():
        for start in ("start1", "start2"):
            model = {
                "type": "curve",
                "formula": facts["formula"],
                "start": dict(zip(facts["param_names"], facts[start], strict=True)),
                "target_transform": "log" if facts["response"] == "log(y)" else None,
            }
            frame = pd.read_csv(folder / facts["file"])
            terms = result_of(frame, models=[model], split={"test_size": 0}).inference[0].terms
            reached[name, start] = digits([term.estimate for term in terms], facts["params"])
            if name != "Lanczos1":  # its residuals are rounding alone
                assert digits([term.std_error for term in terms], facts["param_sd"]) >= 4, name
    assert len(reached) == 54
    assert {key: value for key, value in reached.items() if value < 4} == {}
    assert len([value for value in reached.values() if value < 6]) <= 1


def test_a_tenth_degree_polynomial_far_from_zero():
    x = np.arange(60.0, 81)
    exact = np.polynomial.Polynomial.fromroots(np.arange(61, 81, 2))
    frame = pd.DataFrame({"x": x, "y": np.prod(x[:, None] - np.arange(61, 81, 2), axis=1)})
    models = [{"type": "polynomial", "params": {"degree": 10}}]
    terms = result_of(frame, models=models, split={"test_size": 0}).inference[0].terms
    assert digits([term.estimate for term in terms], exact.coef) > 9
