"""A report or an alert as one short post, in no service's format."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import quote

from reportgen.config.notify import RUN_ID
from reportgen.core.letter import Digest, KeyFigure, Letter, Remark
from reportgen.delivery.channel import AlertMessage, Message

MAX_FIGURES = 6
MAX_REMARKS = 20
MARKS = {"passed": "🟢 ", "warning": "🟡 ", "critical": "🔴 ", None: ""}
BREAK = "\u200b"  # has no width, and ends any name or address that a service looks for
_SYNTAX = re.compile(
    r"""(?ix)
      [@\#](?=\S)                   # @here, #general, a mail address
    | <(?=[^\s\d=])                 # <!channel>, <url|text>, <at>
    | \{(?=\{)                      # {{DATE()}}
    | \](?=\()                      # [text](url)
    | :(?=//) | \b(?:mailto|tel):
    | (?<=\w)\.(?=[^\W\d_]{2})      # example.org
    """
)
# Control characters, and those that turn the direction of the text after them.
_UNSHOWN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Post:
    title: str
    digest: Digest
    link: str | None = None
    own_paths: Collection[str] = ()  # left whole, for commands that are copied

    @classmethod
    def of(cls, message: Message, link: str | None, own_paths: Collection[str]) -> Self:
        if isinstance(message, AlertMessage):
            headline, *rest = message.paragraphs
            digest = Digest(headline=headline, remarks=[Remark(text=text) for text in rest])
            return cls(message.subject, digest, None, own_paths)
        letter = message.letter
        link = link and quote(link.replace(RUN_ID, message.run_id), safe="%/:=&?#~+!$,;'@()*[]")
        return cls(letter.title, letter.digest or _from_the_mail(letter), link)

    def inert(self, text: str) -> str:
        """Reads the same, but mentions nobody and links nowhere."""
        text = _UNSHOWN.sub("", text)
        paths = "|".join(map(re.escape, sorted(self.own_paths, key=len, reverse=True)))
        pieces = re.split(f"({paths})", text) if paths else [text]
        pieces[::2] = [_SYNTAX.sub(rf"\g<0>{BREAK}", piece) for piece in pieces[::2]]
        return "".join(pieces)

    @property
    def dated_title(self) -> str:
        return f"{self.title} ({self.digest.date})" if self.digest.date else self.title

    @property
    def figures(self) -> Sequence[KeyFigure]:
        return self.digest.figures[:MAX_FIGURES]

    @property
    def remarks(self) -> Sequence[Remark]:
        """Too many run together in the last, where the service's limit cuts them visibly."""
        remarks = [each for each in self.digest.remarks if each.text.strip()]
        if len(remarks) <= MAX_REMARKS:
            return remarks
        rest = "\n".join(map(marked, remarks[MAX_REMARKS - 1 :]))
        return [*remarks[: MAX_REMARKS - 1], Remark(text=rest)]

    def shortened(self, most: int) -> Self:
        """With no text longer than `most`."""

        def cut(text: str) -> str:
            return clipped(text, most)

        figures = [
            KeyFigure(heading=cut(each.heading), number=cut(each.number), detail=cut(each.detail))
            for each in self.figures
        ]
        remarks = [each.model_copy(update={"text": cut(each.text)}) for each in self.remarks]
        changes = {"headline": cut(self.digest.headline), "figures": figures, "remarks": remarks}
        return replace(self, title=cut(self.title), digest=self.digest.model_copy(update=changes))


def marked(remark: Remark) -> str:
    return ("• " if remark.kind == "bullet" else MARKS[remark.tone]) + remark.text


def clipped(text: str, most: int) -> str:
    """Counted in UTF-16, where an emoji is two, and never cut within a number."""
    units = text.encode("utf-16-le", errors="replace")
    if len(units) <= 2 * most:
        return text
    kept = units[: 2 * (most - 1)].decode("utf-16-le", errors="ignore")
    return kept.rstrip("0123456789,.") + "…"


def _from_the_mail(letter: Letter) -> Digest:
    """For a run stored without a digest. Its mail has the title, and then the verdict."""
    paragraphs = letter.text.strip().split("\n\n")
    return Digest(headline=paragraphs[1] if len(paragraphs) > 1 else letter.subject)
