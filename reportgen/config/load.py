"""From a path or a dict to a validated config."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from reportgen.config.document import Document, Mistake, Place, environment_with, read_document
from reportgen.config.mistakes import conflicts, model_mistakes, schema_mistakes
from reportgen.config.notify import MAX_HOOKS
from reportgen.config.references import column_mistakes
from reportgen.config.schema import Config
from reportgen.config.source import Source
from reportgen.core.errors import ConfigError, ReportgenError
from reportgen.core.secrets import MASK

Need = Literal["data", "email"]
_NEEDED_FOR: dict[str, Need] = {"data": "data", "email": "email", "notify": "email"}
PeekNames = Callable[[Source, str], Collection[str] | None]


def load_config(
    origin: Path | str | Mapping[str, Any],
    *,
    needs: Collection[Need] = ("data", "email"),
    env_file: Path | None = None,
    out: Path | None = None,
    peek_names: PeekNames | None = None,
) -> Config:
    """Raises one ConfigError that lists every mistake.

    A section outside `needs` is left out where its variables are unset, so that `predict` works
    without the database's or the mail's password. `peek_names` lets unknown columns join the list.
    """
    document = _open(origin)
    values, unset = document.expand(environment_with(env_file))
    for section, need in _NEEDED_FOR.items():
        if need not in needs and any(place[0] == section for place, _ in unset):
            del values[section]
            document.values[section] = MASK  # unchecked, it may hold a secret under any key
    mistakes = [(place, text) for place, text in unset if place[0] in values]
    unknowable = {place for place, _ in mistakes}
    mistakes += model_mistakes(values)
    try:
        config = _validate(values, document)
    except ValidationError as error:
        mistakes += [each for each in schema_mistakes(error) if each[0] not in unknowable]
    else:
        mistakes += conflicts(config)
        if "data" in needs and not config.data.has_origin:
            mistakes.append((("data",), "name the table: a path, or one of url, sql and builtin."))
    if mistakes:
        raise document.error(mistakes + _unknown_columns(values, document, peek_names))
    if out is None:
        return config
    return config.model_copy(update={"output": config.output.model_copy(update={"dir": out})})


def salvage_config(origin: Path, env_file: Path | None = None) -> Config | None:
    """Those of a broken config's channels that are sound, to report the breakage."""

    def is_sound(section: str, value: Any) -> bool:
        with suppress(ValidationError):
            return _validate({"target": "unknown", section: value}, document).has_channels
        return False

    with suppress(ConfigError):
        document = _open(origin)
        values, unset = document.expand(environment_with(env_file))
        lacking = {place[:depth] for place, _ in unset for depth in (1, 2)}
        sound: dict[str, Any] = {"target": "unknown", "notify": []}
        if ("email",) not in lacking and is_sound("email", values.get("email")):
            sound["email"] = values["email"]
        hooks = values.get("notify")
        by_place: dict[Place, Any] = {("notify",): hooks}
        if isinstance(hooks, list):
            by_place = {("notify", index): hook for index, hook in enumerate(hooks[:MAX_HOOKS])}
        for place, hook in by_place.items():
            if place not in lacking and is_sound("notify", [*sound["notify"], hook]):
                sound["notify"].append(hook)
        config = _validate(sound, document)
        return config if config.has_channels else None
    return None


def _open(origin: Path | str | Mapping[str, Any]) -> Document:
    if isinstance(origin, Mapping):
        return Document(values=dict(origin))
    document = read_document(Path(origin))
    if not isinstance(document.values, dict):
        state = "is empty" if document.values is None else "holds no keys"
        raise ConfigError(f"{origin}: {state}. A config needs `data: FILE` and `target: COLUMN`.")
    return document


def _validate(values: dict[str, Any], document: Document) -> Config:
    context = {"folder": document.folder, "from_environment": document.from_environment}
    config = Config.model_validate(values, context=context)
    config._document = document
    return config


def _unknown_columns(
    values: dict[str, Any], document: Document, peek_names: PeekNames | None
) -> list[Mistake]:
    with suppress(ValidationError, ReportgenError):
        source = Source.model_validate(values.get("data"), context={"folder": document.folder})
        if peek_names and (names := peek_names(source, str(values.get("target")))):
            return column_mistakes(values, names)
    return []
