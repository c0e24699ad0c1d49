import socket
import subprocess
import time
from contextlib import contextmanager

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


@pytest.fixture(scope="session")
def free_port():
    def free_port():
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            return probe.getsockname()[1]

    return free_port


@pytest.fixture(scope="session")
def serving():
    """Runs a server's command, from when it listens on its port until the block ends."""

    @contextmanager
    def serving(command, port, log):
        with log.open("ab") as output:
            server = subprocess.Popen(command, stdout=output, stderr=output, cwd=log.parent)
        try:
            deadline = time.monotonic() + 90
            while not _listens(port):
                assert server.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            yield
        finally:
            server.kill()
            server.wait()

    return serving


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
