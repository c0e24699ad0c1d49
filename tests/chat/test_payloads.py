"""What each service is sent: within its limits, and with users' text as text."""

import html
import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.core.letter import Digest, KeyFigure, Remark
from reportgen.core.names import find_name
from reportgen.delivery.alerts import release_command
from reportgen.delivery.chat.post import BREAK, Post, clipped
from reportgen.delivery.chat.slack import slack_message
from reportgen.delivery.chat.teams import teams_message

MARKUP = [
    "<!channel>",
    "<@U024BE7LH>",
    "<https://example.org|here>",
    "@here",
    "#general",
    "www.example.org",
    "a@example.org",
    "[here](https://example.org)",
    "<at>Everyone</at>",
    "{{DATE(2027-01-02T00:00:00Z, SHORT)}}",
    "**bold** _it_ :smile: R&D &lt;",
]
ACTIVE = re.compile(r"<[!@#a-z/]|[@#]\w|://|\w\.[a-z]{2}|\{\{|\]\(")


def post_of(text, count=1, link=None):
    figures = [KeyFigure(heading=text, number=text, detail=text)] * count
    remarks = [Remark(kind=kind, text=text) for kind in ("heading", "text", "bullet")] * count
    digest = Digest(date="2027-01-02", headline=text, figures=figures, remarks=remarks)
    return Post(text, digest, link)


def objects(node):
    if isinstance(node, dict):
        yield node
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from objects(child)


def texts(message):
    return [each["text"] for each in objects(message) if isinstance(each.get("text"), str)]


def test_users_text_reads_the_same_and_does_nothing():
    for markup in MARKUP:
        slack, teams = slack_message(post_of(markup)), teams_message(post_of(markup))
        assert not any(ACTIVE.search(text) for text in texts(slack) + texts(teams)), markup
        assert not re.search("[<>]", "".join(texts(slack)))
        assert html.unescape(slack["blocks"][0]["text"]["text"]).replace(BREAK, "") == markup
        assert texts(teams)[0].replace(BREAK, "") == markup
        assert {each["type"] for each in objects(teams) if "text" in each} == {"TextRun"}
    assert "mrkdwn" not in {each.get("type") for each in objects(slack)}


def test_numbers_and_ordinary_words_are_untouched():
    text = "Up 3.5% to $1,200.50 (p < 0.001). 2억 5,100만 원입니다. 1.2억"
    assert post_of(text).inert(text) == text
    assert clipped("It rose to 1,234,567 homes", 16) == "It rose to …"


def test_a_column_name_copied_from_a_chat_is_known():
    copied = post_of("").inert("Sepal.Length")
    assert find_name(copied, ["Sepal.Length", "Sepal.Width"]) == "Sepal.Length" != copied


def test_the_link_is_the_only_one():
    link = "https://example.org/a?b=1&c=2"
    slack, teams = slack_message(post_of("a", link=link)), teams_message(post_of("a", link=link))
    assert texts(slack)[-1] == "<https://example.org/a?b=1&amp;c=2|Open the report>"
    assert [each["url"] for each in objects(teams) if "url" in each] == [link]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from([*MARKUP, *'가😀&<\n\x00 "', "a"]), max_size=4).map("".join),
    st.sampled_from([1, 40, 3000]),
    st.sampled_from([1, 30]),
)
def test_any_post_is_within_the_services_limits(piece, repeats, count):
    post = post_of((piece * repeats)[:8000], count, "https://example.org/" + "a" * 1980)
    slack = slack_message(post)
    assert len(slack["blocks"]) <= 50
    assert len(slack["text"]) <= 4000
    for block in slack["blocks"]:
        most = 150 if block["type"] == "header" else 2000 if "fields" in block else 3000
        assert len(block.get("fields", [])) <= 10
        assert all(0 < len(text.encode("utf-16-le")) <= 2 * most for text in texts(block))
    assert len(json.dumps(teams_message(post))) < 28_000


def test_the_command_in_an_alert_can_be_copied(job, service):
    job.configure(*({name: service.url(name), "send": "alerts"} for name in ("slack", "teams")))
    job.night(hold_reasons=["See example.org."])
    command = release_command(job.config, job.folder.run().path)
    for name in ("slack", "teams"):
        said = "\n".join(texts(service.posts(name)))
        assert command in said
        assert "example.org" not in said
