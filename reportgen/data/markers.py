"""What one cell looks like: no value, a figure or a unit."""

import re

MISSING = frozenset(
    {"", "?", "-", "--", "–", "—", "n/a", "n.a.", "nan", "null", "<na>", "\\n", "#n/a"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
# Real levels in a text column (North America, no garage), but never a number or a date.
MISSING_QUANTITY = MISSING | {"na", "none", "nil", "nat", "-nan", "missing"}
MISSING_QUANTITY |= {".", "..", "...", "…", ":"}
UNCALCULATED = "#UNCALCULATED"  # stands in for a formula that has no stored result

CURRENCY = (
    r"(?:US|AU|CA|NZ|HK|[ACRS])?\$|[€£¥₩￦₹₽₺₪฿₫]|원|円|元|zł|kr\.?|R[sp]\.?|Fr\."
    r"|USD|EUR|GBP|JPY|KRW|CNY|CHF|CAD|AUD|INR|BRL|SEK|NOK|DKK|PLN"
    r"|MXN|NZD|SGD|HKD|TWD|ZAR|AED|IDR|THB|VND|CZK|HUF|TRY|RUB"
    r"|\\"  # CP949 holds ₩ as a backslash, and Shift JIS ¥, so it names no currency
)
UNIT = re.compile(
    r"[dghlmsLVW]|[kcm]?m[239²³]?|[㎡㎏℃평]|°[CF]"
    r"|(?i:[kmgt]i?b|[kmµ]g|ml|cc|b?hp|kwh?|mah|[kmg]?hz|lbs?|oz|ft|kms|km/h|mph|rpm|ms|dpi|px"
    r"|(sec|min|hr|hour|day|week|month|yr|year)s?)"
)
TOTAL = re.compile(
    r"(?i)(?:(?P<sum>(?:grand |sub-? ?)?totals?|sum|summe|gesamt|totale?s?|합 ?계|총 ?계|소 ?계"
    r"|총 ?합계?|계)|average|avg|mean|median|평 ?균)(?: ?\(.*\))?\W?"
)
NOTE = re.compile(r"(?i)[*※†©]|#(?![\w/]+[!?]?$)|(?:sources?|notes?|출처|자료|주|비고|단위) ?[:)]")

# A spreadsheet that re-saves a semicolon file pads its lines with commas.
BLANK = r"^[\s,;]*$"
_BLANK = re.compile(BLANK)
_FIGURE = re.compile(r"[^\w#]{0,3}\d[\d\W]*(?:[eET][\d\W]+Z?|[A-Za-z]{1,3}|[천만억원]+)?")


def is_blank(cell: str) -> bool:
    return _BLANK.match(cell) is not None


def is_figure(cell: str) -> bool:
    """Whether the cell looks like a number or a date, rather than a name or a remark."""
    if cell == UNCALCULATED:
        return True
    return len(cell) < 100 and _FIGURE.fullmatch(cell.strip()) is not None


def lacks_quantity(cell: str) -> bool:
    return cell.strip().casefold() in MISSING_QUANTITY
