"""What a target's name, label or unit says of whether it adds up, in English and Korean."""

import re
from collections.abc import Sequence
from typing import Literal

from reportgen.core.dated import Nature
from reportgen.core.units import says_percent, words_of
from reportgen.data.markers import CURRENCY

# size: the word may as well head a stock or a price, so the rows must not contradict it.
Sign = Nature | Literal["size"]


def _any_word(english: str, korean: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{english})s?(?![a-z])|{korean}")


_SUMS = _any_word(
    "total.price|sum|new.(?:member|subscriber|employee|user|customer|account)", "합계|신규"
)
_LEVELS = _any_word(
    "price|rate|ratio|share|index|average|avg|mean|median|per.?cap(?:ita)?|temp"
    "|temperature|humidity|pressure|speed|latency|concentration|pm.?(?:10|2.?5)|aqi|level"
    "|score|rating|rank|satisfaction|nps|csat|inventory|stock|balance|population|pop|headcount"
    "|member|subscriber|(?:un)?employ(?:ed|ment|ee)?|debt|outstanding|backlog|capacity"
    "|occupancy|close|closing|asset|equity|worth|market.?cap|mrr|arr|cumulative|ytd"
    "|unit.(?:cost|value)|adr|revpar|arpu|aov",
    "취업자|실업자|부채|가격|단가|종가|주가|금리|율|률|지수|평균|기온|온도|습도|농도|재고|잔액"
    "|잔고|인구|만족도|점수|평점|순위|자산|시가총액|누적|인당|비중|시세",
)
# These make something else of an amount, as in delivery time, sales growth or cost per order.
_DOUBTS = _any_word(
    "per|log|growth|change|margin|time|duration|delay|wait|length|size|weight|age|max|maximum"
    "|minimum|peak|high|low|active|wage|salary|p?cap|gdp",
    "증감|소요|최대|최고|최소|최저|(?:[건개명평㎡실회박대톤]|시간|가구|리터|kg)당",
)
_AMOUNTS = _any_word(
    "sale|sold|revenue|turnover|gmv|order|booking|purchase|demand|(?:net|operating).income|profit"
    "|takings|proceeds|billings"
    "|spend|spending|expense|expenditure|payment|receipt|donation|export|import|shipment|delivery"
    "|deliveries|production|output|consumption|usage|generation|emission|energy|[kmg]wh|tonne|ton"
    "|litre|liter|hour|rain|rainfall|precipitation|visit|visitor|footfall|trip|ride|rider"
    "|ridership|rental|passenger|arrival|call|ticket|complaint|click|view|pageview|impression"
    "|session|request|download|signup|transaction|claim|case|admission|births|death|fatalities"
    "|casualties|injuries|injured|killed|affected|item|accident|incident|crime|quantity|qty|unit",
    "매출|판매|주문|수요|이익|비용|건수|방문|[수산용비고송수입출매]량",
)
# A total floor area is that of one house.
_EXTENTS = _any_word("area|sf|sq.?(?:ft|m)|height|width|depth", "면적")
_SIZES = _any_word("total|amount|amt|count|cnt|volume|cost", "총|금액")
# In a currency, and yet as likely a price as the takings.
_CHARGES = _any_word("fare|rent|tariff", "요금|운임|월세|임대료|임금|급여|연봉")
# The first that matches decides: a total price adds up, but a total population does not.
_SIGNS: tuple[tuple[re.Pattern[str], Sign], ...] = (
    (_SUMS, "amount"),
    (_LEVELS, "level"),
    (_DOUBTS, "unknown"),
    (_AMOUNTS, "amount"),
    (_EXTENTS, "unknown"),
    (_SIZES, "size"),
    (_CHARGES, "unknown"),
)
_NET = _any_word("net|profit|income|sum", "순|이익|합계")
_RATE = re.compile(r"/|\bper\b|당(?![가-힣])")
# Pounds may be a weight, and cents are nearly always a price.
_CURRENCY = re.compile(
    r"[$€£¥₩₹]|달러|유로|위안|루피|프랑|페소|루블|(?:^|illion |thousand )won\b"
    rf"|(?<![a-z가-힣])[km십백천만억조]*(?:{CURRENCY}|엔|[원엔]화|yen|yuan|rmb|sterling|kron[ae]r?"
    r"|(?:dollar|euro|rupee|franc|peso|ro?uble)s?)(?:k|m|mn|bn)?(?![a-z가-힣])",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"[(\[]([^()\[\]]+)[)\]]$")
# These leave the quantity what it is: sales by area, or at constant prices.
_ASIDES = r"\b(?:by|at|over|from|for|incl|including|excl|excluding)\b[\w .-]*|\bin [\w -]*prices\b"
_RECASTS = _any_word("per|average|avg|mean|median|cumulative|ytd|log", "평균|누적|당 ")
_AFTER_THE_HEAD = re.compile(r"[,(\[]| (?:to|on|of|in|with) ")
_PERIODS = ("hour", "day", "week", "month", "quarter", "year")
_BY_CAUTION: tuple[Sign, ...] = ("level", "unknown", "amount", "size")


def sign_in(name: str, label: str, unit: str, series: Sequence[str] = ()) -> Sign | None:
    """Of the name and the label, the one that speaks against a total decides.

    `series` are the names of the columns that tell the series apart.
    """
    unit = unit or _currency_after(label) or _currency_after(name)
    if _RATE.search(unit) or says_percent(words_of(unit)):
        return "level"
    named, label = _sign_of(name), re.sub(_ASIDES, "", words_of(label))
    if named == "amount":  # its label may well say what one row holds: sales per store
        rows = "|".join(re.escape(words_of(each)) for each in (*_PERIODS, *series))
        label = re.sub(rf"\bper (?:{rows})\b", "", label)
        if not (_RECASTS.search(label) or says_percent(label)):
            label = _head_of(label)  # subscriber revenue is revenue
    signs = (named, _sign_of(label), "size" if _CURRENCY.search(unit) else None)
    if "amount" in signs and "level" in signs[1:]:
        return "unknown"
    return next((each for each in _BY_CAUTION if each in signs), None)


def may_be_negative(name: str, label: str) -> bool:
    return bool(_NET.search(words_of(f"{name}; {label}")))


def _sign_of(name: str) -> Sign | None:
    words = words_of(name)
    if says_percent(words):
        return "level"
    return next((sign for pattern, sign in _SIGNS if pattern.search(words)), None)


def _head_of(words: str) -> str:
    return "".join(_AFTER_THE_HEAD.split(words)[0].split()[-1:])


def _currency_after(name: str) -> str:
    """Only in brackets, since a column that is just named for a currency is its exchange rate."""
    found = _BRACKETED.search(name)
    return found[1] if found and _CURRENCY.search(found[1]) else ""
