import pytest

from reportgen.config.load import load_config
from reportgen.data.load import load_dataset


@pytest.fixture
def load():
    """The dataset of a path, a `data` section or a DataFrame."""

    def load(data, target="y", **keys):
        frame = data if hasattr(data, "columns") else None
        values = {"target": target, **keys} | ({"data": data} if frame is None else {})
        return load_dataset(load_config(values, needs=()), frame)[1]

    return load


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(load, save):
    """The dataset of a file with the given content."""

    def read(content, target="y", data=None, **keys):
        return load({"path": save(content), **(data or {})}, target, **keys)

    return read


@pytest.fixture
def read_cells(read):
    """Column `x` of a table that holds the given cells, beside a plain target."""

    def read_cells(cells, delimiter=",", name="x", **options):
        rows = [f'"{cell}"{delimiter}{index % 7}' for index, cell in enumerate(cells)]
        text = "\n".join([f"{name}{delimiter}y", *rows])
        return read(text, features=[name], columns={name: options}).columns[name]

    return read_cells
