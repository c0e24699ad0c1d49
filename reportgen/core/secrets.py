"""Keeping secrets out of messages, logs and stored configs."""

import re
from collections.abc import Collection, Iterable, Iterator
from urllib.parse import unquote, unquote_plus

MASK = "***"
DISTINCTIVE = 12  # a text this long does not turn up inside another word by chance
SHORTEST_TOKEN = 8
_URL_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
_BARE_LOGIN = re.compile(r"(?<=\w\w:)\w[^\s/\\:@]*@")
_URL_QUERY = re.compile(r"(://[^\s?]*)\?[^\s'\"]*")
_PASSWORD_OPTION = re.compile(r"(?i)\b(pwd|password)=(\{[^}]*\}|[^;&\s]+)")
_SECRET_OPTION = re.compile(r"(?i)(?:pwd|password|secret|token|key|sig)=(\{[^}]*\}|[^;&]+)")

_ADDRESS = re.compile(r"(?s)\s*([A-Za-z][\w+.:-]+)://(.*?)\s*")
_HOST = re.compile(r"([\w.-]*|\[[\dA-Fa-f:.]+\])(:\d{1,5})?")
_PLAIN_NAME = re.compile(r"[\w .*()-]{1,64}")
_TABLE_FILE = re.compile(
    r"(?i).+\.([ct]sv|txt|data?|jsonl?|xls[xmb]?|ods|parquet|arff|html?|dta|z?sav|sas7bdat|xpt"
    r"|gz|bz2|xz|zst|zip)"
)
_TOKEN = re.compile(r"[A-Za-z\d]{16}|(\d[A-Za-z]+\d.*){2}")
_WEB = ("http", "https")


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    """`text` without the given secrets, and without the login and query of any address in it."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        if len(secret) >= DISTINCTIVE:
            text = text.replace(secret, MASK)
        else:  # masking a one-letter password inside words would spell it out
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", MASK, text)
    text = _URL_LOGIN.sub(f"{MASK}@", text)
    text = _BARE_LOGIN.sub(f"{MASK}@", text)
    text = _PASSWORD_OPTION.sub(rf"\1={MASK}", text)
    return _URL_QUERY.sub(rf"\1?{MASK}", text)


def is_address(text: str) -> bool:
    return _ADDRESS.fullmatch(text) is not None


def public_name(address: str, from_environment: Collection[str] = ()) -> str:
    """All that is ever shown of an address: its scheme, its host and, if safe, its last name."""
    parts = _ADDRESS.fullmatch(address)
    if not parts:
        return MASK
    scheme = parts[1].lower().partition("+")[0]
    place = re.split("[?#]", _after_login(scheme, parts[2]))[0]
    host, _, path = place.partition("/")
    if not _HOST.fullmatch(host):
        return f"{scheme}://{MASK}"
    folders, _, last = unquote(path).rstrip("/").rpartition("/")
    if not last:
        return f"{scheme}://{host}"
    is_safe = _PLAIN_NAME.fullmatch(last) and not _TOKEN.search(last)
    if is_safe and scheme in _WEB:  # where knowing the path may be all the login that there is
        given = map(unquote, from_environment)
        is_given = any(last in value or value in last for value in given if value)
        is_safe = _TABLE_FILE.fullmatch(last) and not is_given
    if not is_safe:
        return f"{scheme}://{host}/..."
    return f"{scheme}://{host}/.../{last}" if folders else f"{scheme}://{host}/{last}"


def _after_login(scheme: str, rest: str) -> str:
    """The mask, where it is unclear where the password ends."""
    authority = re.split("[/?#]", rest)[0]
    tail = rest.removeprefix(authority)
    if "@" not in tail or ":" not in authority:
        return authority.rpartition("@")[2] + tail
    login, _, place = rest.rpartition("@")
    return MASK if scheme in _WEB or "?" in login else place


def holds_secret(address: str) -> bool:
    return redact(address, secrets_in(address)) != address


def secrets_in(address: str) -> set[str]:
    """The passwords, keys and tokens in an address, as written and as meant."""
    found = set(re.findall(r"://[^/:@]*:([^@]+)@", address))
    found |= set(re.findall(r"://[^/:@]*:(.+)@", address))
    for spelling in (address, unquote_plus(address)):
        found |= {value.strip("{}") for value in _SECRET_OPTION.findall(spelling)}
    found |= set(_possible_tokens(address))
    return found | set(map(unquote, found))


def _possible_tokens(address: str) -> Iterator[str]:
    """A server may quote any one part of an address. Plain words would mask columns' names."""
    scheme, _, rest = address.strip().partition("://")
    if scheme.lower() not in _WEB:  # a database's or a bucket's path grants nothing
        path = re.split("[?#;]", _after_login(scheme, rest))[0].partition("/")[2]
        rest = rest.replace(f"/{path}", "/")
    name = public_name(address)
    for piece in re.split("[/?#&;=:@]", rest):
        is_word = re.fullmatch(r"[A-Z]?[a-z_]+", piece) and not _TOKEN.search(piece)
        if len(piece) >= SHORTEST_TOKEN and not is_word and unquote(piece) not in name:
            yield piece
