"""The `by` section."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from reportgen.config.fields import Settings, Text, Whole


class By(Settings):
    column: Text = Field(description="Each of its values gets a report of its own.")
    limit: Annotated[Whole, Field(ge=1)] = Field(500, description="More values are refused.")
    min_rows: Annotated[Whole, Field(ge=3)] = Field(
        20, description="A segment with fewer rows gets no report. With `forecast`, 6 by default."
    )

    @model_validator(mode="before")
    @classmethod
    def _from_column_alone(cls, value: Any) -> Any:
        if isinstance(value, list):
            raise ValueError("takes one column. Join the columns into one in the table.")
        return value if isinstance(value, dict | By) else {"column": value}
