"""How a web service's reply says that more rows follow."""

import re
from collections.abc import Iterator
from email.message import Message
from typing import Any

Envelope = dict[str, Any]  # a JSON reply's values outside its rows, by their plain key

NEXT_KEYS = (
    "next",
    "odatanextlink",
    "nextlink",
    "nexturl",
    "nextpage",
    "nextpageurl",
    "nextrecordsurl",
)
MORE_KEYS = (
    *NEXT_KEYS,
    *("hasmore", "hasnext", "hasnextpage", "exceededtransferlimit", "truncated"),
    *("nextcursor", "nexttoken", "nextpagetoken", "continuationtoken"),
)
COUNT_KEYS = (
    "count",
    "odatacount",
    "totalcount",
    "totalresults",
    "totalrecords",
    "totalitems",
    "totalelements",
    "numbermatched",
    "listtotalcount",
)
PAGE_KEYS = ("page", "pages", "perpage", "pagesize", "limit", "offset", "skip", "start")
LINK = re.compile(r'<([^>]*)>((?:[^,"<]|"[^"]*")*)')
REL_NEXT = re.compile(r'(?i);\s*rel\s*=\s*(next\b|"([^"]* )?next( [^"]*)?")')
MAX_DEPTH = 4
SOCRATA_PAGE = 1000


def envelope_of(document: Any, rows: list[Any]) -> Envelope:
    """The outermost value wins where a key occurs twice."""
    found = sorted(_entries(document, rows, depth=0), key=lambda entry: -entry[0])
    return {re.sub("[^a-z]", "", key.lower()): value for _, key, value in found}


def _entries(value: Any, rows: list[Any], depth: int) -> Iterator[tuple[int, str, Any]]:
    if value is rows or depth > MAX_DEPTH:
        return
    if isinstance(value, list):
        for item in value[:20]:
            yield from _entries(item, rows, depth + 1)
    elif isinstance(value, dict):
        if value.get("rel") == "next":
            yield depth, "next", value.get("href")
        for key, inner in value.items():
            if isinstance(inner, dict) and "href" in inner:
                yield depth, key, inner["href"]
            elif isinstance(inner, dict | list):
                yield from _entries(inner, rows, depth + 1)
            else:
                yield depth, key, inner


def next_link(headers: Message, envelope: Envelope) -> str | None:
    for target, parameters in LINK.findall(", ".join(headers.get_all("Link", []))):
        if REL_NEXT.search(parameters):
            return target
    links = [envelope[key] for key in NEXT_KEYS if isinstance(envelope.get(key), str)]
    return next((link for link in links if re.match(r"https?://|[./?]|[\w./-]+\?", link)), None)


def sign_of_more(headers: Message, envelope: Envelope, rows: int, address: str) -> str | None:
    """For a reply that has no link to follow: what shows that `rows` are not all, if anything."""
    if any(envelope.get(key) for key in MORE_KEYS):
        return "it says that more rows follow"
    totals = [envelope.get(key) for key in COUNT_KEYS] + [headers.get("X-Total-Count")]
    if any(key in envelope for key in PAGE_KEYS):  # elsewhere, a total may be a sum of amounts
        totals.append(envelope.get("total"))
    counts = [int(total) for total in map(str, totals) if total.isdecimal() and len(total) < 20]
    if counts and max(counts) > rows:
        return f"it gave {rows:,} of {max(counts):,} rows"
    sets_limit = re.search(r"(?i)(\$|%24)(limit|query)=", address)
    if "X-SODA2-Fields" in headers and rows == SOCRATA_PAGE and not sets_limit:
        return f"Socrata gives {SOCRATA_PAGE:,} rows unless the address has a $limit"
    return None
