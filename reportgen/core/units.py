"""What a column's unit, name or label says its numbers are, in English and Korean."""

import re

_PERCENT = r"%|％|(?<![a-z])per cent(?![a-z])|percent(?!ile)|pct|퍼센트|백분율"
# A figure within a name, as in "2% milk" or "top 10 pct sales", but not in "over_65_pct".
_FIGURE = re.compile(
    rf"\d(?:[%％]|퍼센트)|(?<![a-z\d])\d{{1,3}}[ _-]?(?:{_PERCENT})(?=[ _-]+[^\W_])"
)
_SHARE = re.compile("share|proportion|fraction|percentile|비율|점유율")


def words_of(name: str) -> str:
    """In lower case, with camelCase parted, and without any percentage that it only quotes."""
    return _FIGURE.sub(" ", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())


def description(name: str, label: str, unit: str) -> str:
    """The words to judge by. A unit overrules the names: a `rate` in dollars is no percentage."""
    return words_of(unit or f"{name}; {label}")


def says_percent(words: str) -> bool:
    return bool(re.search(_PERCENT, words))


def says_share(words: str) -> bool:
    return says_percent(words) or bool(_SHARE.search(words))
