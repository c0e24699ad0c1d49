"""The ways people write a number, judged on its shape."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from reportgen.data.cells.request import Mark
from reportgen.data.markers import CURRENCY

MARKS: tuple[Mark, ...] = (".", ",")
SYMBOL = re.compile(f"{CURRENCY}|[%‰]")
NUMERAL = re.compile(
    rf"(?P<before>[-+( ]*)(?P<prefix>{CURRENCY})?(?P<between>[-+( ]*)"
    r"(?P<body>[.,]?[09](?:[09.,' ]*[09])?\.?)(?P<exponent>[eE][-+]?[09]+)?(?P<closing>\)?) ?"
    r"(?P<suffix>(?:(?:sq|cu)\.? )?[^-+\d\s.,:;()/'\"][^-+\d\s,:;()]{0,11}9?"
    rf"(?: (?:{CURRENCY}|명))?)?(?P<after>[-) ]*)"
)
SPELLINGS = str.maketrans("−–’\u00a0\u202f\u2009", "--'   ", "\u200b\u200e\u200f\u202a\u202c\ufeff")
AS_TEXT = re.compile(r'^="(.*)"$')  # how exports keep Excel from reformatting a cell
NO_CENTS = re.compile(r"(?<=[09])([.,])--?(?=[^-\d]*$)")  # 12.- is a round price, not -12
WORDS = {"true": "1", "false": "0"} | {
    sign + word: sign + "inf" for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")
}
BELOW = re.compile(r"^(<=?|[≤≦＜]) ?| ?(미만|이하)$")
ABOVE = re.compile(r"^(>=?|[≥≧＞]) ?|(?<=[\w%])\+$| ?(이상|초과)$")
FOOTNOTE = re.compile(r"^[~≈] ?|( ?([*#†‡§]|[(\[][a-fnpruA-EPR][)\]]|\[(note )?[09]+\]))+$")
# Korean, Chinese and Japanese count in ten thousands, and in tens up to thousands of those.
TENS = {"": 0, "십": 1, "백": 2, "천": 3, "百": 2, "千": 3}
MYRIADS = {"만": 4, "억": 8, "조": 12, "万": 4, "萬": 4, "億": 8, "亿": 8, "兆": 12}
TERM = re.compile(rf"([09][09,]*)([{''.join(TENS)}]?)([{''.join(MYRIADS)}]?) ?")


@dataclass(frozen=True)
class Numeral:
    """`templates` gives, for each decimal mark that fits, the plain number with # for a digit."""

    templates: dict[Mark, str]
    symbol: str | None = None  # a currency, a percent sign or a unit
    suffix: str = ""  # a unit, a multiplier or a status: only the whole column can say which
    is_code: bool = False  # digits alone, with a leading zero
    restored: str | None = None  # 28.9 as 28900, were it 28.900 with its zeros trimmed
    limit: Literal["below", "above"] | None = None
    is_flagged: bool = False  # by a footnote mark or a status letter
    is_multiplied: bool = False
    power: int = 0  # of ten, by which the template is still to be multiplied

    @property
    def mark(self) -> Mark | None:
        """The decimal mark that this shape proves."""
        return next(iter(self.templates)) if len(self.templates) == 1 else None

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.templates.values())) > 1

    @property
    def is_whole(self) -> bool:
        """Whether it is digits alone, without decimals or thousands marks."""
        return self.mark is None and not self.is_ambiguous

    @property
    def is_annotated(self) -> bool:
        return bool(self.limit or self.is_flagged or self.is_multiplied)


@lru_cache(maxsize=4096)
def numeral_of(shape: str) -> Numeral | None:
    shape = AS_TEXT.sub(r"\1", " ".join(shape.translate(SPELLINGS).split()))
    if word := WORDS.get(shape.lower()):
        return Numeral({".": word, ",": word})
    shape, footnotes = FOOTNOTE.subn("", shape)
    shape, below = BELOW.subn("", shape)
    shape, above = ABOVE.subn("", shape)
    numeral = _simple(shape) or _compound(shape)
    if numeral is None or (below and above):
        return None
    if below or above:
        numeral = replace(numeral, limit="below" if below else "above")
    return replace(numeral, is_flagged=footnotes > 0)


def _simple(shape: str) -> Numeral | None:
    marks = MARKS
    if round_price := NO_CENTS.search(shape):
        shape = NO_CENTS.sub("", shape)
        marks = tuple(mark for mark in MARKS if mark == round_price[1])
    if not (parts := NUMERAL.fullmatch(shape)):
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
    restored = None
    if not exponent and (short := re.fullmatch(r"9{1,3}\.([09]9?)", parts["body"])):
        restored = templates["."].replace(".", "") + "0" * (3 - len(short[1]))
    symbol, suffix = parts["prefix"] or "", parts["suffix"] or ""
    if not symbol and SYMBOL.fullmatch(suffix):
        symbol, suffix = suffix, ""
    is_code = re.fullmatch("09+", shape) is not None
    return Numeral(templates, symbol.strip("\\") or None, suffix, is_code, restored)


def _plain(body: str, mark: Mark, may_group: bool) -> str | None:
    whole, _, fraction = body.partition(mark)
    if fraction.strip("09"):
        return None
    if whole.strip("09"):
        western, indian = r"9{1,3}([.,' ])[09]99(\1[09]99)*", r"99?(,[09]9)+,[09]99"
        if not may_group or not re.fullmatch(f"{western}|{indian}", whole):
            return None
    return re.sub("[^09]", "", whole) + (f".{fraction}" if fraction else "")


def _compound(shape: str) -> Numeral | None:
    """3억 5천만원, whose terms each fill their own places of one number."""
    parts = re.fullmatch(rf"(?P<terms>(?:{TERM.pattern})++)(?P<symbol>[원円元명]?)", shape)
    terms = TERM.findall(parts["terms"]) if parts else []
    myriads = [myriad for _, _, myriad in terms if myriad]
    if not parts or len(terms) < 2 or not myriads:
        return None
    if not terms[-1][2] and MYRIADS[myriads[-1]] > MYRIADS["만"]:
        return None  # 1억 2,000 is often short for 1억 2,000만
    template, power = "", 0
    for digits, ten, myriad in reversed(terms):
        power = MYRIADS.get(myriad, power)
        zeros = power + TENS[ten] - len(template)
        if zeros < 0:
            return None
        template = "#" * len(digits.replace(",", "")) + "0" * zeros + template
    return Numeral({".": template, ",": template}, parts["symbol"] or None, is_multiplied=True)
