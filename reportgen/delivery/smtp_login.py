"""Logging in to the mail server."""

import smtplib

from reportgen.config.nightly import Smtp
from reportgen.delivery.quoting import Discretion, as_base64

LOGGED_IN = 235
GO_ON = 334


def log_in(client: smtplib.SMTP, settings: Smtp, discretion: Discretion) -> None:
    if not (settings.username and settings.password):
        return
    username = settings.username.get_secret_value()
    password = settings.password.get_secret_value()
    plain = as_base64(f"\0{username}\0{password}")
    discretion.hide_name(username)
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
