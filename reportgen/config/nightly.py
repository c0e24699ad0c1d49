"""The `email` and `schedule` sections."""

import re
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from string import Formatter
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationInfo,
    field_validator,
    model_validator,
)

from reportgen.config.fields import (
    Duration,
    LocalPath,
    OneOrMore,
    Secret,
    Settings,
    Text,
    Whole,
    typed,
)
from reportgen.core.formats import Format
from reportgen.core.names import suggest

SUBJECT_FIELDS = ("title", "date", "target", "best", "rmse", "r2", "verdict", "run_id")
USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}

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
    return name, f"{mailbox[1]}@{_ascii_host(mailbox[2])}"


def _ascii_host(host: str) -> str:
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


class OAuth2(Settings):
    token_url: Line = Field(description="The provider's https address for tokens.")
    client_id: Line = Field(description="The id of the app that you registered there.")
    client_secret: Secret | None = Field(None, description="Best given as ${NAME}.")
    refresh_token: Secret | None = Field(
        None, description="Best given as ${NAME}. Without one, client credentials are used."
    )
    scope: Line | None = Field(None, description="Such as https://outlook.office365.com/.default.")

    @field_validator("token_url")
    @classmethod
    def _safe_address(cls, url: str) -> str:
        try:
            parts = urlsplit(url)
            is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_sound = False
        if not (is_sound and re.fullmatch(r"[!-~]+", url)) or "@" in parts.netloc:
            raise ValueError("should be an https address, in ASCII and without a login.")
        if parts.scheme == "http" and not is_loopback(parts.hostname or ""):
            raise ValueError("the secret would travel in clear. Use https.")
        return url

    @model_validator(mode="after")
    def _some_proof(self) -> Self:
        if not (self.client_secret or self.refresh_token):
            raise ValueError("needs a client_secret or a refresh_token. Give one, or both.")
        return self


class Smtp(Settings):
    host: Line = Field(description="The mail server's name or IP address.")
    port: Annotated[Whole, Field(ge=1, le=65535)] | None = Field(
        None, description="By default 587 for starttls, 465 for tls and 25 for none."
    )
    security: Literal["starttls", "tls", "none"] = Field(
        "starttls", description="By default tls on port 465, and starttls on any other."
    )
    username: Secret | None = Field(None, description="Best given as ${NAME}.")
    password: Secret | None = Field(None, description="Best given as ${NAME}.")
    oauth2: OAuth2 | None = Field(None, description="A login by token, in place of a password.")
    ca_file: LocalPath | None = Field(None, description="A private CA's certificate, as PEM.")
    timeout: Duration = Field(
        timedelta(seconds=30), description="The wait for each reply but that to the message itself."
    )
    retries: Annotated[Whole, Field(ge=0, le=10)] = Field(
        3, description="Further tries, within one run, after a temporary failure."
    )
    retry_wait: Duration = Field(
        timedelta(seconds=2), description="The wait before the first retry; it doubles each time."
    )

    @property
    def effective_port(self) -> int:
        return self.port or USUAL_PORTS[self.security]

    @model_validator(mode="before")
    @classmethod
    def _tls_on_its_port(cls, values: Any) -> Any:
        if isinstance(values, dict) and typed(values.get("port")) == USUAL_PORTS["tls"]:
            return {"security": "tls", **values}
        return values

    @field_validator("host")
    @classmethod
    def _bare_host(cls, host: str) -> str:
        if not re.fullmatch(r"[\w.-]+|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*", host):
            raise ValueError("should be a name alone, such as smtp.example.org. Use `port` too.")
        return _ascii_host(host)

    @field_validator("timeout", "retry_wait")
    @classmethod
    def _within_an_hour(cls, wait: timedelta) -> timedelta:
        if not timedelta(0) < wait <= timedelta(hours=1):
            raise ValueError("should be more than 0s and at most 1h.")
        return wait

    @model_validator(mode="after")
    def _safe_login(self) -> Self:
        if self.password and self.oauth2:
            raise ValueError("has both a password and oauth2. Keep one.")
        if bool(self.username) != bool(self.password or self.oauth2):
            raise ValueError(
                "a login needs a username, and a password or oauth2. Give both, or neither."
            )
        if self.oauth2 and self.username and not self.username.get_secret_value().isascii():
            raise ValueError("with oauth2, the username is the mailbox. Write it in ASCII.")
        if self.username and self.security == "none" and not is_loopback(self.host):
            raise ValueError(
                f"the {'token' if self.oauth2 else 'password'} would travel to {self.host} in "
                "clear. Set security to starttls or tls."
            )
        return self


