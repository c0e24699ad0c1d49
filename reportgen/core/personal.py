"""The forms of values that identify a person, whatever column they stand in."""

import ipaddress
import re
from collections.abc import Collection

from reportgen.core.secrets import MASK

EMAIL = re.compile(r"[\w.+%-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})*\.[^\W\d_]{2,}")
_BIRTH_DATE = r"\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_RESIDENT = re.compile(rf"{_BIRTH_DATE} ?- ?[1-8][\d*]{{6}}")
_BARE_RESIDENT = re.compile(rf"{_BIRTH_DATE}[1-8]\d{{6}}")
_RESIDENT_WEIGHTS = (2, 3, 4, 5, 6, 7, 8, 9, 2, 3, 4, 5)
_SOCIAL_SECURITY = re.compile(r"\d{3}-\d\d-\d{4}")
_PHONES = (
    r"\+(?!\d+\.\d+$)[1-9](?:[ .()-]{0,2}\d){9,14}",  # international, but no signed decimal
    r"\(?0\d{1,3}[ .)-]{1,2}\d{3,4}[ .-]\d{4}",  # with a trunk prefix, as in Korea
    r"01[016789]\d{7,8}",
    r"07\d{3} \d{6}",
    r"(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}(?: ?x\d+)?",
)
_PHONE = re.compile("|".join(_PHONES))
_RESIDENT_WITHIN = re.compile(rf"(?<![\dA-Za-z])(?<!\w-){_RESIDENT.pattern}(?![\d*]|-\d)")
_PHONE_WITHIN = re.compile(
    r"(?<![\dA-Za-z])(?<![\dA-Za-z][.-])(?:\+[1-9]\d{0,2}(?:[ ()-]{1,2}\d{1,4}){2,4}\d{3}"
    r"|0\d{1,2}[.)-] ?\d{3,4}[.-]\d{4}|01[016789] \d{3,4} \d{4}"
    r"|(?:1-)?(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4})(?![.-]?\d)"
)
_LONG_NUMBER = re.compile(r"\d(?:[ -]?\d){12,18}")
_CARD = re.compile(r"[2-6]\d{12,18}|[2-6]\d{3}(?:[ -]\d{3,6}){2,4}")
_IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z\d]{11,30}")
_QUOTED = re.compile(r"""(?<=')[^']+(?=')|(?<=")[^"]+(?=")""")
LONGEST = 320  # an e-mail address; longer cells are searched only this far


def is_plainly_personal(text: str) -> bool:
    """Forms that nothing else takes by chance."""
    has_email = "@" in text and EMAIL.search(text[:LONGEST])
    return bool(has_email or _RESIDENT_WITHIN.search(text[:LONGEST])) or _is_iban(text)


def is_personal(text: str) -> bool:
    """Also forms that a code or a long number takes now and then."""
    if is_plainly_personal(text) or _PHONE.fullmatch(text) or _SOCIAL_SECURITY.fullmatch(text):
        return True
    return (
        bool(_PHONE_WITHIN.search(text[:LONGEST])) or has_check_digit(text) or is_ip_address(text)
    )


def is_long_number(text: str) -> bool:
    """As long as a card or resident number."""
    return _LONG_NUMBER.fullmatch(text) is not None


def has_check_digit(text: str) -> bool:
    return _is_card(text) or _is_bare_resident_number(text)


def is_ip_address(text: str) -> bool:
    if text.count(".") != 3 and text.count(":") < 2:
        return False
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True


def mask_personal(message: str) -> str:
    """For a message that quotes a cell, which may have slipped in from another column."""
    masked = _QUOTED.sub(lambda cell: MASK if is_personal(cell[0]) else cell[0], message)
    return EMAIL.sub(MASK, masked)


def are_cells(names: Collection[str]) -> bool:
    """Whether a table's column names are really a row of its data."""
    figures = sum(re.fullmatch(r"[-+$]?\d[\d.,:/ -]*", name) is not None for name in names)
    return 3 * figures >= max(len(names), 1) or any(map(is_personal, names))


def _is_card(text: str) -> bool:
    if not _CARD.fullmatch(text):
        return False
    digits = [int(each) for each in reversed(text) if each.isdigit()]
    doubled = [sum(divmod(2 * digit, 10)) for digit in digits[1::2]]
    return len(digits) >= 13 and (sum(digits[::2]) + sum(doubled)) % 10 == 0


def _is_bare_resident_number(text: str) -> bool:
    """Without its hyphen, only the check digit tells it from a bar code."""
    if not _BARE_RESIDENT.fullmatch(text):
        return False
    pairs = zip(text, _RESIDENT_WEIGHTS, strict=False)
    total = sum(int(digit) * weight for digit, weight in pairs)
    return (11 - total % 11) % 10 == int(text[-1])


def _is_iban(text: str) -> bool:
    packed = text.replace(" ", "").upper()
    if not (packed.isascii() and _IBAN.fullmatch(packed)):
        return False
    digits = "".join(str(int(each, 36)) for each in packed[4:] + packed[:4])
    return int(digits) % 97 == 1
