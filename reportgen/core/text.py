"""Bytes to text, for configs and tables alike."""

from charset_normalizer import from_bytes

# Unrestricted guessing picks a wrong code page far more often than these five do.
ENCODINGS = ["utf_8", "cp949", "cp1252", "utf_16", "utf_16_le"]


def detect_encoding(content: bytes) -> str | None:
    best = from_bytes(content, cp_isolation=ENCODINGS).best()
    return None if best is None else best.encoding


def decode_text(content: bytes) -> str | None:
    encoding = detect_encoding(content)
    return None if encoding is None else content.decode(encoding).removeprefix("\ufeff")
