import pytest

from reportgen.render.processes import RenderProcesses


@pytest.fixture(scope="module")
def processes():
    with RenderProcesses() as started:
        yield started
