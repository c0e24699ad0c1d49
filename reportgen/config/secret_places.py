"""Which places in a config are secret, going by the types of its fields."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel, SecretStr

from reportgen.config.fields import PublicAddress, SecretAddress
from reportgen.core.secrets import MASK

Keys = tuple[str | int, ...]
Section = type[BaseModel]


def is_secret(schema: Section, place: Keys) -> bool:
    return any(_is_a(each, SecretStr) for each in _types_at(schema, place))


def is_secret_address(schema: Section, place: Keys) -> bool:
    return SecretAddress in _types_at(schema, place)


def is_public_address(schema: Section, place: Keys) -> bool:
    return PublicAddress in _types_at(schema, place)


def shown_place(schema: Section, values: Any, place: Keys) -> Keys:
    """`place`, cut at a key that may be a secret, as YAML makes one of `{password:abc}`."""
    for depth, key in enumerate(place):
        parent = place[:depth]
        if is_secret(schema, parent):
            return parent
        values = _inside(values, key)
        sections = _types_at(schema, parent)
        names = {name for section in sections for name in _fields(section)}
        if isinstance(key, int) or key in names or not any(map(_secret_names, sections)):
            continue
        # A comma in an unquoted password leaves the rest as a key without a value.
        if (parent and values is None) or re.search("[:=@/]", key):
            name = re.split("[:= ]", key)[0]
            return (*parent, f"{name}:{MASK}" if name in names else MASK)
    return place


def mask_run_ons(schema: Section, text: str) -> str:
    """Without its space, `password:abc` becomes a part of the value before it."""
    names = "|".join(sorted(_secret_names(schema)))
    return re.sub(rf"\b({names}):[^\s':]+", rf"\1:{MASK}", text)


def _inside(values: Any, key: str | int) -> Any:
    if isinstance(values, list | tuple) and isinstance(key, int):
        return values[key] if key < len(values) else None
    if isinstance(key, int):  # a list of one needs no brackets
        return values
    return values.get(key) if isinstance(values, Mapping) else None


@lru_cache(maxsize=1024)
def _types_at(schema: Section, place: Keys) -> tuple[Any, ...]:
    """Empty for an unknown key. Whatever lies inside a secret is secret too."""
    if not place:
        return (schema,)
    key, found = place[-1], []
    for parent in _types_at(schema, place[:-1]):
        if isinstance(key, int) or _is_a(parent, SecretStr):
            found.append(parent)
        elif get_origin(parent) is dict:
            found += _alternatives(get_args(parent)[1])
        elif key in _fields(parent):
            found += _alternatives(_fields(parent)[key])
    return tuple(found)


def _secret_names(section: Any, name: str = "") -> set[str]:
    """The keys of all the secret fields in a type, at any depth."""
    if _is_a(section, SecretStr):
        return {name}
    inner = [(name, each) for each in get_args(section)] + list(_fields(section).items())
    return {found for key, each in inner for found in _secret_names(each, key)}


def _alternatives(annotation: Any) -> Iterator[Any]:
    """The types that a value or an item of its list may have."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (None, dict):
        yield annotation
        return
    for argument in arguments[:1] if origin is Annotated else arguments:
        yield from _alternatives(argument)


def _fields(section: Any) -> dict[str, Any]:
    fields = section.model_fields if _is_a(section, BaseModel) else {}
    return {field.alias or name: field.annotation for name, field in fields.items()}


def _is_a(annotation: Any, kind: type) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, kind)