class Email(Settings):
    smtp: Smtp
    sender: Address = Field(alias="from", description="The sender's address.")
    to: Addresses = Field(description="Who gets the report.")
    cc: Addresses = Field([], description="Who gets a copy.")
    bcc: Addresses = Field([], description="Who gets a copy, unseen by the others.")
    to_by: dict[str, Addresses] | LocalPath | None = Field(
        None, description="Each segment's readers by its value, or the path of a table of them."
    )
    alert_to: Addresses = Field(
        [], description="Who hears of failures and held reports; by default, the sender."
    )
    when: Literal["always", "changed"] = Field(
        "always", description="With changed, a run in which nothing changed is not mailed."
    )
    subject: Line = Field(
        "{title} ({date})", description=f"May hold, in braces: {', '.join(SUBJECT_FIELDS)}."
    )
    attach: Annotated[list[Format], OneOrMore] = Field(
        ["pdf"], description="Which of output.formats to attach."
    )

    @property
    def sender_mailbox(self) -> str:
        return split_address(self.sender)[1]

    @property
    def sender_domain(self) -> str:
        return self.sender_mailbox.rpartition("@")[2]

    @property
    def alerted(self) -> list[str]:
        """Without `alert_to` the sender is told, as it would be of a bounce."""
        return self.alert_to or [self.sender]

    def for_segment(self, readers: list[str]) -> Self:
        """Whoever gets the overview appears in no header of a segment's mail."""
        return self.model_copy(update={"to": readers, "cc": [], "bcc": [], "to_by": None})

    @field_validator("to_by", mode="wrap")
    @classmethod
    def _listed_or_in_a_table(cls, value: Any, _: Any, info: ValidationInfo) -> Any:
        """Only the form that was meant, or a mistake would be reported once for each."""
        if isinstance(value, dict):
            by_text = {str(key): addresses for key, addresses in value.items()}
            return TypeAdapter(dict[str, Addresses]).validate_python(by_text)
        if isinstance(value, str | Path):
            return TypeAdapter(LocalPath).validate_python(value, context=info.context)
        raise ValueError("should be values and addresses, as {North: a@example.org}, or a path.")

    @field_validator("to")
    @classmethod
    def _someone(cls, addresses: list[str]) -> list[str]:
        if not addresses:
            raise ValueError("names nobody. Give at least one address.")
        return addresses

    @field_validator("subject")
    @classmethod
    def _known_placeholders(cls, subject: str) -> str:
        try:
            pieces = list(Formatter().parse(subject))
        except ValueError:
            raise ValueError("has an unmatched brace. Write {{ or }} for a brace itself.") from None
        for _, name, style, conversion in pieces:
            if name is not None and name not in SUBJECT_FIELDS:
                raise ValueError(f"has no placeholder {{{name}}}. {suggest(name, SUBJECT_FIELDS)}")
            if style or conversion:
                raise ValueError(f"placeholders take no format. Write {{{name}}} alone.")
        return subject


class Schedule(Settings):
    cron: Text = Field(description="Minute, hour, day of month, month and day of week, in quotes.")
    timezone: Line | None = Field(None, description="Such as Asia/Seoul; by default the machine's.")
    timeout: Duration = Field(
        timedelta(hours=2), description="A scheduled run that takes longer is stopped and reported."
    )

    @field_validator("cron")
    @classmethod
    def _five_fields(cls, cron: str) -> str:
        from cronsim import CronSim, CronSimError

        remedy = 'Give minute, hour, day of month, month and day of week: "0 2 * * *" is 02:00.'
        if len(cron.split()) != 5 or not cron.isascii():
            raise ValueError(f"should have five fields. {remedy}")
        try:
            next(CronSim(cron, datetime.now(UTC)))
        except (CronSimError, ValueError) as error:
            raise ValueError(f"{str(error).lower()}. {remedy}") from None
        except StopIteration:
            raise ValueError(f"names a day that never comes. {remedy}") from None
        return " ".join(cron.split())

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        from zoneinfo import ZoneInfo, available_timezones

        try:
            return name and ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            zones = sorted(available_timezones())
            in_city = [zone for zone in zones if zone.lower().endswith(f"/{name}".lower())]
            hint = suggest(in_city[0] if in_city else str(name), zones)
            raise ValueError(f"'{name}' is not a time zone. {hint}") from None

    @field_validator("timeout")
    @classmethod
    def _positive(cls, timeout: timedelta) -> timedelta:
        if timeout <= timedelta(0):
            raise ValueError("should be more than 0s.")
        return timeout
