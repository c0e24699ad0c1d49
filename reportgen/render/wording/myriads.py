"""Amounts as Korean counts them, in groups of four digits: 2억 5,100만 원."""

import re
from dataclasses import dataclass
from decimal import Decimal

MYRIAD = 10_000
NAMES = ("", "만", "억", "조")
_POWERS = {"십": 1, "백": 2, "천": 3, "만": 4, "억": 8, "조": 12}
_CURRENCIES = {"₩": "원", "$": "달러", "€": "유로", "£": "파운드"}  # ¥ may be 엔 or 위안
_COUNTED = (
    "원|달러|유로|엔|위안|파운드|명|개|건|대|톤|가구|세대|호|주|회|권|장|병|잔|평|배럴|시간|리터"
)
# 만 원, 백만원 and 1,000명, but neither 만족도 nor 천 명당 (per thousand) nor 만 나이 (an age).
_MULTIPLE = re.compile(
    r"(?P<digits>10*(?:,000)*)?\s*(?P<words>[십백천]?[만억조]|[백천])?\s*"
    rf"(?P<base>(?:{_COUNTED})(?![가-힣]|\s*당).*|[A-Za-z㎡㎥$₩].*|)"
)
_FOREIGN_MULTIPLE = re.compile(r"(?i:thousand|[mbr]illion)|000|\b(?:[kKM]|mn|mm|bn)\b")
_NUMBER = re.compile(r"(?P<sign>[−+]?)(?P<size>\d+(?:,\d{3})*(?:\.\d+)?)")


@dataclass(frozen=True)
class Unit:
    """A unit without the multiple that it may start with: 백만 원 is 원, times 1,000,000."""

    base: str
    times: int = 1

    @classmethod
    def read(cls, unit: str) -> "Unit":
        found = _MULTIPLE.fullmatch(unit.strip())
        if not found or unit.strip() in ("조", "백"):  # alone, these are other words too
            return cls(_CURRENCIES.get(unit, unit))
        digits, words, base = found["digits"] or "1", found["words"] or "", found["base"]
        if not words and not re.match("[가-힣]", base):
            return cls(_CURRENCIES.get(unit, unit))
        times = int(digits.replace(",", "")) * 10 ** sum(map(_POWERS.__getitem__, words))
        return cls(_CURRENCIES.get(base, base), times) if times > 1 else cls(unit)

    def count(self, text: str) -> str | None:
        """A written number of this unit, as a count of its base. None for any other text."""
        found = _NUMBER.fullmatch(text)
        if not found or self.base == "%" or _FOREIGN_MULTIPLE.search(self.base):
            return None
        size = Decimal(found["size"].replace(",", ""))
        may_be_a_code = not self.base and "," not in text
        if self.times == 1 and (size < MYRIAD or may_be_a_code):
            return text
        return found["sign"] + grouped(size * self.times)


def grouped(size: Decimal) -> str:
    """With every digit that it has, and no group of zeros."""
    groups = []
    for name in NAMES:
        size, group = (Decimal(0), size) if name == NAMES[-1] else divmod(size, MYRIAD)
        if group:
            groups.append(f"{group.normalize():,f}{name}")
    return " ".join(reversed(groups)) or "0"


def multiple_in(label: str) -> str:
    """The unit of a name such as 가격(만원), without which its amounts would be misread."""
    found = re.search(r"[(\[](?:단위\s*:\s*)?([^()\[\]]+)[)\]]$", label)
    return found[1] if found and Unit.read(found[1]).times > 1 else ""
