"""A post as plain JSON, for a program."""

from typing import Any

from reportgen.delivery.channel import AlertMessage, Message
from reportgen.delivery.chat.post import Post, marked


def plain_message(post: Post, message: Message) -> dict[str, Any]:
    """Other chat services show `text`, so that alone is made inert. The rest is data."""
    digest = post.digest
    lines = [
        post.dated_title,
        digest.headline,
        *(f"{each.heading}: {each.number}. {each.detail}" for each in digest.figures),
        *map(marked, digest.remarks),
    ]
    return {
        "id": message.message_id.strip("<>"),
        "kind": "alert" if isinstance(message, AlertMessage) else "report",
        "run_id": message.run_id or None,
        "title": post.title,
        "date": digest.date or None,
        "headline": digest.headline,
        "figures": [each.model_dump() for each in digest.figures],
        "verdict": digest.verdict or None,
        "remarks": [each.model_dump() for each in digest.remarks],
        "link": post.link,
        "text": "\n".join(filter(None, [*map(post.inert, lines), post.link])),
    }
