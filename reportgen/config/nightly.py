"""The `email` and `schedule` sections."""

from typing import Annotated, Literal

from pydantic import Field

from reportgen.config.fields import LocalPath, OneOrMore, Secret, Section, Text, Texts, Whole

SUBJECT_FIELDS = ("title", "date", "target", "best", "rmse", "r2", "verdict", "run_id")


class Smtp(Section):
    host: Text
    port: Annotated[Whole, Field(ge=1, le=65535)] | None = None
    security: Literal["starttls", "tls", "none"] = "starttls"
    username: Secret | None = None
    password: Secret | None = None
    ca_file: LocalPath | None = None


class Email(Section):
    smtp: Smtp
    sender: Text = Field(alias="from")
    to: Texts
    cc: Texts = Field([])
    bcc: Texts = Field([])
    alert_to: Texts = Field([])
    when: Literal["always", "changed"] = "always"
    subject: Text = "{title} ({date})"
    attach: Annotated[list[Literal["pdf", "html", "xlsx"]], OneOrMore] = Field(["pdf"])


class Schedule(Section):
    cron: Text
    timezone: Text | None = None
