"""The ways people write a number, judged on its shape."""

import re
from dataclasses import dataclass
from functools import lru_cache

from reportgen.data.cells.request import Mark

MARKS: tuple[Mark, ...] = (".", ",")
CURRENCY = (
    r"(?:US|AU|CA|NZ|HK|[ACRS])?\$|[€£¥₩￦₹₽₺₪฿₫]|원|円|元|zł|kr\.?|R[sp]\.?|Fr\."
    r"|USD|EUR|GBP|JPY|KRW|CNY|CHF|CAD|AUD|INR|BRL|SEK|NOK|DKK|PLN"
    r"|MXN|NZD|SGD|HKD|TWD|ZAR|AED|IDR|THB|VND|CZK|HUF|TRY|RUB"
    r"|\\"  # CP949 holds ₩ as a backslash, and Shift JIS ¥, so it names no currency
)
SYMBOL = re.compile(f"{CURRENCY}|[%‰]")
NUMERAL = re.compile(
    rf"(?P<before>[-+( ]*)(?P<prefix>{CURRENCY})?(?P<between>[-+( ]*)"
    r"(?P<body>[.,]?[09](?:[09.,' ]*[09])?\.?)(?P<exponent>[eE][-+]?[09]+)?(?P<closing>\)?) ?"
    r"(?P<suffix>(?:(?:sq|cu)\.? )?[^-+\d\s.,:;()/'\"][^-+\d\s,:;()]{0,11}9?)?(?P<after>[-) ]*)"
)
SPELLINGS = str.maketrans("−–’\u00a0\u202f\u2009", "--'   ", "\u200b\u200e\u200f\u202a\u202c\ufeff")
AS_TEXT = re.compile(r'^="(.*)"$')  # how exports keep Excel from reformatting a cell
NO_CENTS = re.compile(r"(?<=[09])([.,])--?(?=[^-\d]*$)")  # 12.- is a round price, not -12
WORDS = {"true": "1", "false": "0"} | {
    sign + word: sign + "inf" for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")
}


@dataclass(frozen=True)
class Numeral:
    """`templates` gives, for each decimal mark that fits, the plain number with # for a digit."""

    templates: dict[Mark, str]
    symbol: str | None = None  # a currency, a percent sign or what may be a unit
    is_code: bool = False  # digits alone, with a leading zero
    restored: str | None = None  # 28.9 as 28900, were it 28.900 with its zeros trimmed

    @property
    def mark(self) -> Mark | None:
        """The decimal mark that this shape proves."""
        return next(iter(self.templates)) if len(self.templates) == 1 else None

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.templates.values())) > 1

    @property
    def has_unit(self) -> bool:
        return self.symbol is not None and not SYMBOL.fullmatch(self.symbol)


@lru_cache(maxsize=4096)
def numeral_of(shape: str) -> Numeral | None:
    shape = AS_TEXT.sub(r"\1", " ".join(shape.translate(SPELLINGS).split()))
    marks = MARKS
    if round_price := NO_CENTS.search(shape):
        shape = NO_CENTS.sub("", shape)
        marks = tuple(mark for mark in MARKS if mark == round_price[1])
    if word := WORDS.get(shape.lower()):
        return Numeral({".": word, ",": word})
    if not (parts := NUMERAL.fullmatch(shape)) or (parts["prefix"] and parts["suffix"]):
        return None
    lead = (parts["before"] + parts["between"]).replace(" ", "")
    trail = (parts["closing"] + parts["after"]).replace(" ", "")
    sign = {"|": "", "+|": "", "-|": "-", "|-": "-", "(|)": "-"}.get(f"{lead}|{trail}")
    if sign is None:
        return None
    exponent = parts["exponent"] or ""
    templates: dict[Mark, str] = {}
    for mark in marks:
        if plain := _plain(parts["body"], mark, may_group=not exponent):
            templates[mark] = re.sub("[09]", "#", sign + plain + exponent)
    if not templates:
        return None
    is_code = re.fullmatch("09+", shape) is not None
    restored = None
    if not exponent and (short := re.fullmatch(r"9{1,3}\.([09]9?)", parts["body"])):
        restored = templates["."].replace(".", "") + "0" * (3 - len(short[1]))
    symbol = (parts["prefix"] or parts["suffix"] or "").strip("\\") or None
    return Numeral(templates, symbol, is_code, restored)


def _plain(body: str, mark: Mark, may_group: bool) -> str | None:
    whole, _, fraction = body.partition(mark)
    if fraction.strip("09"):
        return None
    if whole.strip("09"):
        western, indian = r"9{1,3}([.,' ])[09]99(\1[09]99)*", r"99?(,[09]9)+,[09]99"
        if not may_group or not re.fullmatch(f"{western}|{indian}", whole):
            return None
    return re.sub("[^09]", "", whole) + (f".{fraction}" if fraction else "")
