import pytest

from tests.delivery.server import mail_server
from tests.nightly.project import Project


@pytest.fixture
def inbox(tmp_path):
    with mail_server(tmp_path, "starttls") as inbox:
        yield inbox


@pytest.fixture
def project(tmp_path, inbox):
    # A name that a shell, cron and systemd would each misread.
    return Project(tmp_path / "it's 100% $HOME 보고서", inbox)
