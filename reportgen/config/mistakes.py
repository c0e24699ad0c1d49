"""Everything wrong with a config's values, in the user's words."""

import re
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from reportgen.config.document import VARIABLE, Faults, Mistake, Place
from reportgen.config.fields import typed
from reportgen.config.forecast import SECTIONS as FORECAST_SECTIONS
from reportgen.config.forecast import forecast_conflicts
from reportgen.config.habits import foreign_type, key_hint
from reportgen.config.schema import Config, SectionName
from reportgen.core.names import suggest
from reportgen.models.catalogue import AUTO, BASELINE, parameter_mistake, type_mistake

STRAY_KEY = "Put a space after each colon, and quotes around a value that holds a comma."
# What would have been valid, had it not been in quotes.
QUOTED = {"int_type": r"-?\d+", "float_type": r"-?\d*\.?\d+", "bool_type": r"(?i)true|false"}


def schema_mistake(error: ErrorDetails) -> Mistake:
    place = tuple(key for key in error["loc"] if key != "[key]")
    return place, _in_words(error, place)


def _in_words(error: ErrorDetails, place: Place) -> str:
    fault, given = error["type"], error["input"]
    if fault == "extra_forbidden":
        text = f"unknown key. {_hint(str(place[-1]), place[:-1])}"
        return f"{text} {STRAY_KEY}" if given is None and len(place) > 1 else text
    if fault == "missing" and place[-1:] == ("type",) and "formula" in given:
        return "is required. Add it beside the formula, as in type: linear."
    if fault == "missing":
        return "is required. Add it."
    if given is None:
        return "has no value. Give one, or remove the key. A # starts a comment."
    if fault == "value_error":
        return error["msg"].removeprefix("Value error, ")
    if fault == "literal_error" and isinstance(given, str):
        choices = error["ctx"]["expected"].split("'")[1::2]
        return f"'{given}' is not allowed. {suggest(given, choices)}"
    if fault == "model_type" and place[0] == "notify":
        return 'should name its service, as in `- slack: "${URL}"`, or teams or webhook.'
    if fault in ("model_type", "dict_type"):
        return "should hold keys and values, with a space after each colon."
    if _is_only_quoted(fault, given):
        return "is text, because of its quotes. Remove them."
    wanted = error["msg"].replace("valid integer", "whole number").replace("valid ", "")
    return f"{wanted.removeprefix('Input ')}."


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
        if not isinstance(entry.get("type"), str) or _is_unset(entry["type"]):
            continue
        if mistake := _type_mistake(entry["type"]):
            yield (*place, "type"), mistake
            continue
        for key in ("params", "grid"):
            for name, given in entry[key].items() if isinstance(entry.get(key), dict) else ():
                is_choice = key == "grid" and isinstance(given, list)
                for value in typed(given) if is_choice else [typed(given)]:
                    mistake = parameter_mistake(entry["type"], str(name), value)
                    if mistake and not _is_unset(value):
                        yield (*place, key, name), mistake
                        break


def _is_unset(value: Any) -> bool:
    """Its variable is told of already."""
    return isinstance(value, str) and bool(VARIABLE.search(value))


def _type_mistake(name: str) -> str | None:
    return foreign_type(name) or type_mistake(name)


def model_entries(values: dict[str, Any]) -> Iterator[tuple[int, dict[str, Any]]]:
    models = values.get("models")
    for index, entry in enumerate(models if isinstance(models, list) else [models]):
        if isinstance(entry, str | dict):
            yield index, {"type": entry} if isinstance(entry, str) else entry


def conflicts(config: Config, faults: Faults) -> Iterator[Mistake]:
    """Keys that are each valid but do not go together. One with a fault is not absent."""
    split, look = config.split, config.report
    yield from forecast_conflicts(config)
    for index, spec in enumerate(config.models):
        if not _type_mistake(spec.type):
            for keys, text in spec.conflicts():
                if not faults.touch("models", index, *keys):
                    yield ("models", index, *keys), text
    automatic = [at for at, spec in enumerate(config.models) if spec.type == AUTO]
    for index in [at for at in automatic if not faults.touch("models", at)][1:]:
        yield ("models", index), "auto is listed twice. Keep one, and name the other models."
    if split.method == "group" and split.column is None and not faults.touch("split", "column"):
        yield ("split", "method"), "a group split needs `column`, the column that names the groups."
    if split.method == "random" and split.column is not None:
        yield ("split", "column"), "a random split takes no column. Use method time or group."
    for key in ("min", "max"):
        if getattr(config.gate, key) and split.test_size == 0:
            yield ("gate", key), "judges test scores, but split.test_size is 0. Raise that."
    has_faulty_formats = faults.touch("output", "formats") or faults.touch("email", "attach")
    for name in config.email.attach if config.email else []:
        if name not in config.output.formats and not has_faulty_formats:
            yield ("email", "attach"), f"the mail attaches {name}. Add it to output.formats."
    if config.email and config.email.to_by is not None and not (config.by or faults.touch("by")):
        yield ("email", "to_by"), "needs `by`, the column whose values these are. Add that."
    if look.templates and not look.templates.is_dir():
        yield ("report", "templates"), f"there is no folder {look.templates}."
    if look.logo and look.logo.suffix.lower() not in (".png", ".jpg", ".jpeg", ".svg"):
        yield ("report", "logo"), "should be a PNG, JPEG or SVG file."
    elif look.logo and not look.logo.is_file():
        yield ("report", "logo"), f"there is no file {look.logo}."
    if not faults.touch("report", "templates"):
        yield from _section_mistakes(config, faults)


def _section_mistakes(config: Config, faults: Faults) -> Iterator[Mistake]:
    look, built_in = config.report, get_args(SectionName)
    paths = look.templates.glob("sections/*.html.j2") if look.templates else []
    own = [path.name.removesuffix(".html.j2") for path in paths]
    for index, section in enumerate(look.sections or []):
        place = "report", "sections", index
        if section not in built_in:
            if section not in own:
                yield place, f"unknown section '{section}'. {suggest(section, [*built_in, *own])}"
        elif config.forecast:
            if section not in FORECAST_SECTIONS:
                offer = f"Its sections are {', '.join(FORECAST_SECTIONS)}."
                yield place, f"a forecast has no section '{section}'. {offer}"
        elif section == "forecast" and section not in own and not faults.touch("forecast"):
            yield place, "this section needs the key `forecast`. Add that, or remove the section."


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
