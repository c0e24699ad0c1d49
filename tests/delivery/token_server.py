"""A real OAuth2 token server on loopback."""

import json
import secrets
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl

from tests.loopback import serving

CLIENT_SECRET = "Qx8~client+secret/of=the&app"
REFRESH_TOKEN = "1//refresh-token-of-the-mailbox"


class Issuer:
    def __init__(self, inbox):
        self.inbox = inbox
        self.forms = []
        self.issued = []
        self.script = []  # the next answers, as a status and a body
        self.url = ""

    def answer(self, form, body):
        self.forms.append(form)
        if self.script:
            return self.script.pop(0)
        # A careless server, which quotes the request that it refuses.
        if form.get("client_secret", CLIENT_SECRET) != CLIENT_SECRET:
            return 401, {"error": "invalid_client", "error_description": f"{body} {form}"}
        if form.get("refresh_token", REFRESH_TOKEN) != REFRESH_TOKEN:
            return 400, {"error": "invalid_grant", "error_description": f"{form} {body}"}
        self.issued.append(f"ya29.{secrets.token_urlsafe(90)}")
        self.inbox.tokens.add(self.issued[-1])
        return 200, {"access_token": self.issued[-1], "token_type": "Bearer", "expires_in": 3599}


@contextmanager
def token_server(inbox, authority=None):
    """Its tokens are good for one login to `inbox`. With a CA, it speaks https."""
    issuer = Issuer(inbox)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            status, answer = issuer.answer(dict(parse_qsl(body)), body)
            self.send_response(status)
            self.send_header("Location", issuer.url)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_):
            pass

    with serving(Handler, authority) as origin:
        issuer.url = f"{origin}/token"
        yield issuer
