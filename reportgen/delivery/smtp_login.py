"""Logging in to the mail server."""

import smtplib

from reportgen.config.smtp import Smtp
from reportgen.delivery.quoting import Discretion, as_base64

LOGGED_IN = 235
GO_ON = 334


def log_in(client: smtplib.SMTP, settings: Smtp, discretion: Discretion) -> None:
    if not settings.username:
        return
    username = settings.username.get_secret_value()
    discretion.hide_name(username)
    if settings.password:
        _by_password(client, username, settings.password.get_secret_value(), discretion)
    elif settings.oauth2:
        if "XOAUTH2" not in _mechanisms(client):
            raise smtplib.SMTPNotSupportedError("it offers no XOAUTH2 login")
        from reportgen.delivery.oauth import access_token

        _by_token(client, username, access_token(settings, settings.oauth2, discretion), discretion)


def _by_token(client: smtplib.SMTP, username: str, token: str, discretion: Discretion) -> None:
    credentials = f"user={username}\x01auth=Bearer {token}\x01\x01"
    discretion.hide(token, as_base64(credentials))

    def answer(challenge: bytes | None = None) -> str:
        # A challenge with words in it is a refusal, and the reply comes only after an empty line.
        return "" if challenge else credentials

    client.auth("XOAUTH2", answer)


def _by_password(
    client: smtplib.SMTP, username: str, password: str, discretion: Discretion
) -> None:
    plain = as_base64(f"\0{username}\0{password}")
    discretion.hide(password, plain)
    if (username + password).isascii():
        client.login(username, password)
        return
    # smtplib's own login raises on other text, with the password in the exception.
    if "PLAIN" in _mechanisms(client):
        code, text = client.docmd("AUTH", f"PLAIN {plain}")
    else:
        code, text = client.docmd("AUTH", "LOGIN")
        for answer in (username, password):
            if code == GO_ON:
                code, text = client.docmd(as_base64(answer))
    if code != LOGGED_IN:
        raise smtplib.SMTPAuthenticationError(code, text)


def _mechanisms(client: smtplib.SMTP) -> list[str]:
    return client.esmtp_features.get("auth", "").upper().split()
