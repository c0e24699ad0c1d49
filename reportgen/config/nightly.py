"""The `email` and `schedule` sections."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from string import Formatter
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    TypeAdapter,
    ValidationInfo,
    field_validator,
)

from reportgen.config.addresses import Address, Addresses, Line, split_address
from reportgen.config.fields import (
    Duration,
    LocalPath,
    OneOrMore,
    Settings,
    Text,
)
from reportgen.config.smtp import Smtp
from reportgen.core.formats import Format
from reportgen.core.names import suggest

SUBJECT_FIELDS = ("title", "date", "target", "best", "rmse", "r2", "verdict", "run_id")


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
