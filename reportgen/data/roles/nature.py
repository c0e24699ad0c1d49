"""Whether a forecast's target is an amount that adds up, or a level that does not."""

import re

import numpy as np

from reportgen.config.schema import Config
from reportgen.core.dated import DatedRows, Nature
from reportgen.core.table import Floats


def _any_word(english: str, korean: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{english})s?(?![a-z])|{korean}")


# The first that matches decides: a total price adds up, but a total population does not.
NAMES: tuple[tuple[re.Pattern[str], Nature], ...] = (
    (_any_word("total.price|sum|new.(?:member|subscriber|employee)", "합계"), "amount"),
    (
        _any_word(
            "price|rate|ratio|share|percent|pct|index|average|avg|mean|median|per.capita|temp"
            "|temperature|humidity|pressure|speed|latency|concentration|pm.?(?:10|2.?5)|aqi|level"
            "|score|rating|satisfaction|nps|csat|inventory|stock|balance|population|pop|headcount"
            "|member|subscriber|(?:un)?employ(?:ed|ment|ee)?|debt|outstanding|backlog|capacity"
            "|occupancy|close|closing",
            "%|취업자|실업자|부채|가격|단가|종가|율|률|지수|평균|기온|온도|습도|농도|재고|잔액|인구"
            "|만족도|점수|평점",
        ),
        "level",
    ),
    (
        _any_word(
            "total|amount|amt|count|quantity|qty|unit|volume|sale|sold|revenue|turnover|gmv|order"
            "|booking|demand|income|profit|cost|spend|spending|expense|expenditure|payment|export"
            "|import|shipment|delivery|deliveries|production|output|consumption|usage|generation"
            "|energy|[kmg]wh|tonne|ton|litre|liter|hour|rain|rainfall|precipitation|visit|visitor"
            "|trip|ride|passenger|arrival|call|ticket|click|view|signup|transaction|claim|case"
            "|admission|birth|death",
            "총|매출|판매|주문|수요|이익|비용|금액|건수|방문|[수산용비고송수입출매]량",
        ),
        "amount",
    ),
)
CURRENCY = re.compile("[$€£¥₩₹원]|USD|EUR|GBP|JPY|KRW")
REGULAR, NEAR = 0.6, 0.15  # of the steps in time, and how far one may be from the usual
OF_CHANCE = 0.3  # of the variance that counting alone gives


def nature_of(config: Config, rows: DatedRows) -> Nature:
    """By the config, then the name, the unit and the rows."""
    assert config.forecast is not None
    if config.forecast.combine:
        return "amount" if config.forecast.combine == "sum" else "level"
    target, options = rows.target, config.columns.get(rows.target.name)
    unit = (options and options.unit) or target.reading.symbol or ""
    if unit == "%":
        return "level"
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", target.name).lower()
    for pattern, nature in NAMES:
        if pattern.search(name):
            return nature
    keys = [rows.days, *(each.values for each in rows.per)]
    known = np.flatnonzero(np.isfinite(rows.days) & ~target.missing())
    order = known[np.lexsort([key[known] for key in keys])]
    follows = np.ones(len(order[1:]), bool)
    for column in rows.per:
        follows &= np.diff(column.values[order]) == 0
    if CURRENCY.search(unit) or _are_counts(target.values[order], follows):
        return "amount"
    return "amount" if _are_events(np.diff(rows.days[order])[follows]) else "unknown"


def _are_counts(values: Floats, follows: np.ndarray) -> bool:
    """Events come by chance, so a count jumps about more than a score or a stock of its size."""
    if not len(values) or (values % 1).any() or values.min() < 0:
        return False
    # Of independent counts, a second difference has six times the mean as its variance.
    bends = np.diff(values, 2)[follows[1:] & follows[:-1]]
    return bool(values.max() <= 1 or bends @ bends > OF_CHANCE * 6 * values.mean() * len(bends))


def _are_events(steps: Floats) -> bool:
    """Readings come at even steps, and as many each time. `steps` are from row to row."""
    moves = np.flatnonzero(steps > 0)
    if len(moves) < 2:
        return False
    spacings = steps[moves], np.diff(moves)
    return any(np.mean(abs(each / np.median(each) - 1) < NEAR) < REGULAR for each in spacings)
