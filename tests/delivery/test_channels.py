"""The record and the retries, with a channel beside mail."""

from dataclasses import replace

from reportgen.core.errors import Exit
from reportgen.delivery.channel import Channel, SendFailure, UnreachableError
from tests.delivery.mail_job import ANALYST, TEAM


class Noticeboard(Channel):
    name = topic = "board"
    max_recipients = 1
    retry_waits = (0,)

    def __init__(self):
        self.is_down = False
        self.pinned = []

    def recipients(self, kind):
        return ["board"] if kind == "report" else []

    def send(self, message, recipients):
        if self.is_down:
            raise UnreachableError(SendFailure("temporary", "the board is down."))
        self.pinned.append((message.letter.subject, message.documents))
        return {}

    def check(self):
        return "up"


def test_each_channel_is_served_once_and_obeys_the_gate(mail_job, inbox):
    board = Noticeboard()
    mail_job.audience = replace(mail_job.audience, channels=[board, *mail_job.audience.channels])
    board.is_down = True
    assert mail_job.night(subject="Monday").exit_code == Exit.UNDELIVERED
    assert "the board is down" in inbox.to(ANALYST)[0].text
    board.is_down = False
    assert mail_job.night(subject="Tuesday", hold_reasons=["A leak."]).exit_code == Exit.HELD
    assert board.pinned == [("Monday", {})]
    assert len(inbox.to(TEAM)) == 1
