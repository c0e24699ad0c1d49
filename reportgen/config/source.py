"""The `data` and `columns` sections."""

import codecs
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from reportgen.config.fields import Duration, LocalPath, Secret, Section, Text, Texts, Whole

Decimal = Literal[".", ","]


class Sql(Section):
    url: Secret = Field(description="A SQLAlchemy address, best given as ${NAME}.")
    query: Text = Field(description="One statement that reads rows.")


class Source(Section):
    path: LocalPath | None = Field(None, description="A file, or a glob of files.")
    url: Secret | None = Field(None, description="An http or https address.")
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
        if isinstance(value, str | Path):
            is_url = str(value).lower().startswith(("http://", "https://"))
            return {"url" if is_url else "path": value}
        return value

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"unknown encoding '{name}'. Try utf-8, cp949 or cp1252.") from None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if sum(each is not None for each in (self.path, self.url, self.sql, self.builtin)) > 1:
            raise ValueError("give only one of path, url, sql and builtin.")
        return self

    @property
    def has_origin(self) -> bool:
        """False where the caller must bring a DataFrame."""
        return any((self.path, self.url, self.sql, self.builtin))


class ColumnOptions(Section):
    label: Text | None = Field(None, description="The name that readers see.")
    unit: Text | None = None
    kind: Literal["number", "category", "date"] | None = None
    missing: Texts = Field([], description="Markers that mean 'no value' in this column.")
    decimal: Decimal | None = Field(None, description="This column's decimal mark.")
    date_format: Text | None = Field(None, description="A strptime format such as %d/%m/%Y.")
    reference: Text | None = Field(None, description="The level that others are compared with.")
