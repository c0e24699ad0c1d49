import socket

import pytest

from reportgen.core.errors import Exit, SetupError
from tests.delivery.mail_job import ANALYST, TEAM, MailJob
from tests.delivery.server import free_port, mail_server
from tests.store.sample import snapshot

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("password", ["s3cret-Pa55", "비밀번호 é"])
def test_mail_goes_over_tls_with_a_login(tmp_path, security, password):
    with mail_server(tmp_path, security) as inbox:
        inbox.password = password
        mail_job = MailJob(tmp_path, inbox, smtp={"password": password})
        mail_job.check_login()
        assert (inbox.logins, inbox.mails) == ([password], [])
        assert mail_job.night().exit_code == Exit.DONE
        assert len(inbox.to(TEAM)) == 1


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize(
    ("name", "smtp"), [("other.example.org", {}), ("127.0.0.1", {"ca_file": None})]
)
def test_a_bad_certificate_never_sees_the_password(tmp_path, security, name, smtp):
    with mail_server(tmp_path, security, certified_name=name) as inbox:
        delivery = MailJob(tmp_path, inbox, smtp=smtp).night()
    assert delivery.exit_code == Exit.UNDELIVERED
    assert "is not trusted" in delivery.problems[0]
    assert (inbox.logins, inbox.mails) == ([], [])


def test_a_server_without_starttls_is_not_used_in_clear(mail_job, inbox):
    mail_job.configure(smtp={"security": "starttls", "username": "robot", "password": "pw"})
    assert "STARTTLS extension not supported" in mail_job.night().problems[0]
    assert inbox.mails == []


def test_a_wrong_password_is_not_shown_or_stored_and_the_mail_waits(tmp_path):
    with mail_server(tmp_path, "starttls") as inbox:
        mail_job = MailJob(tmp_path, inbox, smtp={"password": "expired-Pa55"})
        delivery = mail_job.night()
        assert delivery.exit_code == Exit.UNDELIVERED
        assert "refused the login: 535 *** is wrong" in delivery.problems[0]
        assert "expired-Pa55" not in f"{delivery} {snapshot(mail_job.folder.path)}"
        assert len(inbox.logins) <= 2  # once per mechanism: more could lock the account
        mail_job.configure(smtp={"username": None, "password": None})
        assert "Check email.from, and the login" in mail_job.send().problems[0]
        mail_job.configure()
        assert mail_job.send().exit_code == Exit.DONE
        assert len(inbox.to(TEAM)) == 1


@pytest.mark.parametrize(
    ("smtp", "message"),
    [
        ({"port": free_port()}, "cannot talk to the mail server 127.0.0.1"),
        ({"security": "tls"}, r"security \(now tls\)"),
        ({"security": "tls", "ca_file": "missing.pem"}, "not a readable PEM"),
    ],
)
def test_check_login_names_the_setting(mail_job, smtp, message):
    mail_job.configure(smtp=smtp)
    with pytest.raises(SetupError, match=message):
        mail_job.check_login()


def test_a_mute_server_is_given_up_on(mail_job):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        mail_job.configure(smtp={"port": mute.getsockname()[1], "timeout": "0.05s"})
        assert "timed out" in mail_job.night().problems[0]


def test_an_oversize_message_is_reported_as_that_and_goes_once_it_fits(tmp_path):
    with mail_server(tmp_path, data_size_limit=5000) as inbox:
        mail_job = MailJob(tmp_path, inbox)
        assert mail_job.night().exit_code == Exit.UNDELIVERED
        (alert,) = inbox.mails
        assert alert.recipients == [ANALYST]
        assert "over the server's size limit of 5,000" in alert.text
        mail_job.configure(attach=[])
        inbox.script["DATA"] = ["552 too big"]
        assert "too large for the size limit" in mail_job.send().problems[0]
        assert mail_job.send().exit_code == Exit.DONE
        assert len(inbox.to(TEAM)) == 1


@pytest.mark.parametrize(
    "reply",
    ["554 5.7.1 Relay access denied", "553 5.7.1 Sender address rejected: not owned by user"],
)
def test_a_refusal_that_is_not_about_the_recipient_keeps_the_mail_owed(mail_job, inbox, reply):
    inbox.script[TEAM] = [reply]
    assert "Check email.from" in mail_job.night().problems[0]
    assert mail_job.send().exit_code == Exit.DONE
    assert len(inbox.to(TEAM)) == 1


@pytest.mark.parametrize(
    ("reply", "words"),
    [("552 5.7.0 blocked content", "rejected the message"), ("554 5.3.4 too big", "too large")],
)
def test_size_is_told_from_policy_by_the_enhanced_code(mail_job, inbox, reply, words):
    inbox.script["DATA"] = [reply]
    assert words in mail_job.night().problems[0]


def test_a_computer_with_a_korean_name_can_send(mail_job, monkeypatch):
    monkeypatch.setattr(socket, "getfqdn", lambda *_: "영업-pc.local")
    assert mail_job.night().exit_code == Exit.DONE
