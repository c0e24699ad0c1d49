"""A post as an Adaptive Card, for a Workflows webhook."""

import json
from typing import Any

from reportgen.core.letter import KeyFigure
from reportgen.delivery.chat.post import Post, marked

CARD_VERSION = "1.4"  # Workflows does not post a later one
# Teams takes about 28 KB, and Workflows has answered 202 long before it finds a card too large.
MAX_BYTES = 24_000
LONGEST_TEXTS = (3000, 1500, 700, 300, 120, 40)
FIGURES_IN_A_ROW = 3

Json = dict[str, Any]


def teams_message(post: Post) -> Json:
    for most in LONGEST_TEXTS:
        message = _message(post.shortened(most))
        if len(json.dumps(message)) <= MAX_BYTES:  # as ASCII, the longest way to write it
            break
    return message


def _message(post: Post) -> Json:
    digest, figures = post.digest, post.figures
    body = _lines(post, post.title, size="Large", weight="Bolder")
    body += _lines(post, digest.date, "None", isSubtle=True)
    body += _lines(post, digest.headline, "Default")
    for start in range(0, len(figures), FIGURES_IN_A_ROW):
        columns = [_column(post, each) for each in figures[start : start + FIGURES_IN_A_ROW]]
        body.append({"type": "ColumnSet", "columns": columns})
    for remark in post.remarks:
        if remark.kind == "heading":
            body += _lines(post, remark.text, "Medium", weight="Bolder")
        else:
            body += _lines(post, marked(remark), "Small")
    card: Json = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": CARD_VERSION,
        "msteams": {"width": "Full"},
        "body": body,
    }
    if post.link:
        card["actions"] = [{"type": "Action.OpenUrl", "title": digest.link_text, "url": post.link}]
    kind = "application/vnd.microsoft.card.adaptive"
    attachment = {"contentType": kind, "contentUrl": None, "content": card}
    return {"type": "message", "attachments": [attachment]}


def _column(post: Post, figure: KeyFigure) -> Json:
    items = [
        *_lines(post, figure.heading, isSubtle=True),
        *_lines(post, figure.number, "None", size="Large", weight="Bolder"),
        *_lines(post, figure.detail, "None", size="Small", isSubtle=True),
    ]
    return {"type": "Column", "width": "stretch", "items": items}


def _lines(post: Post, text: str, spacing: str = "Default", **style: object) -> list[Json]:
    """A TextBlock would read Markdown. A TextRun reads none, and shows no line breaks."""
    lines = [line for line in post.inert(text).splitlines() if line.strip()]
    return [
        {
            "type": "RichTextBlock",
            "spacing": "None" if index else spacing,
            "inlines": [{"type": "TextRun", "text": line, **style}],
        }
        for index, line in enumerate(lines)
    ]
