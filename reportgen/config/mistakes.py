"""Everything wrong with a config's values, in the user's words."""

import re
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from reportgen.config.candidates import ModelSpec
from reportgen.config.document import Mistake, Place
from reportgen.config.fields import typed
from reportgen.config.forecast import forecast_conflicts
from reportgen.config.habits import foreign_type, key_hint
from reportgen.config.schema import Config, SectionName
from reportgen.core.names import suggest
from reportgen.models.catalogue import BASELINE, parameter_mistake, type_mistake

STRAY_KEY = "Put a space after each colon, and quotes around a value that holds a comma."
# What would have been valid, had it not been in quotes.
QUOTED = {"int_type": r"-?\d+", "float_type": r"-?\d*\.?\d+", "bool_type": r"(?i)true|false"}


def schema_mistakes(error: ValidationError) -> Iterator[Mistake]:
    for each in error.errors():
        place = tuple(key for key in each["loc"] if key != "[key]")
        if each["type"] == "extra_forbidden" and each["input"] is None and len(place) > 1:
            yield place, f"unknown key. {_hint(str(place[-1]), place[:-1])} {STRAY_KEY}"
        elif each["type"] == "extra_forbidden":
            yield place, f"unknown key. {_hint(str(place[-1]), place[:-1])}"
        elif each["type"] == "missing" and place[-1:] == ("type",) and "formula" in each["input"]:
            yield place, "is required. Add it beside the formula, as in type: linear."
        elif each["type"] == "missing":
            yield place, "is required. Add it."
        elif each["input"] is None:
            yield place, "has no value. Give one, or remove the key. A # starts a comment."
        elif each["type"] == "value_error":
            yield place, each["msg"].removeprefix("Value error, ")
        elif each["type"] == "literal_error" and isinstance(each["input"], str):
            choices = each["ctx"]["expected"].split("'")[1::2]
            yield place, f"'{each['input']}' is not allowed. {suggest(each['input'], choices)}"
        elif each["type"] == "model_type" and place[0] == "notify":
            yield (
                place,
                'should name its service, as in `- slack: "${URL}"`, or teams or webhook.',
            )
        elif each["type"] in ("model_type", "dict_type"):
            yield place, "should hold keys and values, with a space after each colon."
        elif _is_only_quoted(each["type"], each["input"]):
            yield place, "is text, because of its quotes. Remove them."
        else:
            wanted = each["msg"].replace("valid integer", "whole number").replace("valid ", "")
            yield place, f"{wanted.removeprefix('Input ')}."


def _is_only_quoted(fault: str, given: Any) -> bool:
    return fault in QUOTED and isinstance(given, str) and bool(re.fullmatch(QUOTED[fault], given))


def model_mistakes(values: dict[str, Any]) -> Iterator[Mistake]:
    """Works on raw values, so that these are reported together with the schema's mistakes."""
    names = {BASELINE}
    for index, entry in model_entries(values):
        place: Place = ("models", index)
        if isinstance(name := entry.get("name"), str):
            if name in names:
                yield (*place, "name"), f"'{name}' is taken. Give each model its own name."
            names.add(name)
        if not isinstance(entry.get("type"), str):
            continue
        if mistake := foreign_type(entry["type"]) or type_mistake(entry["type"]):
            yield (*place, "type"), mistake
            continue
        for key in ("params", "grid"):
            for name, given in entry[key].items() if isinstance(entry.get(key), dict) else ():
                is_choice = key == "grid" and isinstance(given, list)
                for value in typed(given) if is_choice else [typed(given)]:
                    if mistake := parameter_mistake(entry["type"], name, value):
                        yield (*place, key, name), mistake
                        break
        try:
            spec = ModelSpec.model_validate(entry)
        except ValidationError:
            continue
        yield from (((*place, *keys), text) for keys, text in spec.conflicts())


def model_entries(values: dict[str, Any]) -> Iterator[tuple[int, dict[str, Any]]]:
    models = values.get("models")
    for index, entry in enumerate(models if isinstance(models, list) else [models]):
        if isinstance(entry, str | dict):
            yield index, {"type": entry} if isinstance(entry, str) else entry


def conflicts(config: Config) -> Iterator[Mistake]:
    """Sections that are each valid but do not go together."""
    split, look = config.split, config.report
    yield from forecast_conflicts(config)
    if split.method == "group" and split.column is None:
        yield ("split", "method"), "a group split needs `column`, the column that names the groups."
    if split.method == "random" and split.column is not None:
        yield ("split", "column"), "a random split takes no column. Use method time or group."
    for key in ("min", "max"):
        if getattr(config.gate, key) and split.test_size == 0:
            yield ("gate", key), "judges test scores, but split.test_size is 0. Raise that."
    for name in config.email.attach if config.email else []:
        if name not in config.output.formats:
            yield ("email", "attach"), f"the mail attaches {name}. Add it to output.formats."
    if config.email and config.email.to_by is not None and config.by is None:
        yield ("email", "to_by"), "needs `by`, the column whose values these are. Add that."
    if look.templates and not look.templates.is_dir():
        yield ("report", "templates"), f"there is no folder {look.templates}."
    if look.logo and look.logo.suffix.lower() not in (".png", ".jpg", ".jpeg", ".svg"):
        yield ("report", "logo"), "should be a PNG, JPEG or SVG file."
    elif look.logo and not look.logo.is_file():
        yield ("report", "logo"), f"there is no file {look.logo}."
    own = look.templates.glob("sections/*.html.j2") if look.templates else []
    sections = [*get_args(SectionName), *(path.name.removesuffix(".html.j2") for path in own)]
    for index, section in enumerate(look.sections or []):
        if section not in sections:
            hint = suggest(section, sections)
            yield ("report", "sections", index), f"unknown section '{section}'. {hint}"


def _hint(key: str, place: Place) -> str:
    if hint := key_hint(key, place[-1] if place else None):
        return hint
    here = _keys_at(place)
    for name, field in Config.model_fields.items():
        if any(key in section.model_fields for section in _sections_in(field.annotation)):
            where = {"models": "an entry of `models`", "columns": "`columns.NAME`"}
            return f"It belongs under {where.get(name, f'`{name}`')}."
    return "It belongs at the top level." if key in Config.model_fields else suggest(key, here)


def _keys_at(place: Place) -> list[str]:
    section: type[BaseModel] = Config
    named_by_user = False
    for key in place:
        if isinstance(key, str) and not named_by_user:
            section = next(_sections_in(section.model_fields[key].annotation))
        named_by_user = key == "columns" and not named_by_user
    return [field.alias or name for name, field in section.model_fields.items()]


def _sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)
