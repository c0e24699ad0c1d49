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
CODECS = {
    "utf-8-sig": "utf-8",
    # The web's names stand for the larger code pages that Windows writes.
    "EUC-KR": "cp949",
    "Shift_JIS": "cp932",
    "GBK": "gb18030",
    # A few Korean or Western words pass for these, which are far rarer among our users' tables.
    "Big5": "cp949",
    "EUC-JP": "cp949",
    "ISO-8859-5": "cp949",
    "IBM866": "cp1252",
    "windows-1258": "cp1252",
}


def has_hangul(text: str) -> bool:
    return re.search("[가-힣]", text) is not None


def detect_encoding(content: bytes, is_korean: bool = False) -> str:
    """`content` may be only a file's beginning, so ASCII is reported as UTF-8."""
    name = json.detect_encoding(content)  # marks and UTF-16, which the detector leaves to us
    if name == "utf-8":
        hint = KOREAN_HINT if is_korean else WESTERN_HINT
        name = detect(_sample(content), allow_utf8=True, tld=hint)
    return codecs.lookup(CODECS.get(name, name)).name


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
