from email import message_from_bytes, policy

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from reportgen.core.letter import CHART_CONTENT_ID
from reportgen.delivery.channel import ReportMessage
from reportgen.delivery.mime import as_mime
from reportgen.workflows.deliver import preview
from tests.delivery.mail_job import BOSS, TEAM
from tests.delivery.server import Mail
from tests.store.sample import make_letter


def test_the_mail_has_both_bodies_the_chart_and_the_pdf(mail_job, inbox):
    mail_job.configure(
        to=f'"영업, 서울" <{TEAM}>', cc=[BOSS, TEAM.upper()], bcc="quiet@example.org"
    )
    run = mail_job.queue(
        subject="서울 아파트 가격", text="가격\n.\n끝", attachment_stem="서울 가격"
    )
    assert mail_job.send().exit_code == 0
    (mail,) = inbox.mails
    assert mail.recipients == [TEAM, BOSS, "quiet@example.org"]
    assert mail.raw.isascii()
    assert b"quiet@" not in mail.raw
    assert mail.message["Subject"] == "서울 아파트 가격"
    assert mail.message["To"].addresses[0].display_name == "영업, 서울"
    assert mail.text.splitlines() == ["가격", ".", "끝"]
    assert mail.attachments == {"서울 가격.pdf": run.read("report.pdf")}
    html, chart = mail.message.get_body(["related"]).iter_parts()
    assert f"cid:{CHART_CONTENT_ID}" in html.get_content()
    assert chart["Content-ID"] == f"<{CHART_CONTENT_ID}>"
    assert chart.get_content() == run.read("chart.png")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text("가격서울보고서aZ9(),;'%=é", min_size=1, max_size=12), min_size=1, max_size=25)
)
@example(["=?utf-8?q?Hello?="])
@example(["x" * 1200])
def test_subjects_and_file_names_arrive_intact(mail_job, words):
    text = " ".join(words)
    letter = make_letter(subject=text, attachment_stem=text)
    message = ReportMessage("<1@x>", letter, None, {"pdf": b"%PDF"})
    mail = Mail([], as_mime(mail_job.config.email, message))
    assert mail.message["Subject"] == text
    assert list(mail.attachments) == [f"{text.replace('?', '-')}.pdf"]
    assert max(map(len, mail.raw.split(b"\r\n"))) < 998


@pytest.mark.parametrize("gap", ["\r\n", "\n", "\x0b", "\u2028", "\x85"])
def test_a_title_cannot_add_a_header(mail_job, inbox, gap):
    text = f"../Prices{gap}Bcc: thief@example.org"
    mail_job.night(title=text, subject=text, attachment_stem=text, notices=["Stale."])
    report, alert = inbox.mails
    assert report.message["Subject"] == "../Prices Bcc: thief@example.org"
    assert list(report.attachments) == ["..-Prices-Bcc- thief@example.org.pdf"]
    assert (report.message["Bcc"], alert.message["Bcc"]) == (None, None)


def test_a_preview_is_a_file_and_nothing_more(mail_job, inbox, tmp_path):
    mail_job.configure(attach=["html", "pdf"])
    preview(mail_job.config, mail_job.queue(), tmp_path / "mail.eml")
    message = message_from_bytes((tmp_path / "mail.eml").read_bytes(), policy=policy.default)
    kinds = [part.get_content_type() for part in message.iter_attachments()]
    assert kinds == ["text/html", "application/pdf"]
    assert inbox.mails == []
