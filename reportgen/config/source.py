"""The `data` and `columns` sections."""

import codecs
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PrivateAttr, field_validator, model_validator

from reportgen.config.fields import (
    Duration,
    Flag,
    LocalPath,
    Secret,
    Settings,
    TableAddress,
    Text,
    Texts,
    Whole,
)
from reportgen.core.names import find_name

Decimal = Literal[".", ","]
DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
TRUTHS = {"1": "true", "0": "false"}
# The extra that brings each scheme's library.
CLOUD_EXTRAS = {"s3": "s3", "gs": "gs", "gcs": "gs", "az": "az", "abfs": "az", "abfss": "az"}


def is_cloud(place: str) -> bool:
    return _scheme_of(place) in CLOUD_EXTRAS


def _scheme_of(place: str) -> str:
    scheme, separator, _ = place.strip().lower().partition("://")
    return scheme if separator else ""


def origin_of(place: str | Path) -> dict[str, Any]:
    """The `data` key that a path or an address stands for."""
    is_address = _scheme_of(str(place)) in ("http", "https", *CLOUD_EXTRAS)
    return {"url" if is_address else "path": place}


class Sql(Settings):
    url: TableAddress = Field(description="A SQLAlchemy address, best given as ${NAME}.")
    query: Text = Field(description="One statement that reads rows.")

    _folder: Path = PrivateAttr(default_factory=Path)

    def model_post_init(self, context: Any) -> None:
        self._folder = Path((context or {}).get("folder", "."))

    @property
    def folder(self) -> Path:
        """Where a relative SQLite path starts."""
        return self._folder


class Source(Settings):
    path: LocalPath | None = Field(None, description="A file, a glob or a partitioned folder.")
    url: TableAddress | None = Field(None, description="An http, https, s3, gs or az address.")
    headers: dict[str, Secret] = Field({}, description="Sent with the requests to an http(s) url.")
    sql: Sql | None = None
    builtin: Literal["diabetes", "california_housing"] | None = None
    encoding: Text | None = Field(None, description="Such as shift_jis; detected by default.")
    delimiter: Text | None = Field(None, description="One character; detected by default.")
    decimal: Decimal | None = Field(None, description="The decimal mark; detected by default.")
    header_row: Annotated[Whole, Field(ge=1)] | None = Field(
        None, description="The line or row that holds the column names, counted from 1."
    )
    sheet: Text | None = Field(None, description="By default, the sheet that holds the target.")
    timeout: Duration = Field(timedelta(minutes=5), description="For a URL or a query.")
    max_age: Duration | None = Field(None, description="The newest date may be no older.")

    @model_validator(mode="before")
    @classmethod
    def _from_path_alone(cls, value: Any) -> Any:
        return origin_of(value) if isinstance(value, str | Path) else value

    @field_validator("path", mode="before")
    @classmethod
    def _no_address(cls, value: Any) -> Any:
        # One slash is enough, since a Path folds the two. A drive's name has one letter.
        if isinstance(value, str | Path) and re.match(r"\s*[\w+:]{2,}:/", str(value)):
            raise ValueError(
                "is an address. Give http, https, s3, gs and az addresses as data.url, and a "
                "database's as data.sql.url."
            )
        return value

    @field_validator("headers", mode="before")
    @classmethod
    def _sendable(cls, headers: Any) -> Any:
        """Checked here, since a mistake in one header would be reported with what was typed."""
        for name, value in headers.items() if isinstance(headers, dict) else ():
            if not re.fullmatch(r"[\w-]+", str(name), re.ASCII) or value is None:
                raise ValueError(
                    "should be names and values, as {Authorization: 'Bearer ${TOKEN}'}."
                )
            if not (str(value).isascii() and str(value).isprintable()):
                raise ValueError(
                    f"{name} holds a line break or a character outside ASCII. Remove it."
                )
        return headers

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "".encode(name or "utf-8")  # refuses codecs that are not for text, such as zip
            return name and codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"unknown encoding '{name}'. Try utf-8, cp949 or cp1252.") from None

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, given: str | None) -> str | None:
        delimiter = given and DELIMITER_NAMES.get(given.lower(), given)
        if delimiter and (len(delimiter) != 1 or delimiter in '"\r\n\0'):
            raise ValueError("should be one character, such as ';' in quotes, or tab or space.")
        return delimiter

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if sum(each is not None for each in (self.path, self.url, self.sql, self.builtin)) > 1:
            raise ValueError("give only one of path, url, sql and builtin.")
        if self.headers and (self.url is None or is_cloud(self.url.get_secret_value())):
            raise ValueError("headers go only with an http or https url. Remove them.")
        return self

    @property
    def has_origin(self) -> bool:
        """False where the caller must bring a DataFrame."""
        return any((self.path, self.url, self.sql, self.builtin))


class ColumnOptions(Settings):
    label: Text | None = Field(None, description="The name that readers see.")
    unit: Text | None = None
    kind: Literal["number", "category", "date"] | None = None
    missing: Texts = Field([], description="Markers that mean 'no value' in this column.")
    decimal: Decimal | None = Field(None, description="This column's decimal mark.")
    date_format: Text | None = Field(None, description="A strptime format such as %d/%m/%Y.")
    levels: dict[str, Text] = Field({}, description="The names that readers see for its levels.")
    reference: Text | None = Field(None, description="The level that others are compared with.")
    event: Text | None = Field(None, description="Of a target's two values, the one counted as 1.")
    private: Flag | None = Field(None, description="Its values are never shown. Found by default.")

    def key_of_level(self, level: str) -> str | None:
        """Under `levels`. Cells that differ in case are one level, and true is read as 1."""
        return find_name(level, self.levels) or find_name(TRUTHS.get(level, level), self.levels)

    def label_of_level(self, level: str) -> str | None:
        key = self.key_of_level(level)
        return None if key is None else self.levels[key]

    @field_validator("date_format")
    @classmethod
    def _readable_format(cls, pattern: str | None) -> str | None:
        try:
            if pattern is not None:
                datetime.strptime(datetime(2001, 2, 3, tzinfo=UTC).strftime(pattern), pattern)
            if pattern is None or re.search("%[YyGHIcxX]", pattern):
                return pattern
        except (ValueError, re.error):
            pass
        raise ValueError("should be a strptime format with a year or an hour, as '%d/%m/%Y'.")
