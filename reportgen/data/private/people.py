"""Whether a column's values are people's names."""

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
_MORE_GIVEN_NAMES = """
    ahmed albert alexander ali amit ana andrea anita antonio arthur ashley benjamin brandon brenda
    bruce carl carmen catherine christine claire craig cynthia dan dave deborah debra dennis diana
    diane douglas elena ellen ethan fatima fred gregory hans heather ian isabel ivan janet jean
    jeffrey jeremy jerry jonathan jorge julie justin katherine kathleen keith kelly kimberly kyle
    larry lauren liam louis lucy luke marco marie martha martin megan miguel muhammad natalie
    nathan nicholas nick noah omar pamela patrick pedro philip pierre priya rahul raj ralph raymond
    roger roy ruth samantha samuel sara sean shirley simon sofia sophia sophie stephanie teresa tim
    tina todd tony tyler victor vincent walter wayne wei wendy yuki
"""
_FAMILY_NAMES = """
    kim lee choi jung smith jones garcia nguyen wang chen johnson williams miller davis rodriguez
    martinez hernandez lopez gonzalez wilson anderson taylor moore jackson perez thompson harris
    sanchez clark ramirez lewis robinson walker allen wright torres flores adams nelson baker
    rivera campbell mitchell carter roberts evans murphy patel singh kumar khan shah li zhang liu
    yang huang wu kang cho yoon jang lim han shin kwon hwang tanaka suzuki sato schmidt silva doe
"""
_GIVEN = frozenset(f"{_GIVEN_NAMES} {_MORE_GIVEN_NAMES} mr mrs ms miss dr prof".split())
_FAMILY = frozenset(_FAMILY_NAMES.split())
_WORDS = _GIVEN | _FAMILY
# Under a bare `name`, the longer lists would take in storms and museums.
_TITLES_AND_SURNAMES = "mr mrs ms miss dr kim lee choi jung smith jones garcia nguyen wang chen"
_COMMONEST = frozenset(f"{_GIVEN_NAMES} {_TITLES_AND_SURNAMES}".split())
_PLACES = frozenset({"san", "st", "saint", "santa", "fort", "port", "lake", "mount"})
_SURNAME = "[김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남심노하곽성차주우구민]"
_SYLLABLE = (
    "[가건경광규균근기길나남다대덕도동란래리림만명미민범병보복빈상서석선섭성세소솔수숙순승시식"
    "아애연열영예옥완용우욱운웅원유윤율은인일자재정종주준중지진찬창채철춘태하한해혁현형혜호홍화환"
    "효훈희]"
)
_KOREAN = re.compile(rf"{_SURNAME}(?:{_SYLLABLE}[가-힣]|[가-힣]{_SYLLABLE})")
_PLAINLY_KOREAN = re.compile(rf"{_SURNAME}(?:{_SYLLABLE}{{2}}|[*○O]{_SYLLABLE})")
_KOREAN_PLACE = re.compile(".*[시군구점역동도]")
# A short list knows only some of any group of people.
SHARE_KNOWN, SHARE_KOREAN = 0.15, 0.6
SHARE_FULL, SHARE_PLAIN = 0.25, 0.5
SHARE_SURE = 0.02


def are_peoples_names(texts: list[str]) -> bool:
    """Under a header that leads one to expect them."""
    known = sum(not _COMMONEST.isdisjoint(re.findall(r"\w+", text.lower())) for text in texts)
    korean = sum(bool(_KOREAN.fullmatch(t)) and not _KOREAN_PLACE.fullmatch(t) for t in texts)
    return (
        known >= max(SHARE_KNOWN * len(texts), min(2, len(texts)))
        or korean >= SHARE_KOREAN * len(texts)
        or are_plainly_names(texts)
    )


def are_plainly_names(texts: list[str]) -> bool:
    """Under a header that may as well stand over cities, firms or kinds."""
    fewest = min(2, len(texts))
    full = sum(map(_is_full_name, texts))
    short = sum(text.lower() in _WORDS or _is_korean_name(text) for text in texts)
    return full >= max(fewest, SHARE_FULL * len(texts)) or full + short >= max(
        fewest, SHARE_PLAIN * len(texts)
    )


def are_surely_names(texts: list[str]) -> bool:
    """Under any header. Brands and schools are named after people too, but after rarer ones."""
    full = [text for text in texts if _is_full_name(text[:100])]
    sure = sum(map(_is_common_name, full))
    return len(full) >= SHARE_FULL * len(texts) and sure >= max(2, SHARE_SURE * len(texts))


def _is_common_name(text: str) -> bool:
    """A common given name and a common family name, in either order, and at most initials."""
    words = [word for word in re.findall(r"[^\W\d_]+", text.lower()) if len(word) > 1]
    return len(words) == 2 and not (_GIVEN.isdisjoint(words) or _FAMILY.isdisjoint(words))


def _is_full_name(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text.lower())
    if not 2 <= len(words) <= 5 or words[0] in _PLACES:
        return False
    if "," in text and (words[0] in _FAMILY or words[1] in _GIVEN):
        return True
    return words[0] in _GIVEN or words[-1] in _FAMILY


def _is_korean_name(text: str) -> bool:
    name = re.split(r"[ (/]", text)[0]  # before a title or a team
    return bool(_PLAINLY_KOREAN.fullmatch(name)) and not name.endswith(("시", "도"))
