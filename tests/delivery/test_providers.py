"""What real providers say and demand, replayed on loopback."""

import re
import socket
import ssl
from email import message_from_bytes
from email.header import decode_header, make_header

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from reportgen.core.errors import Exit
from reportgen.delivery import tls
from tests.delivery.mail_job import ANALYST, BOSS, TEAM, MailJob
from tests.delivery.server import HANG_UP, mail_server

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


@pytest.mark.parametrize(
    ("command", "reply", "advice"),
    [
        ("AUTH", "550 5.7.30 Basic authentication is not supported", "Use email.smtp.oauth2"),
        ("MAIL", "550 5.7.30 Basic authentication is not supported", "Use email.smtp.oauth2"),
        ("AUTH", "535 5.7.139 SmtpClientAuthentication is disabled", "enable SMTP AUTH"),
        ("AUTH", "534 5.7.9 Application-specific password required", "an app password"),
        ("DATA", "550 5.4.5 Daily user sending limit exceeded", "quota is used up"),
        (TEAM, "550 5.1.90 You've reached your daily limit", "quota is used up"),
        ("DATA", "554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceeded", "quota"),
        ("DATA", "554 5.2.252 SendAsDenied; a@b not allowed to send as c@d", "Check email.from"),
        ("DATA", "554 Message rejected: Email address is not verified.", "Check email.from"),
    ],
)
def test_a_refusal_of_the_account_names_its_remedy_and_the_mail_waits(
    tmp_path, command, reply, advice
):
    with mail_server(tmp_path, "starttls", auth_exclude_mechanism=["PLAIN"]) as inbox:
        inbox.script[command] = [reply]
        mail_job = MailJob(tmp_path, inbox)
        assert advice in mail_job.night().problems[0]
        assert mail_job.send().exit_code == Exit.DONE
        assert [len(inbox.to(each)) for each in (TEAM, BOSS)] == [1, 1]


def test_a_full_mailbox_is_not_taken_for_the_senders_quota(mail_job, inbox):
    inbox.script[TEAM] = ["552 5.2.2 The recipient's mailbox is over quota"]
    assert "Check the address" in mail_job.night().problems[0]


def test_a_slow_answer_to_the_message_is_waited_for(mail_job, inbox):
    mail_job.configure(smtp={"timeout": "0.5s"})
    inbox.after_accepting = [0.8]
    assert mail_job.night().exit_code == Exit.DONE
    assert len(inbox.mails) == 1


@pytest.mark.parametrize(("silence", "copies"), [(HANG_UP, 2), (5, 1)])
def test_an_unconfirmed_message_is_not_sent_over_and_over(
    mail_job, inbox, monkeypatch, silence, copies
):
    monkeypatch.setattr("reportgen.delivery.smtp.FINAL_REPLY_SECONDS", 0)
    mail_job.configure(smtp={"timeout": "0.5s"})
    inbox.after_accepting = [silence] * copies
    assert mail_job.night().exit_code == Exit.UNDELIVERED
    assert len(inbox.to(TEAM)) == copies
    assert "it may have arrived" in inbox.to(ANALYST)[0].text


def test_many_recipients_go_in_batches_and_each_is_served_once(mail_job, inbox):
    readers = [f"reader{number}@example.org" for number in range(120)]
    mail_job.configure(to=readers)
    inbox.script["DATA"] = [None, "451 later"]
    assert mail_job.night().exit_code == Exit.DONE
    assert sorted(name for mail in inbox.mails for name in mail.recipients) == sorted(readers)


@pytest.mark.parametrize(
    ("computer", "greeting"),
    [
        ("laptop", "example.org"),
        ("localhost.localdomain", "example.org"),
        ("pc7.example.org", "pc7.example.org"),
    ],
)
def test_the_greeting_is_never_the_loopback_address(
    mail_job, inbox, monkeypatch, computer, greeting
):
    monkeypatch.setattr(socket, "getfqdn", lambda *_: computer)
    monkeypatch.setattr(socket, "gethostbyname", lambda _: "127.0.1.1")
    mail_job.night()
    assert inbox.greetings == [greeting]


@pytest.mark.parametrize("reply", ["421 4.7.0 Try again later (EHLO)", "554 5.7.1 Not you"])
def test_a_refused_greeting_is_quoted(mail_job, inbox, reply):
    inbox.script["EHLO"] = [reply] * 4
    assert reply in mail_job.night().problems[0]


def test_a_korean_password_goes_to_a_server_without_plain(tmp_path):
    with mail_server(tmp_path, "starttls", auth_exclude_mechanism=["PLAIN"]) as inbox:
        inbox.password = "비밀번호 é"
        mail_job = MailJob(tmp_path, inbox, smtp={"password": "틀린 번호"})
        assert "refused the login" in mail_job.night().problems[0]
        mail_job.configure(smtp={"password": inbox.password})
        assert mail_job.send().exit_code == Exit.DONE


def simple_authority():
    """Without the key usage that strict checking demands, as `openssl req -x509` makes one."""
    proper = trustme.CA()
    key = serialization.load_pem_private_key(proper.private_key_pem.bytes(), None)
    model = x509.load_pem_x509_certificate(proper.cert_pem.bytes())
    extensions = [each for each in model.extensions if not isinstance(each.value, x509.KeyUsage)]
    names, dates = [model.subject] * 2, [model.not_valid_before_utc, model.not_valid_after_utc]
    builder = x509.CertificateBuilder(*names, key.public_key(), 1, *dates, extensions)
    certificate = builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
    return trustme.CA.from_pem(certificate, proper.private_key_pem.bytes())


def test_a_simple_private_ca_is_trusted_where_python_is_strict(tmp_path, monkeypatch):
    usual = ssl.create_default_context

    def as_in_python_3_13(**options):
        context = usual(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    with mail_server(tmp_path, "starttls", authority=simple_authority()) as inbox:
        monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
        assert MailJob(tmp_path, inbox).night().exit_code == Exit.DONE


def test_a_mac_python_without_certificates_uses_the_systems(tmp_path, monkeypatch):
    with mail_server(tmp_path, "starttls") as inbox:
        mail_job = MailJob(tmp_path, inbox, smtp={"ca_file": None})
        for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
            monkeypatch.setenv(name, str(tmp_path / "absent"))
        monkeypatch.setattr(tls, "MACOS_BUNDLE", tmp_path / "ca.pem")
        monkeypatch.setattr("sys.platform", "darwin")
        assert "accepts the connection" in mail_job.check_login()


def test_an_attachment_is_named_for_older_outlook_too(mail_job, inbox):
    stem = "서울 아파트 매매 가격과 전세 가격의 야간 보고서-2027-01-02"
    mail_job.night(attachment_stem=stem)
    attachment = message_from_bytes(inbox.mails[0].raw).get_payload()[-1]
    name = re.search(r'name="([^"]+)"', attachment["Content-Type"])[1]
    assert str(make_header(decode_header(name))) == f"{stem}.pdf"
    assert list(inbox.mails[0].attachments) == [f"{stem}.pdf"]
