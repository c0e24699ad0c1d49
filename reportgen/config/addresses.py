"""Mail addresses and host names."""

import re
from ipaddress import ip_address
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
)

from reportgen.config.fields import (
    OneOrMore,
    Text,
)

_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_MAILBOX = re.compile(rf"({_ATOM}(?:\.{_ATOM})*)@([\w-]+(?:\.[\w-]+)*)")
_NAMED = re.compile(r'(?:"([^"]*)"|([^"<>@]*?))\s*<([^<>]*)>')


def split_address(address: str) -> tuple[str, str]:
    """The display name, possibly empty, and the mailbox in the ASCII form that SMTP carries."""
    named = _NAMED.fullmatch(address)
    mailbox = _MAILBOX.fullmatch(named[3] if named else address)
    if mailbox is None or len(address) > 254:
        raise ValueError(
            f"'{address[:80]}' is not a mail address. Write team@example.org or "
            '"Sales, Asia" <team@example.org>, with only ASCII before the @.'
        )
    name = (named[1] or named[2] or "") if named else ""
    return name, f"{mailbox[1]}@{ascii_host(mailbox[2])}"


def ascii_host(host: str) -> str:
    try:
        if host.isascii():  # the codec checks lengths, and lets an internal name keep its _
            return host.encode("idna").decode().lower()
        import idna  # Python's codec would make straße.example another domain, strasse.example

        return idna.encode(host, uts46=True).decode()
    except UnicodeError:
        raise ValueError(f"'{host[:80]}' is not a host name. Check its spelling.") from None


def _one_line(text: str) -> str:
    if re.search(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", text.strip()):
        raise ValueError("holds a line break or control character. Write it on one line.")
    return text.strip()


def _address(text: str) -> str:
    split_address(text)
    return text


def _separated(value: Any) -> Any:
    """`a; b`, as mail programs copy a list and as one variable holds it, is two addresses."""

    def parts(text: str) -> list[str]:
        return [part for part in re.findall(r'(?:"[^"]*"|[^,;])+', text) if part.strip()]

    if not isinstance(value, list):
        return value
    addresses: list[Any] = []
    for item in value:
        addresses += parts(item) if isinstance(item, str) else [item]
    return addresses


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


Line = Annotated[Text, AfterValidator(_one_line)]
Address = Annotated[Line, AfterValidator(_address)]
Addresses = Annotated[list[Address], BeforeValidator(_separated), OneOrMore]
