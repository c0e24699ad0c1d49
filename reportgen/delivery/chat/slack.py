"""A post as Block Kit, for an incoming webhook."""

import html
import re
from typing import Any

from reportgen.core.letter import Remark
from reportgen.delivery.chat.post import Post, clipped, marked

# Slack refuses the whole message if one text is over its limit.
LONGEST_HEADER, LONGEST_SECTION, LONGEST_FIELD = 150, 3000, 2000
LONGEST_NOTIFICATION = 500
_MRKDWN = re.compile(r"[*`]|(?<![^\W_])[_~]\S|:[\w+-]+:|\n")  # which has no way to escape these

Json = dict[str, Any]


def slack_message(post: Post) -> Json:
    digest = post.digest
    blocks: list[Json] = [{"type": "header", "text": _plain(post, post.title, LONGEST_HEADER)}]
    if digest.date:
        blocks.append({"type": "context", "elements": [_plain(post, digest.date)]})
    if digest.headline.strip():
        blocks.append({"type": "section", "text": _plain(post, digest.headline)})
    if post.figures:
        blocks.append({"type": "section", "fields": _fields(post)})
    blocks += [_remark(post, each) for each in post.remarks]
    if post.link:  # a button would need an app that answers Slack's call about each click
        link = f"<{html.escape(post.link, quote=False)}|{_escaped(post, digest.link_text, 100)}>"
        blocks.append({"type": "section", "text": _mrkdwn(link)})
    return {
        "text": _escaped(post, f"{post.title}: {digest.headline}", LONGEST_NOTIFICATION),
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
        "blocks": blocks,
    }


def _fields(post: Post) -> list[Json]:
    """The numbers are bold, unless Slack would read some of the user's text as formatting."""
    figures = [(each.heading, each.number, each.detail) for each in post.figures]
    if any(_MRKDWN.search(text) for figure in figures for text in figure):
        return [_plain(post, "\n".join(figure), LONGEST_FIELD) for figure in figures]
    marked_up = [f"{heading}\n*{number}*\n{detail}" for heading, number, detail in figures]
    return [_mrkdwn(_escaped(post, text, LONGEST_FIELD)) for text in marked_up]


def _remark(post: Post, remark: Remark) -> Json:
    if remark.kind == "heading" and not _MRKDWN.search(remark.text):
        bold = _escaped(post, f"*{remark.text}*", LONGEST_SECTION)
        return {"type": "section", "text": _mrkdwn(bold)}
    return {"type": "section", "text": _plain(post, marked(remark))}


def _plain(post: Post, text: str, most: int = LONGEST_SECTION) -> Json:
    return {"type": "plain_text", "text": _escaped(post, text, most) or "-", "emoji": False}


def _mrkdwn(escaped: str) -> Json:
    return {"type": "mrkdwn", "text": escaped, "verbatim": True}


def _escaped(post: Post, text: str, most: int) -> str:
    escaped = clipped(html.escape(post.inert(text.strip()), quote=False), most)
    return re.sub(r"&[a-z]*…\Z", "…", escaped)
