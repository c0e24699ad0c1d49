import pytest

from reportgen.config.load import load_config
from reportgen.config.nightly import split_address
from reportgen.core.errors import ConfigError

LOGIN = {"username": "robot", "password": "s3cret-Pa55"}
OAUTH2 = {"token_url": "https://login.example.org/t", "client_id": "app", "client_secret": "s3cret"}


def by_token(**changes):
    return {"username": "robot", "oauth2": OAUTH2 | changes}


def load(smtp=None, schedule=None, **changes):
    smtp = {"host": "smtp.example.org", **(smtp or {})}
    email = {"smtp": smtp, "from": "a@example.org", "to": "b@example.org", **changes}
    return load_config({"data": "a.csv", "target": "y", "email": email, "schedule": schedule})


def test_lists_are_split_as_mail_programs_write_them():
    typed = ['a@example.org; "Sales, Asia" <b@example.org>, 영업 <c@예시.example>;', "d@localhost"]
    assert load(to=typed).email.to == [
        "a@example.org",
        '"Sales, Asia" <b@example.org>',
        "영업 <c@예시.example>",
        "d@localhost",
    ]


@pytest.mark.parametrize(
    ("domain", "carried"),
    [
        ("Straße.example", "xn--strae-oqa.example"),
        ("예시.example", "xn--vv4b11d.example"),
        ("Mail_1.example", "mail_1.example"),
    ],
)
def test_a_domain_stays_the_same_domain(domain, carried):
    assert split_address(f"a@{domain}") == ("", f"a@{carried}")


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "::1"])
def test_a_password_may_go_in_clear_to_this_machine(host):
    assert load({"host": host, "security": "none", **LOGIN}).email.smtp.host == host


def test_security_follows_the_port():
    assert [load({"port": n}).email.smtp.security for n in (465, 587)] == ["tls", "starttls"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"to": "team"}, r"email.to\[0\]: 'team' is not a mail address"),
        ({"to": "a@example.org b@example.org"}, "is not a mail address"),
        ({"to": "영업@example.org"}, "only ASCII before the @"),
        ({"to": []}, "names nobody"),
        ({"to": {"a": "b"}}, r"email.to\[0\]: should be"),
        ({"bcc": "a@example.org\nBcc: b@example.org"}, "line break"),
        ({"from": "a@example.org, b@example.org"}, "email.from: .* is not a mail address"),
        ({"subject": "A\r\nBcc: b@example.org"}, "line break"),
        ({"subject": "{titel}"}, "Did you mean 'title'"),
        ({"subject": "{title.__class__}"}, "has no placeholder"),
        ({"subject": "{}"}, "has no placeholder"),
        ({"subject": "{r2:>999999999}"}, "take no format"),
        ({"subject": "{title"}, "unmatched brace"),
        ({"smtp": {"security": "none", **LOGIN}}, "in clear"),
        ({"smtp": {"host": "localhost.example.org", "security": "none", **LOGIN}}, "in clear"),
        ({"smtp": {"password": "s3cret-Pa55"}}, "Give both"),
        ({"smtp": {"host": "smtp.example.org:587"}}, "a name alone"),
        ({"smtp": {"host": "smtp..example.org"}}, "not a host name"),
        ({"smtp": {"oauth2": OAUTH2}}, "needs a username"),
        ({"smtp": by_token() | LOGIN}, "both a password and oauth2"),
        ({"smtp": by_token() | {"security": "none"}}, "the token would travel"),
        ({"smtp": by_token(client_secret="")}, "needs a client_secret or a refresh_token"),
        ({"smtp": by_token(token_url="http://login.example.org/t")}, "Use https"),
        ({"smtp": by_token(token_url="https://app:s3cret@login.example.org")}, "without a login"),
        ({"smtp": by_token(token_url="login.example.org/t")}, "should be an https address"),
        ({"smtp": {"timeout": "0s"}}, "more than 0s"),
        ({"schedule": {"cron": "@daily"}}, "five fields"),
        ({"schedule": {"cron": "0 0 2 * * *"}}, "five fields"),
        ({"schedule": {"cron": "0 24 * * *"}}, "bad hour"),
        ({"schedule": {"cron": "0 2 30 2 *"}}, "bad day-of-month"),
        ({"schedule": {"cron": "0 2 * * *", "timezone": "Seoul"}}, "Did you mean 'Asia/Seoul'"),
        ({"schedule": {"cron": "0 2 * * *", "timezone": "Asia"}}, "not a time zone"),
        ({"schedule": {"cron": "0 2 * * *", "timezone": "../x"}}, "not a time zone"),
    ],
)
def test_a_mistake_is_named_without_the_password(changes, message):
    with pytest.raises(ConfigError, match=message) as caught:
        load(**changes)
    assert "s3cret" not in str(caught.value)
