import pytest

from reportgen.store.folder import OutputFolder


@pytest.fixture
def config_file(tmp_path):
    path = tmp_path / "project" / "prices.yaml"
    path.parent.mkdir()
    path.write_text("target: price")
    return path


@pytest.fixture
def folder(config_file):
    return OutputFolder(config_file.parent / "reports" / "prices", config_file)
