"""From a path or a dict to a validated config."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from reportgen.config.document import Document, Mistake, Place, environment_with, read_document
from reportgen.config.mistakes import conflicts, model_mistakes
from reportgen.config.notify import MAX_HOOKS
from reportgen.config.references import role_conflicts
from reportgen.config.schema import Config
from reportgen.config.segment_config import by_mistakes
from reportgen.config.sound_part import UNKNOWN_TARGET, SoundPart, sound_part
from reportgen.core.errors import ConfigError
from reportgen.core.secrets import MASK

Need = Literal["data", "email"]
_NEEDED_FOR: dict[str, Need] = {"data": "data", "email": "email", "notify": "email"}
CheckNames = Callable[[dict[str, Any], SoundPart], list[Mistake]]


def load_config(
    origin: Path | str | Mapping[str, Any],
    *,
    needs: Collection[Need] = ("data", "email"),
    env_file: Path | None = None,
    out: Path | None = None,
    check_names: CheckNames | None = None,
) -> Config:
    """Raises one ConfigError that lists every mistake.

    A section outside `needs` is left out where its variables are unset, so that `predict` works
    without the database's or the mail's password. `check_names` adds unknown columns to a list.
    """
    document = _open(origin)
    values, unset = document.expand(environment_with(env_file))
    for section, need in _NEEDED_FOR.items():
        if need not in needs and any(place[0] == section for place, _ in unset):
            del values[section]
            document.values[section] = MASK  # unchecked, it may hold a secret under any key
    mistakes = [(place, text) for place, text in unset if place[0] in values]
    lacking = [place for place, _ in mistakes]
    sound = sound_part(values, partial(_validate, document=document), lacking)
    mistakes += [*model_mistakes(values), *sound.mistakes, *_broken_rules(sound, needs)]
    if mistakes:
        raise document.error(mistakes + (check_names(values, sound) if check_names else []))
    config = sound.config
    if out is None:
        return config
    return config.model_copy(update={"output": config.output.model_copy(update={"dir": out})})


def _broken_rules(sound: SoundPart, needs: Collection[Need]) -> Iterator[Mistake]:
    config, faults = sound.config, sound.faults
    yield from conflicts(config, faults)
    if not faults.touch("target"):
        yield from role_conflicts(config)
        yield from by_mistakes(config, {}) if config.by else ()
    if "data" in needs and not (config.data.has_origin or faults.touch("data")):
        yield ("data",), "name the table: a path, or one of url, sql and builtin."


def salvage_config(origin: Path, env_file: Path | None = None) -> Config | None:
    """Those of a broken config's channels that are sound, to report the breakage."""

    def is_sound(section: str, value: Any) -> bool:
        with suppress(ValidationError):
            return _validate({"target": UNKNOWN_TARGET, section: value}, document).has_channels
        return False

    with suppress(ConfigError):
        document = _open(origin)
        values, unset = document.expand(environment_with(env_file))
        lacking = {place[:depth] for place, _ in unset for depth in (1, 2)}
        sound: dict[str, Any] = {"target": UNKNOWN_TARGET, "notify": []}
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
