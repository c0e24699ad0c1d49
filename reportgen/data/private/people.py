"""Whether the values under a bare `name` are people's names."""

import re

_GIVEN_NAMES = """
    aaron adam alan alex alice amanda amy andrew angela ann anna anne anthony barbara ben betty
    bill bob brian carlos carol charles chris christopher daniel david donald donna dorothy edward
    elizabeth emily emma eric frank gary george grace hannah harry helen henry jack jacob james
    jane jason jeff jennifer jessica jim joe john jose joseph joshua juan julia karen kate kenneth
    kevin laura linda lisa luis margaret maria mark mary matt matthew melissa michael michelle mike
    mohammed nancy nicole olivia patricia paul peter rachel rebecca richard robert ronald ryan sam
    sandra sarah scott sharon stephen steve steven susan thomas timothy tom william
"""
_TITLES_AND_SURNAMES = "mr mrs ms miss dr kim lee choi jung smith jones garcia nguyen wang chen"
_WORDS = frozenset(f"{_GIVEN_NAMES} {_TITLES_AND_SURNAMES}".split())
_KOREAN = re.compile(
    "[김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남심노하][가-힣]{2}"
)
_KOREAN_PLACE = re.compile(".*[시군점역동]")
# A short list knows only some of any group of people.
SHARE_KNOWN, SHARE_KOREAN = 0.15, 0.6


def are_peoples_names(texts: list[str]) -> bool:
    known = sum(not _WORDS.isdisjoint(re.findall(r"\w+", text.lower())) for text in texts)
    korean = sum(bool(_KOREAN.fullmatch(t)) and not _KOREAN_PLACE.fullmatch(t) for t in texts)
    return known >= SHARE_KNOWN * len(texts) or korean >= SHARE_KOREAN * len(texts)
