"""A server's words, made fit to show and store. Some servers echo the login that they refuse."""

import re
from base64 import b64encode
from collections.abc import Iterable
from urllib.parse import quote_plus

from reportgen.core.secrets import MASK, redact

MAX_QUOTED = 300
TELLING_LENGTH = 12  # so many characters in common with a secret are no chance


def as_base64(text: str) -> str:
    return b64encode(text.encode(errors="surrogateescape")).decode()


class Discretion:
    def __init__(self) -> None:
        self._names: set[str] = set()
        self._secrets: set[str] = set()

    def hide_name(self, name: str) -> None:
        """Only where it stands whole, since other addresses share its domain."""
        self._names |= {name, as_base64(name)}

    def hide(self, *secrets: str) -> None:
        """In any form that it travels in, even when the echo is cut short or wrapped."""
        for secret in secrets:
            self._secrets |= {secret, as_base64(secret), quote_plus(secret, errors="replace")}

    def quote(self, text: bytes | str) -> str:
        words = text.decode(errors="replace") if isinstance(text, bytes) else text
        words = redact(words, self._names | self._secrets)
        words = re.sub(r"[^\s'\"]+", self._unless_telling, words)
        words = "".join(filter(str.isprintable, " ".join(words.split())))
        return words[:MAX_QUOTED].rstrip(".")

    def _unless_telling(self, match: re.Match[str]) -> str:
        word = match[0]
        if any(secret in word for secret in self._secrets if len(secret) > TELLING_LENGTH // 2):
            return MASK
        pieces = (word[at : at + TELLING_LENGTH] for at in range(len(word) - TELLING_LENGTH + 1))
        return MASK if _any_within(pieces, self._secrets) else word


def _any_within(pieces: Iterable[str], texts: set[str]) -> bool:
    return any(piece in text for piece in pieces for text in texts)
