"""What a column's name suggests about the part that it plays."""

import re

KEY_WORDS = {"id", "pid", "uid", "uuid", "guid", "key", "code", "sku", "serial", "identifier"}
KEY_ENDINGS = ("번호", "코드", "아이디")
CODE_ENDINGS = ("code", "코드")  # of a kind of thing, as often as of one thing
NUMBERING_WORDS = {"no", "nr", "nbr", "num", "number"}
# Things that are observed again and again.
UNITS = {"subject", "subj", "patient", "participant", "person", "individual", "respondent", "nr"}
UNITS |= {"customer", "client", "user", "employee", "worker", "student", "pupil", "child", "team"}
UNITS |= {"teacher", "doctor", "rater", "judge", "player", "store", "shop", "branch", "outlet"}
UNITS |= {"firm", "company", "bank", "hospital", "clinic", "centre", "center", "site", "station"}
UNITS |= {"plant", "machine", "device", "sensor", "batch", "plot", "block", "cluster", "herd"}
UNITS |= {"litter", "animal", "rat", "mouse", "chick", "cow", "pig", "bird", "tree"}
UNITS |= {"매장", "지점", "점포", "고객", "환자", "회사", "기업", "병원", "피험자"}
# These name a place or a measure just as often, so the rows must bear them out.
LOOSE_UNITS = {"school", "class", "household", "family", "state", "province", "county", "district"}
LOOSE_UNITS |= {"region", "country", "city", "town", "village", "zip", "zipcode", "postcode"}
LOOSE_UNITS |= {"fips", "market", "product", "item", "brand", "학교", "지역", "도시", "시군구"}
# The numbers of these are codes, though neighbouring ones are often alike.
CODE_LISTS = {"zip", "zipcode", "postcode", "postal", "postalcode", "plz", "fips", "cbsa", "puma"}
CODE_LISTS |= {"naics", "sic", "isic", "nace", "isco", "icd", "drg"}
WHOSE = {*UNITS, *LOOSE_UNITS, "home", "work", "billing", "shipping", "origin", "destination"}
# These may head a measure too, such as the share of jobs in industry.
LOOSE_CODE_LISTS = {"occ", "occup", "occupation", "industry", "sector", "직종", "업종"}
ARM_WORDS = {"arm", "group", "grp", "treatment", "treat", "trt", "diet", "drug", "variety", "type"}
ARM_WORDS |= {"condition", "method", "variant", "design", "군", "집단", "그룹", "처리", "유형"}
YEAR_WORDS = {"year", "yr", "연도", "년도", "년", "연"}
PERIODS_IN_A_YEAR = dict.fromkeys(("month", "mon", "mnth", "mo", "월"), 12)
PERIODS_IN_A_YEAR |= dict.fromkeys(("quarter", "qtr", "분기"), 4)
DAY_WORDS = {"day", "일"}
WEEK_WORDS = {"week", "wk", "weekofyear", "woy", "주", "주차"}
OF_A_CALENDAR = {*YEAR_WORDS, "of", "iso", "fiscal", "calendar", "epi", "date", "name", "id"}
_PLAIN = {*PERIODS_IN_A_YEAR, *WEEK_WORDS, *OF_A_CALENDAR, *NUMBERING_WORDS}
OCCASION_WORDS = {*YEAR_WORDS, *PERIODS_IN_A_YEAR, *DAY_WORDS}
OCCASION_WORDS |= {"time", "t", "date", "period", "wave", "visit", "week", "hour", "age", "trial"}
OCCASION_WORDS |= {"days", "weeks", "months", "weekday", "season", "occasion", "session", "round"}
PERIOD_WORDS = {"t", "time", "period", "wave", "day", "week", "wk", "month", "quarter", "qtr"}
PERIOD_WORDS |= {"timestep", "주차", "일차", "회차", "시점", "주", "월", "분기"}
# What a row may be the record of. A year of hire, release or registration describes a thing.
EVENT_WORDS = {"sold", "sale", "sales", "order", "purchase", "transaction", "invoice", "booking"}
EVENT_WORDS |= {"arrival", "visit", "survey", "interview", "report", "obs", "observation", "sample"}
EVENT_WORDS |= {"판매", "거래", "주문", "조사", "기준"}
_OF_A_THING = re.compile(r"buil|birth|born|constr|found|remod|model|manuf|준공|건축|출생|설립")
# These describe a person or a thing too, but totals are also kept by them, year after year.
_OF_A_COHORT = re.compile(
    r"\b(class|grad|cohort|hire|join|enrol|matric|regist|retire|vintage|release|debut|install"
    r"|establ|[yd]ob\b)|졸업|입학|입사|학번|가입|연식|출시"
)


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def is_key(name: str) -> bool:
    """store_id, StoreID, storeid, store no., 매장번호."""
    words = words_of(name)
    if not words:
        return False
    if words[-1] in KEY_WORDS or words[0] == "id" or words[-1].endswith(KEY_ENDINGS):
        return True
    units = UNITS | LOOSE_UNITS
    endings = {"id", "code", *NUMBERING_WORDS}
    joined = "".join(words[-2:]) if words[-1] in endings else words[-1]
    return any(joined.endswith(end) and joined.removesuffix(end) in units for end in endings)


def is_unit(name: str, loosely: bool = False) -> bool:
    """Whether the column says which one of many things a row is about."""
    words = words_of(name)
    if is_key(name):
        return loosely or not words[-1].endswith(CODE_ENDINGS) or words[0] in UNITS
    stem = words[0] if words[1:] in ([], ["name"]) and words else ""
    return stem in UNITS or (loosely and stem in LOOSE_UNITS)


def is_a_code_list(name: str, loosely: bool = False) -> bool:
    """home_zip, NAICS4; and loosely, occ10. Not income_zip, which is a measure of one."""
    words = words_of(name)
    if loosely and len(words) == 1 and words[0] in LOOSE_CODE_LISTS:
        return True
    return bool(words) and words[-1] in CODE_LISTS and set(words[:-1]) <= WHOSE


def is_arm(name: str) -> bool:
    """Whether the column says which of a few alternatives a row was given."""
    words = words_of(name)
    return bool(words) and words[0] in ARM_WORDS and set(words[1:]) <= {"group", *NUMBERING_WORDS}


def is_occasion(name: str) -> bool:
    return bool(OCCASION_WORDS & set(words_of(name)))


def numbers_periods(name: str) -> bool:
    """week, week_no, time index. Not `weeks`, which is how long something took."""
    first, *rest = words_of(name) or [""]
    is_bare = set(rest) <= {"id", "index", "idx", "step", "period", *NUMBERING_WORDS}
    return first in PERIOD_WORDS and is_bare and not re.search(r"\d", name)


def may_be_a_duration(name: str) -> bool:
    return words_of(name) in (["t"], ["time"], ["period"])


def are_of_one_date(year: str, part: str) -> bool:
    """year and month, or Yr_Sold and Mo_Sold. Not year and visits_per_month."""
    own, other = set(words_of(year)), set(words_of(part))
    return bool(own & YEAR_WORDS) and own - _PLAIN == other - _PLAIN


def dates_the_row(year: str) -> bool:
    """year, or Yr_Sold. Not hire_year or dob_year."""
    return set(words_of(year)) - _PLAIN <= EVENT_WORDS


def is_about_a_thing(name: str) -> bool:
    """A date of birth or a year built does not say when the row came to be."""
    return bool(_OF_A_THING.search(name.lower()))


def names_a_cohort(year: str) -> bool:
    """class_year, or year of graduation."""
    return bool(_OF_A_COHORT.search(" ".join(words_of(year))))
