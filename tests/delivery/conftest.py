import pytest

from tests.delivery.mail_job import MailJob
from tests.delivery.server import mail_server


@pytest.fixture
def inbox(tmp_path):
    with mail_server(tmp_path) as inbox:
        yield inbox


@pytest.fixture
def mail_job(tmp_path, inbox):
    return MailJob(tmp_path, inbox)
