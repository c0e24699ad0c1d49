"""Bytes to text, for configs and tables alike."""

import re
from itertools import islice

from charset_normalizer import from_bytes

# Unrestricted guessing picks a wrong code page far more often than these do. Only with ascii
# among them does the library stop at clean UTF-8.
ENCODINGS = ["ascii", "utf_8", "cp949", "cp1252", "utf_16", "utf_16_le"]
# Tables are dense with signs and digits, which the default of 0.2 takes for garbage.
MAX_MESS = 20.0
# The library looks at a few places only, and most of a table is ASCII, which tells it nothing.
TELLING_LINE = re.compile(rb"(?<![^\n])[^\n\0\x80-\xff]*+[^\n]+\n?")
MAX_LINES = 500
# Without some figures, a short line of words also passes for Chinese in UTF-16.
FIGURES = b"10,20,30,40,50\r\n"
# Valid UTF-8 wins only if its mean mess is under 0.1, so all chunks but the first are blank.
CHUNKS, CHUNK_BYTES, MAX_PADDED = 16, 1024, 2**16


def detect_encoding(content: bytes) -> str | None:
    """`content` may be only a file's beginning, so ASCII is reported as UTF-8."""
    lines = b"".join(line[0] for line in islice(TELLING_LINE.finditer(content), MAX_LINES))
    sample = lines + b" " * (len(lines) % 2) + FIGURES  # UTF-16 comes in pairs of bytes
    best = from_bytes(
        sample + b" " * CHUNKS * min(len(sample), MAX_PADDED),
        steps=CHUNKS,
        chunk_size=min(len(sample), CHUNK_BYTES),
        threshold=MAX_MESS,
        cp_isolation=ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    return None if best is None else best.encoding.replace("ascii", "utf_8")


def decode_text(content: bytes) -> str | None:
    encoding = detect_encoding(content)
    try:
        return None if encoding is None else content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:  # past the sample
        return None
