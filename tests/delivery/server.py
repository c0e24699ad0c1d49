"""A real SMTP server on loopback that misbehaves on request."""

import asyncio
import socket
import ssl
from base64 import b64decode
from contextlib import contextmanager
from dataclasses import dataclass
from email import message_from_bytes, policy

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

HANG_UP = "hang up"


@dataclass
class Mail:
    recipients: list[str]
    raw: bytes

    @property
    def message(self):
        return message_from_bytes(self.raw.replace(b"\r\n", b"\n"), policy=policy.default)

    @property
    def text(self):
        return self.message.get_body(["plain"]).get_content()

    @property
    def attachments(self):
        return {part.get_filename(): part.get_content() for part in self.message.iter_attachments()}


class Inbox:
    def __init__(self):
        self.mails = []
        self.logins = []
        self.password = "s3cret-Pa55"
        # By address, or by a command such as "MAIL": the next replies, one used up at each try.
        self.script = {}
        self.settings = {}
        self.tokens = set()  # each is good for one login
        self.greetings = []
        self.after_accepting = []  # seconds to wait before saying so, or HANG_UP

    def to(self, address):
        return [mail for mail in self.mails if address in mail.recipients]

    def _scripted(self, key, server):
        reply = self.script[key].pop(0) if self.script.get(key) else None
        if reply == HANG_UP:
            server.transport.abort()
        return reply

    def authenticate(self, server, session, envelope, mechanism, login):
        self.logins.append(login.password.decode())
        if reply := self._scripted("AUTH", server):
            return AuthResult(success=False, handled=False, message=reply)
        if self.logins[-1] == self.password:
            return AuthResult(success=True)
        echo = login.password.decode("ascii", "ignore")
        return AuthResult(success=False, handled=False, message=f"535 {echo} is wrong")

    async def auth_XOAUTH2(self, server, words):
        self.logins.append(b64decode(words[1]).decode())
        token = self.logins[-1].partition("Bearer ")[2].rstrip("\1")
        reply = self._scripted("AUTH", server)
        if token in self.tokens and not reply:
            self.tokens.remove(token)
            return AuthResult(success=True)
        assert await server.challenge_auth('{"status": "401"}') == b""
        message = f"{reply or '535 no'} {words[1][:90]} {token[7:]} {words[1][90:]}"
        return AuthResult(success=False, handled=False, message=message)

    async def handle_EHLO(self, server, session, envelope, name, responses):
        self.greetings.append(name)
        if reply := self._scripted("EHLO", server):
            asyncio.get_running_loop().call_soon(server.transport.close)
            return [reply]
        session.host_name = name
        return responses

    async def handle_MAIL(self, server, session, envelope, address, options):
        if reply := self._scripted("MAIL", server):
            return reply
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if reply := self._scripted(address, server):
            return reply
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if reply := self._scripted("DATA", server):
            return reply
        if len(envelope.rcpt_tos) > 50:
            return "554 Transaction failed: Recipient count exceeds 50."
        self.mails.append(Mail(envelope.rcpt_tos, envelope.content))
        step = self.after_accepting.pop(0) if self.after_accepting else 0
        if step == HANG_UP:
            server.transport.abort()
        else:
            await asyncio.sleep(step)
        return "250 OK"

    async def handle_QUIT(self, server, session, envelope):
        return self._scripted("QUIT", server) or "221 Bye"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def mail_server(folder, security="none", certified_name="127.0.0.1", authority=None, **options):
    """Yields an Inbox whose `settings` are the `email.smtp` that reaches it."""
    inbox, port = Inbox(), free_port()
    inbox.settings = {"host": "127.0.0.1", "port": port, "security": security}
    inbox.settings["retry_wait"] = "0.001s"
    if security != "none":
        authority = authority or trustme.CA()
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(certified_name).configure_cert(context)
        authority.cert_pem.write_to_path(folder / "ca.pem")
        login = {"username": "robot", "password": inbox.password}
        inbox.settings |= {"ca_file": str(folder / "ca.pem"), **login}
        options["authenticator"] = inbox.authenticate
        if security == "tls":
            options |= {"ssl_context": context, "auth_require_tls": False}
        else:
            options |= {"tls_context": context, "require_starttls": True, "auth_required": True}
    controller = Controller(inbox, "127.0.0.1", port, server_hostname="localhost", **options)
    controller.start()
    try:
        yield inbox
    finally:
        controller.stop()
