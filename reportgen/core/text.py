"""Bytes to text, for configs and tables alike."""

import codecs
import io
import json
import re
from itertools import islice

from chardetng_py import detect

SAMPLED = 2000  # lines, and words of those
WORD = re.compile(rb"[\x40-\xff]+")  # which holds both bytes of any East Asian character
# The detector takes a country as its hint. With none, £ and ã often turn into Ł and ă. Of those
# that let cp1252 win such ties, Vietnam's costs the other scripts least.
WESTERN_HINT, KOREAN_HINT = b"vn", b"kr"
EVERYDAY_KOREAN = re.compile(rb"(?<![\x80-\xff])[\xa1-\xc8][\xa1-\xfe]")  # at a word's start
# What other scripts give when read as Korean: faults, Hanja inside a word, the ÇÃ of SITUAÇÃO.
NOT_KOREAN = re.compile("\ufffd|[一-龥][가-힣]|[가-힣][一-龥]|[A-Z][가-힣][A-Z]")
WIDE_ASCII = re.compile(rb"\w\0[^\0]\0\w\0")  # as UTF-16 writes it
WIDE_SAMPLE = 2**16
CODECS = {
    "utf-8-sig": "utf-8",
    # The web's names stand for the larger code pages that Windows writes.
    "EUC-KR": "cp949",
    "Shift_JIS": "cp932",
    "GBK": "gb18030",
    "Big5": "cp950",
    # Hardly any table is saved in these, but a few Korean or Western words pass for them.
    "ISO-8859-5": "cp949",
    "windows-1258": "cp1252",
}


def detect_encoding(content: bytes, expected: str = "") -> str:
    """`content` may be only a file's beginning, so ASCII is reported as UTF-8.

    `expected` is text that it should hold, such as the target's name.
    """
    name = _unicode_form(content)
    if name == "utf-8":
        sample = _sample(content)
        is_korean = re.search("[가-힣]", expected) or _looks_korean(sample)
        name = detect(sample, allow_utf8=True, tld=KOREAN_HINT if is_korean else WESTERN_HINT)
    return codecs.lookup(CODECS.get(name, name)).name


def _unicode_form(content: bytes) -> str:
    """UTF-16 and byte-order marks, which the detector leaves to us."""
    name = json.detect_encoding(content)
    is_marked = name in ("utf-8-sig", "utf-16", "utf-32")
    if not is_marked and (ascii_run := WIDE_ASCII.search(content, 0, WIDE_SAMPLE)):
        return "utf-16-be" if ascii_run.start() % 2 else "utf-16-le"
    return name


def _looks_korean(sample: bytes) -> bool:
    """Without its hint, the detector takes a few Korean words for Chinese or Western ones."""
    is_sound = not NOT_KOREAN.search(sample.decode("cp949", "replace"))
    return is_sound and EVERYDAY_KOREAN.search(sample) is not None


def _sample(content: bytes) -> bytes:
    """Words outside ASCII, each once. The detector is slow, and takes a column of £ for kana."""
    lines = islice((line for line in io.BytesIO(content) if not line.isascii()), SAMPLED)
    words = dict.fromkeys(word for line in lines for word in WORD.findall(line))
    return b" ".join([word for word in words if not word.isascii()][:SAMPLED]) + b" "


def decode_text(content: bytes) -> str | None:
    try:
        return content.decode(detect_encoding(content)).removeprefix("\ufeff")
    except UnicodeError:
        return None
