from base64 import b64encode
from urllib.parse import quote_plus

import pytest
import trustme
from click.testing import CliRunner

from reportgen.cli import main
from reportgen.core.errors import Exit, SetupError
from tests.delivery.mail_job import SENDER, TEAM, MailJob, email_section
from tests.delivery.server import free_port, mail_server
from tests.delivery.token_server import CLIENT_SECRET, REFRESH_TOKEN, token_server
from tests.store.sample import snapshot
from tests.support import linear_table, write_job

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


@pytest.fixture
def authority():
    return trustme.CA()


@pytest.fixture
def inbox(tmp_path, authority):
    with mail_server(tmp_path, "starttls", authority=authority) as inbox:
        yield inbox


@pytest.fixture
def issuer(inbox, authority):
    with token_server(inbox, authority) as issuer:
        yield issuer


def login(issuer, **changes):
    oauth2 = {"token_url": issuer.url, "client_id": "app", "client_secret": CLIENT_SECRET}
    return {"username": SENDER, "password": None, "oauth2": oauth2 | changes}


def leaks(text, *secrets):
    """Twelve characters in a row of any form count."""
    forms = [
        *secrets,
        *map(quote_plus, secrets),
        *(b64encode(s.encode()).decode() for s in secrets),
    ]
    return [form for form in forms if any(form[i : i + 12] in text for i in range(len(form) - 11))]


@pytest.mark.parametrize(
    ("given", "grant"),
    [
        ({"scope": "https://mail.example.org/.default"}, "client_credentials"),
        ({"refresh_token": REFRESH_TOKEN}, "refresh_token"),
        ({"refresh_token": REFRESH_TOKEN, "client_secret": None}, "refresh_token"),
    ],
)
def test_each_connection_logs_in_with_a_new_token(tmp_path, inbox, issuer, given, grant):
    mail_job = MailJob(tmp_path, inbox, smtp=login(issuer, **given))
    assert mail_job.night(notices=["Stale."]).exit_code == Exit.DONE
    form = {"grant_type": grant, "client_id": "app", "client_secret": CLIENT_SECRET} | given
    assert issuer.forms == [{key: value for key, value in form.items() if value}] * 2
    assert inbox.logins == [f"user={SENDER}\1auth=Bearer {each}\1\1" for each in issuer.issued]


def test_a_busy_token_server_is_asked_again(tmp_path, inbox, issuer):
    issuer.script = [(503, "down"), (429, {"error": "slow_down"})]
    assert MailJob(tmp_path, inbox, smtp=login(issuer)).night().exit_code == Exit.DONE
    assert len(inbox.to(TEAM)) == 1


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((200, "<html>Sign in</html>"), "gave no access token"),
        ((200, {"access_token": "a\r\nRCPT TO:<x@example.org>"}), "gave no access token"),
        ((307, {}), "answered 307. Check email.smtp.oauth2.token_url"),
        ((400, {"error": "invalid_scope"}), "Check email.smtp.oauth2.scope"),
    ],
)
def test_an_answer_without_a_token_is_explained_and_the_mail_waits(
    tmp_path, inbox, issuer, answer, words
):
    issuer.script = [answer]
    mail_job = MailJob(tmp_path, inbox, smtp=login(issuer))
    assert words in mail_job.night().problems[0]
    assert (len(issuer.forms), inbox.logins) == (1, [])
    assert mail_job.send().exit_code == Exit.DONE


def test_an_untrusted_or_absent_token_server_is_sent_nothing(tmp_path, inbox):
    with token_server(inbox, trustme.CA()) as stranger:
        mail_job = MailJob(tmp_path, inbox, smtp=login(stranger))
        with pytest.raises(SetupError, match="certificate that is not trusted"):
            mail_job.check_login()
    mail_job.configure(smtp=login(stranger, token_url=f"http://127.0.0.1:{free_port()}/"))
    with pytest.raises(SetupError, match="cannot be reached"):
        mail_job.check_login()
    assert stranger.forms == []


def test_a_token_from_this_machine_passes_no_proxy(tmp_path, inbox, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")
    with token_server(inbox) as issuer:
        assert MailJob(tmp_path, inbox, smtp=login(issuer)).night().exit_code == Exit.DONE


def test_a_server_without_xoauth2_is_shown_no_token(tmp_path, authority, issuer):
    options = {"authority": authority, "auth_exclude_mechanism": ["XOAUTH2"]}
    with mail_server(tmp_path, "starttls", **options) as inbox:
        assert (
            "offers no XOAUTH2" in MailJob(tmp_path, inbox, smtp=login(issuer)).night().problems[0]
        )
    assert issuer.forms == []


def test_no_secret_reaches_any_output_of_a_run(tmp_path, inbox, issuer):
    """The secrets are written into the config, and both servers echo what they refuse."""
    wrong, printed = "an/expired+secret=of-last-year", []

    def invoke(*words, **oauth2):
        smtp = login(issuer, **{"refresh_token": REFRESH_TOKEN} | oauth2)
        settings = {"models": ["linear"], "output": {"formats": ["html"]}}
        email = email_section(inbox, smtp=smtp, attach=["html"])
        job = write_job(tmp_path, linear_table(), email=email, **settings)
        done = CliRunner().invoke(main, ["--verbose", *words, str(job)], catch_exceptions=False)
        printed.append(f"{done.output} {snapshot(tmp_path / 'reports')}")
        return done.exit_code, done.output

    for words, changes, exit_code, advice in [
        (["run"], {"client_secret": wrong}, 3, "client_id and client_secret"),
        (["send"], {"refresh_token": wrong}, 3, "Get a new email.smtp.oauth2.refresh_token"),
        (["run"], {"scoep": "mail"}, 2, "Did you mean 'scope'?"),
    ]:
        code, output = invoke(*words, **changes)
        assert (code, advice in output) == (exit_code, True)
    inbox.script["AUTH"] = ["535 5.7.3 Authentication unsuccessful:"]
    assert "that the app may send as it" in invoke("send")[1]
    assert (
        invoke("check", "--send-test")[0]
        == invoke("send")[0]
        == invoke("history", "--json")[0]
        == 0
    )
    assert len(inbox.to(TEAM)) == 1
    everything = " ".join([*printed, *(mail.text for mail in inbox.mails)])
    assert leaks(everything, CLIENT_SECRET, REFRESH_TOKEN, wrong, *issuer.issued) == []
    assert not any(b64encode(text.encode()).decode()[60:72] in everything for text in inbox.logins)
