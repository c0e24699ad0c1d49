"""Field types that the config's sections share."""

import os
import re
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, NewType

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationInfo,
    WithJsonSchema,
)

from reportgen.core.secrets import MASK, public_name


class Spelled(str):
    """A scalar as it was typed, with its YAML value: `007` is a column's name or the number 7."""

    value: Any


class SecretAddress(SecretStr):
    """Where a table comes from: a secret with a name that reports and messages may show."""

    name = MASK


# For readers to open. Unlike other addresses, no part of its path is taken for a secret.
PublicAddress = NewType("PublicAddress", str)


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        strict=True,
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,
        hide_input_in_errors=True,
    )


def typed(value: Any) -> Any:
    """The YAML value of a scalar, or of each scalar in a list."""
    if isinstance(value, list | tuple):
        return [typed(item) for item in value]
    return value.value if isinstance(value, Spelled) else value


def _text(value: Any) -> Any:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return str(value) if isinstance(value, Spelled) or is_number else value


def _listed(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value)
    return value if value is None or isinstance(value, list) else [value]


def _path(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, str | Path) or not str(value):
        raise ValueError("should be a path.")
    if re.search(r"[\x00-\x1f]", str(value)):
        raise ValueError("holds a control character. Put a Windows path in single quotes.")
    # Unlike Path.expanduser, this leaves a name such as ~$sales.xlsx alone.
    expanded = os.path.expanduser(value)  # noqa: PTH111
    return Path((info.context or {}).get("folder", "."), expanded)


def _duration(value: Any) -> Any:
    if isinstance(value, timedelta):
        return value
    units = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([smhdw])", str(value).strip())
    if not match:
        raise ValueError("should be a length of time such as 90s, 30m, 36h, 2d or 1w.")
    return timedelta(**{units[match[2]]: float(match[1])})


def _secret(value: Any) -> Any:
    return SecretStr(_text(value)) if isinstance(_text(value), str) else value


def _secret_address(value: Any, info: ValidationInfo) -> Any:
    text = value.get_secret_value() if isinstance(value, SecretStr) else _text(value)
    if not isinstance(text, str):
        return value
    address = SecretAddress(text)
    address.name = public_name(text, (info.context or {}).get("from_environment", ()))
    return address


Typed = BeforeValidator(typed)
OneOrMore = BeforeValidator(_listed)
Text = Annotated[str, Field(min_length=1), BeforeValidator(_text)]
Texts = Annotated[list[Text], OneOrMore]
Whole = Annotated[int, Typed]
Number = Annotated[float, Typed]
Flag = Annotated[bool, Typed]
Secret = Annotated[SecretStr, BeforeValidator(_secret)]
TableAddress = Annotated[SecretAddress, BeforeValidator(_secret_address)]
LocalPath = Annotated[Path, BeforeValidator(_path)]  # relative to the config file
Duration = Annotated[timedelta, BeforeValidator(_duration), WithJsonSchema({"type": "string"})]
