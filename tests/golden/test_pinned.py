"""No number moves unless a change means it to. `python -m tests.golden.test_pinned` pins anew."""

import json
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.golden.cases import CASES
from tests.support import result_of

PINNED = Path(__file__).with_name("pinned")
FITTED_BY_A_LIBRARY = ("forest", "boosting", "neighbours")
LEFT_OUT = {"run_id", "created", "versions", "format_version", "source", "reading", "search"}


def leaves(value, place=""):
    if isinstance(value, dict):
        for key, inner in value.items():
            if key not in LEFT_OUT:
                yield from leaves(inner, f"{place}.{key}" if place else key)
    elif isinstance(value, list):
        for at, inner in enumerate(value):
            yield from leaves(inner, f"{place}.{at}")
    elif value is not None:
        yield place, float(f"{value:.9g}") if isinstance(value, float) else value


def measured(name):
    table, config = CASES[name]
    return dict(leaves(json.loads(result_of(table(), **config).model_dump_json())))


@pytest.mark.parametrize("name", CASES)
def test_the_result_is_as_pinned(name):
    pinned = json.loads((PINNED / f"{name}.json").read_text("utf-8"))
    if name in FITTED_BY_A_LIBRARY and pinned["scikit-learn"] != version("scikit-learn"):
        pytest.skip(f"pinned with scikit-learn {pinned['scikit-learn']}")
    found = measured(name)
    for place, value in pinned["result"].items():
        expected = pytest.approx(value, rel=1e-5, abs=1e-7) if isinstance(value, float) else value
        assert found.get(place) == expected, place


if __name__ == "__main__":
    PINNED.mkdir(exist_ok=True)
    for case in CASES:
        content = {"scikit-learn": version("scikit-learn"), "result": measured(case)}
        (PINNED / f"{case}.json").write_text(json.dumps(content, separators=(",", ":")), "utf-8")
