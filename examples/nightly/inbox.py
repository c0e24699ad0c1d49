"""A mail server for this machine alone. It saves each message in inbox/ and forwards nothing."""

import time
from contextlib import suppress
from datetime import datetime
from email import message_from_bytes, policy
from pathlib import Path

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, Envelope, Session

FOLDER = Path(__file__).with_name("inbox")


class Inbox:
    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        path = FOLDER / f"{datetime.now():%Y%m%d-%H%M%S-%f}.eml"
        path.write_bytes(envelope.content)
        subject = message_from_bytes(envelope.content, policy=policy.default)["Subject"]
        print(f"To {', '.join(envelope.rcpt_tos)}: {subject}\n  {path}", flush=True)
        return "250 OK"


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    Controller(Inbox(), hostname="127.0.0.1", port=1025, server_hostname="localhost").start()
    print("Listening on 127.0.0.1:1025. Ctrl-C stops.", flush=True)
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(60)
