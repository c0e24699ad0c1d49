import pytest

from tests.delivery.office import Office
from tests.delivery.server import mail_server


@pytest.fixture
def inbox(tmp_path):
    with mail_server(tmp_path) as inbox:
        yield inbox


@pytest.fixture
def office(tmp_path, inbox):
    return Office(tmp_path, inbox)
