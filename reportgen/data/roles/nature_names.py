"""What a target's name or unit says about whether its values add up, in English and Korean."""

import re
from typing import Literal

from reportgen.core.dated import Nature

# size: the word may as well head a stock or a price, so the rows must not contradict it.
Sign = Nature | Literal["size"]


def _any_word(english: str, korean: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{english})s?(?![a-z])|{korean}")


_SUMS = _any_word(
    "total.price|sum|new.(?:member|subscriber|employee|user|customer|account)", "합계|신규"
)
_LEVELS = _any_word(
    "price|rate|ratio|share|percent|pct|index|average|avg|mean|median|per.?cap(?:ita)?|temp"
    "|temperature|humidity|pressure|speed|latency|concentration|pm.?(?:10|2.?5)|aqi|level"
    "|score|rating|rank|satisfaction|nps|csat|inventory|stock|balance|population|pop|headcount"
    "|member|subscriber|(?:un)?employ(?:ed|ment|ee)?|debt|outstanding|backlog|capacity"
    "|occupancy|close|closing|asset|equity|worth|market.?cap|mrr|arr|cumulative|ytd"
    "|unit.(?:cost|value)",
    "%|취업자|실업자|부채|가격|단가|종가|주가|금리|율|률|지수|평균|기온|온도|습도|농도|재고|잔액"
    "|잔고|인구|만족도|점수|평점|순위|자산|시가총액|누적|인당",
)
# These make something else of an amount, as in delivery time, sales growth or cost per order.
_DOUBTS = _any_word(
    "per|log|growth|change|margin|time|duration|delay|wait|length|size|weight|age|max|maximum"
    "|minimum|peak|high|low|active|wage|salary|p?cap|gdp",
    "증감|소요|최대|최고|최소|최저",
)
_AMOUNTS = _any_word(
    "sale|sold|revenue|turnover|gmv|order|booking|purchase|demand|(?:net|operating).income|profit"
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
# The first that matches decides: a total price adds up, but a total population does not.
_SIGNS: tuple[tuple[re.Pattern[str], Sign], ...] = (
    (_SUMS, "amount"),
    (_LEVELS, "level"),
    (_DOUBTS, "unknown"),
    (_AMOUNTS, "amount"),
    (_EXTENTS, "unknown"),
    (_SIZES, "size"),
)
_NET = _any_word("net|profit|income|sum", "순|이익|합계")
_RATE = re.compile(r"^%$|/|\bper\b")
_CURRENCY = re.compile("[$€£¥₩₹원]|USD|EUR|GBP|JPY|KRW")


def sign_in(name: str, unit: str) -> Sign | None:
    if _RATE.search(unit):
        return "level"
    for pattern, sign in _SIGNS:
        if pattern.search(_words(name)):
            return sign
    return "size" if _CURRENCY.search(unit) else None


def may_be_negative(name: str) -> bool:
    return bool(_NET.search(_words(name)))


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
