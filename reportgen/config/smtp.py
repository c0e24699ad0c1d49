"""The `email.smtp` section."""

import re
from datetime import timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    field_validator,
    model_validator,
)

from reportgen.config.addresses import Line, ascii_host, is_loopback
from reportgen.config.fields import (
    LocalPath,
    Secret,
    Settings,
    Whole,
    typed,
)
from reportgen.config.retrying import Retrying, Wait
from reportgen.config.web_address import safe_address

USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}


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
        return safe_address(url)

    @model_validator(mode="after")
    def _some_proof(self) -> Self:
        if not (self.client_secret or self.refresh_token):
            raise ValueError("needs a client_secret or a refresh_token. Give one, or both.")
        return self


class Smtp(Retrying):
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
    timeout: Wait = Field(
        timedelta(seconds=30), description="The wait for each reply but that to the message itself."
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
        return ascii_host(host)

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
