"""The `notify` section: the chat channels and webhooks that a run is posted to."""

import hashlib
import re
from datetime import timedelta
from itertools import combinations
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, SecretStr, field_validator, model_validator

from reportgen.config.addresses import Line
from reportgen.config.fields import OneOrMore, PublicAddress, Secret
from reportgen.config.retrying import Retrying, Wait
from reportgen.config.web_address import is_web_address, safe_address

Service = Literal["slack", "teams", "webhook"]
RUN_ID = "{run_id}"
MAX_HOOKS = 20
LONGEST_LINK = 2000


def _webhook(address: SecretStr) -> SecretStr:
    return SecretStr(safe_address(address.get_secret_value().strip()))


Webhook = Annotated[Secret, AfterValidator(_webhook)]


class Hook(Retrying):
    slack: Webhook | None = Field(None, description="An incoming webhook's address, as ${NAME}.")
    teams: Webhook | None = Field(None, description="A Workflows webhook's address, as ${NAME}.")
    webhook: Webhook | None = Field(None, description="An address that takes JSON, as ${NAME}.")
    name: Annotated[Line, Field(max_length=60)] | None = Field(
        None, description="What messages and the history call this channel."
    )
    send: Literal["reports", "alerts", "both"] = Field(
        "reports", description="Alerts tell of failures and held reports."
    )
    link: Annotated[PublicAddress, Field(max_length=LONGEST_LINK)] | None = Field(
        None, description=f"Where readers can open the report. May hold {RUN_ID}."
    )
    when: Literal["always", "changed"] = Field(
        "always", description="With changed, a run in which nothing changed is not posted."
    )
    timeout: Wait = Field(timedelta(seconds=30), description="The wait for the service's answer.")

    @property
    def service(self) -> Service:
        return self._services[0]

    @property
    def _services(self) -> list[Service]:
        return [each for each in get_args(Service) if getattr(self, each) is not None]

    @property
    def address(self) -> str:
        return getattr(self, self.service).get_secret_value()

    @property
    def label(self) -> str:
        """Stored in place of the address. A position in the list would change with its order."""
        fingerprint = hashlib.sha256(self.address.encode()).hexdigest()[:6]
        return f"{self.service} ({self.name or fingerprint})"

    @property
    def takes_reports(self) -> bool:
        return self.send != "alerts"

    @property
    def takes_alerts(self) -> bool:
        return self.send != "reports"

    @field_validator("link")
    @classmethod
    def _opens_in_a_browser(cls, link: str | None) -> str | None:
        if link is None:
            return None
        link = link.strip()
        if not (is_web_address(link) and link.isprintable()):
            raise ValueError("should be an http or https address, without a login.")
        if re.search("[{}]", link.replace(RUN_ID, "")):
            raise ValueError(f"has only the placeholder {RUN_ID}. Write a brace as %7B or %7D.")
        return link

    @model_validator(mode="after")
    def _one_service(self) -> Self:
        if not self._services:
            raise ValueError("needs slack, teams or webhook, with the address to post to.")
        if len(self._services) > 1:
            raise ValueError(f"has {' and '.join(self._services)}. Start each with its own dash.")
        if not self.takes_reports and (self.link or self.when == "changed"):
            raise ValueError("`link` and `when` are for reports. Remove them, or set send: both.")
        return self


def _each_once(hooks: list[Hook]) -> list[Hook]:
    for (first, one), (second, other) in combinations(enumerate(hooks), 2):
        both = f"notify[{first}] and notify[{second}]"
        if one.address != other.address:
            if one.label.lower() == other.label.lower():
                raise ValueError(f"{both} have the same name. Give each its own.")
        elif one.service == other.service and {one.send, other.send} != {"reports", "alerts"}:
            raise ValueError(f"{both} have the same address, and would post twice. Keep one.")
    return hooks


Hooks = Annotated[list[Hook], Field(max_length=MAX_HOOKS), AfterValidator(_each_once), OneOrMore]
