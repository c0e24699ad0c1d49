"""Bytes to text, for configs and tables alike."""

from charset_normalizer import from_bytes

# Unrestricted guessing picks a wrong code page far more often than these do. Only with ascii
# among them does the library stop at clean UTF-8.
ENCODINGS = ["ascii", "utf_8", "cp949", "cp1252", "utf_16", "utf_16_le"]
# Tables are dense with signs and digits, which the default of 0.2 takes for garbage.
MAX_MESS = 20.0


def detect_encoding(content: bytes) -> str | None:
    """`content` may be only a file's beginning, so ASCII is reported as UTF-8."""
    matches = from_bytes(
        content, cp_isolation=ENCODINGS, threshold=MAX_MESS, preemptive_behaviour=False
    )
    # The library ranks by how much a reading looks like prose, and "£12" does not.
    best = min(
        matches,
        key=lambda each: each.encoding != "utf_8" or not each.multi_byte_usage,
        default=None,
    )
    return None if best is None else best.encoding.replace("ascii", "utf_8")


def decode_text(content: bytes) -> str | None:
    encoding = detect_encoding(content)
    return None if encoding is None else content.decode(encoding).removeprefix("\ufeff")
