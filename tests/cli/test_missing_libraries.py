"""A machine without OpenMP or Pango, for which modules that fail to load stand in."""

import sys

import pytest
from click.testing import CliRunner

import reportgen
from reportgen.cli import main
from reportgen.core.errors import SetupError
from tests.support import linear_table, write_job

HTML = {"output": {"formats": ["html"]}}


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    (tmp_path / "bare").mkdir()
    for module, library in {"lightgbm": "libgomp.so.1", "weasyprint": "libpango-1.0-0"}.items():
        (tmp_path / "bare" / f"{module}.py").write_text(f"raise OSError('{library}: no such file')")
        monkeypatch.delitem(sys.modules, module, raising=False)
    monkeypatch.syspath_prepend(tmp_path / "bare")


def invoke(command, folder, **config):
    job = write_job(folder, linear_table().assign(town=["a", "b"] * 100), **config)
    return CliRunner().invoke(main, [command, str(job)], catch_exceptions=False)


@pytest.mark.parametrize("config", [{}, {"by": "town"}])
def test_check_does_not_blame_the_data(tmp_path, config):
    done = invoke("check", tmp_path, **HTML, **config)
    assert done.exit_code == 2
    assert "ok    data" in done.stdout
    (failure,) = done.stderr.splitlines()
    assert failure.startswith("FAIL  models    LightGBM needs the OpenMP library")


@pytest.mark.parametrize("config", [{}, {"by": "town"}])
def test_one_run_names_both_libraries(tmp_path, config):
    done = invoke("run", tmp_path, **config)
    assert done.exit_code == 2
    assert "libgomp1" in done.stderr
    assert "libpango-1.0-0" in done.stderr


def test_a_library_that_the_config_does_without_is_not_named(tmp_path):
    with pytest.raises(SetupError, match="libgomp1") as error:
        reportgen.run({"target": "y", **HTML}, linear_table(), out=tmp_path / "out")
    assert "pango" not in str(error.value)


@pytest.mark.parametrize("config", [{"target_kind": "binary"}, {"models": ["auto", "logistic"]}])
def test_a_missing_library_hides_no_mistake(tmp_path, config):
    assert "two values" in invoke("run", tmp_path, **HTML, **config).stderr
