"""The ways people write a date or a clock time, judged on its shape."""

import re
from dataclasses import dataclass
from functools import lru_cache

MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
MONTHS = {
    spelling: number
    for number, name in enumerate(MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
MONTH = rf"(?P<b>{'|'.join(MONTHS)})\.?"
YEAR = r"(?:(?P<Y>\d{4})|(?P<y>\d\d))"
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
# Hours ahead of UTC. CST, IST and BST each name several zones, so they are not here.
ZONES = {"utc": 0, "kst": 9, "jst": 9, "cet": 1, "cest": 2, "est": -5, "edt": -4, "pst": -8}
ZONES |= {"pdt": -7}
CLOCK = (
    r"(?:(?P<ko>오전|오후) ?)?(?P<H>\d\d?)(?:[:시] ?(?P<M>\d\d?)분?|시|(?= ?[ap]\.?m))"
    r"(?:[: ](?P<S>\d\d)(?:[.,](?P<f>\d{1,9}))?초?)?(?: ?(?P<p>[ap]\.?m\.?))?"
    r"(?: ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zH>\d\d):?(?P<zM>\d\d)?)?)"
    rf"(?: (?P<Z>{'|'.join(ZONES)}))?"
)
DAYS = [
    r"(?P<Y>\d{4})(?P<sep>[-/.]) ?(?P<m>\d\d?)(?P=sep) ?(?P<d>\d\d?)\.?",
    YEAR + r"[년年] ?(?P<m>\d\d?)[월月](?: ?(?P<d>\d\d?)[일日])?",
    # Which of these three is the day is for the whole column to say.
    r"(?P<first>\d\d?)(?P<sep>[-/.]) ?(?P<second>\d\d?)(?P=sep) ?(?P<third>\d{4}|\d\d)\.?",
    r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?" + MONTH + ",?[-/ ]?" + YEAR,
    MONTH + r"[-/ ](?P<d>\d\d?)(?:st|nd|rd|th)?,?[-/ ]" + YEAR,
    r"(?P<Y>\d{4})[-/ ]" + MONTH + r"[-/ ](?P<d>\d\d?)",
    r"(?P<Y>\d{4})(?P<m>\d\d)(?P<d>\d\d)(?=[t ]\d)",
]
PERIODS = [
    r"(?P<Y>\d{4})[-/m](?P<m>\d\d?)",
    r"(?P<Y>\d{4})\. ?(?P<m>\d\d?)[.월]",
    r"(?P<m>\d\d?)[-/](?P<Y>\d{4})",
    MONTH + r",?[-/ ](?P<Y>\d{4})",
    r"(?P<Y>\d{4})[-/ ]" + MONTH,
    MONTH + r"[- ]'?(?P<y>\d\d)",
    r"(?P<y>\d\d)-" + MONTH,
    r"(?P<Y>\d{4})[- ]?q(?P<q>\d)",
    r"q(?P<q>\d)[- ](?P<Y>\d{4})",
    r"(?P<Y>\d{4})년 ?(?P<q>\d)분기",
]
KOREAN_WEEKDAY = r"(?: ?\([월화수목금토일]\)| [월화수목금토일]요일)?"
PATTERNS = [
    *(f"{WEEKDAY}{day}{KOREAN_WEEKDAY}(?:(?:[t_:]|,? | at ){CLOCK})?" for day in DAYS),
    r"(?P<Y>\d{4})(?P<m>\d\d)(?P<d>\d\d)[t_ ](?P<H>\d\d)(?P<M>\d\d)(?P<S>\d\d)?z?",
    r"(?P<Y>\d{4})-(?P<m>\d\d)-(?P<d>\d\d)[t ](?P<H>\d\d?)",
    rf"{WEEKDAY}{MONTH} (?P<d>\d\d?) {CLOCK} (?P<Y>\d{{4}})",
    *PERIODS,
    CLOCK,
]
DIRECTIVES = {name: f"%{name}" for name in "YymdbHMSfpq"} | {"ko": "%p", "sign": "%z"}
DIRECTIVES |= {"zH": "", "zM": ""}


@dataclass(frozen=True)
class DateForm:
    parts: re.Match[str]

    def word(self, name: str) -> str:
        return (self.parts.groupdict().get(name) or "").lower()

    def digit_fields(self) -> dict[str, slice]:
        """Where each field lies among the cell's digits."""
        fields = {}
        for name, text in self.parts.groupdict().items():
            if text and text.isdigit():
                start = len(re.findall("[09]", self.parts.string[: self.parts.start(name)]))
                fields[name] = slice(start, start + len(text))
        return fields

    @property
    def needs_order(self) -> bool:
        return bool(self.word("first"))

    @property
    def has_short_year(self) -> bool:
        return bool(self.word("y")) or len(self.word("third")) == 2

    @property
    def is_clock(self) -> bool:
        return not (self.word("Y") or self.word("y") or self.needs_order)

    @property
    def has_zone(self) -> bool:
        is_utc = self.word("H") and re.search(r"(?i)[\d\sm.](z|utc|gmt)\b", self.parts.string)
        return bool(self.word("sign") or self.word("Z") or is_utc)

    @property
    def may_lack_year(self) -> bool:
        """Jan-24 is how Excel writes a month, but it may be the 24th of January."""
        return bool(self.word("b") and self.word("y") and not self.word("d"))

    def format(self, names: dict[str, str]) -> str:
        """The form in strptime's notation, given what its open fields are."""
        text = self.parts.string
        found = [name for name, part in self.parts.groupdict().items() if part]
        for name in sorted(found, key=self.parts.start, reverse=True):
            if (directive := DIRECTIVES.get(names.get(name, name))) is not None:
                text = text[: self.parts.start(name)] + directive + text[self.parts.end(name) :]
        text = text.replace("%z:", "%z")
        return text.replace("%H", "%I") if "%p" in text else text


@lru_cache(maxsize=4096)
def date_form_of(shape: str) -> DateForm | None:
    if "9" not in shape and "0" not in shape:
        return None
    shape = " ".join(shape.split())
    if re.search(r"[^\D09]", shape):  # digits of another script
        return None
    matches = (re.fullmatch(pattern, shape, re.IGNORECASE) for pattern in PATTERNS)
    parts = next(filter(None, matches), None)
    return parts and DateForm(parts)
