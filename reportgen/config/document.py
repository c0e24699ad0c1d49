"""A YAML file as plain values that remember their lines."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

from reportgen.config.fields import Spelled
from reportgen.config.secret_places import (
    Section,
    is_public_address,
    is_secret,
    is_secret_address,
    mask_run_ons,
    shown_place,
)
from reportgen.core.errors import ConfigError
from reportgen.core.secrets import MASK, is_address, public_name, redact, secrets_in
from reportgen.core.text import decode_text

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000  # counted after aliases are expanded
MAX_MISTAKES = 50
SHORTEST_SECRET = 3  # masking a header's `1` would hide line numbers

Place = tuple[str | int, ...]
Mistake = tuple[Place, str]

VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")
_NUMBER = re.compile(r"[-+]?(\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
# Libraries look for these in the process's own environment.
FOR_LIBRARIES = re.compile(
    r"(?i)(https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|PG[A-Z]+"
    r"|(AWS|AZURE|GOOGLE|GCSFS|FSSPEC)_\w+|WEASYPRINT_DLL_DIRECTORIES"
)


class Argument(str):
    """As the first key of a place: an argument of `reportgen.run`, which no file holds."""


class MistakesError(ConfigError):
    mistakes: list[Mistake]


@contextmanager
def noting(mistakes: list[Mistake]) -> Iterator[None]:
    """Adds the config's mistakes that the block raises, so that they can be told with others."""
    try:
        yield
    except MistakesError as error:
        mistakes += error.mistakes


class Faults:
    """The places of values that cannot be used. What only follows from those is not told."""

    def __init__(self, places: Iterable[Place]) -> None:
        self._places: set[Place] = set()
        self._holders: set[Place] = set()
        self.add(places)

    def add(self, places: Iterable[Place]) -> None:
        for place in places:
            self._places.add(place)
            self._holders.update(_down_to(place))

    def touch(self, *place: str | int) -> bool:
        """Whether the place holds a fault, or lies in one."""
        return place in self._holders or not self._places.isdisjoint(_down_to(place))


def _down_to(place: Place) -> list[Place]:
    return [place[: depth + 1] for depth in range(len(place))]


@dataclass
class Document:
    path: Path | None = None
    values: Any = field(default=None, repr=False)  # as written: `${NAME}` is not yet replaced
    lines: dict[Place, int] = field(default_factory=dict, repr=False)
    secrets: set[str] = field(default_factory=set, repr=False)
    from_environment: set[str] = field(default_factory=set, repr=False)
    address_names: dict[Place, str] = field(default_factory=dict, repr=False)

    @property
    def folder(self) -> Path:
        return self.path.absolute().parent if self.path else Path.cwd()

    @property
    def name(self) -> str:
        return self.path.stem if self.path else "report"

    @property
    def default_output_dir(self) -> Path:
        return self.folder / "reports" / self.name

    def error(self, mistakes: Iterable[Mistake]) -> ConfigError:
        """One error that lists every mistake, each with its file, line and key."""
        mistakes = list(mistakes)
        located = sorted(
            {(self._line(place), self._named(place), text) for place, text in mistakes}
        )
        lines = [": ".join([*names, text]) for _, names, text in located[:MAX_MISTAKES]]
        if len(located) > MAX_MISTAKES:
            lines.append(f"... and {len(located) - MAX_MISTAKES:,} more.")
        error = MistakesError(self.redact("\n".join(lines)))
        error.mistakes = mistakes
        return error

    def redact(self, text: str) -> str:
        return mask_run_ons(_schema(), redact(text, self.secrets))

    def without_secrets(self) -> Any:
        """The values as written, fit to store beside a run."""

        def mask(value: Any, place: Place) -> Any:
            if value is None or VARIABLE.fullmatch(str(value)):
                return value
            if place in self.address_names:
                return self.address_names[place]
            if is_secret(_schema(), place):
                return MASK
            if isinstance(value, Spelled):
                return value.value
            if not isinstance(value, str | Path):
                return value
            return mask_run_ons(_schema(), redact(str(value)))

        return map_scalars(self.values, mask)

    def expand(self, environment: Mapping[str, str]) -> tuple[Any, list[Mistake]]:
        """The values with `${NAME}` replaced, and the variables that are not set."""
        unset: list[Mistake] = []

        def substitute(value: Any, place: Place) -> Any:
            if not isinstance(value, str):
                return value
            for name in VARIABLE.findall(value):
                if name not in environment:
                    remedy = "Set it, or name a file that does with --env-file."
                    unset.append((place, f"the environment variable {name} is not set. {remedy}"))
            text = VARIABLE.sub(lambda match: environment.get(match[1], match[0]), value)
            filled = {environment[name] for name in VARIABLE.findall(value) if name in environment}
            self._note_secrets(place, str(text), filled)
            return value if text == value else _plain_scalar(text)

        return map_scalars(self.values, substitute), unset

    def _note_secrets(self, place: Place, text: str, filled: set[str]) -> None:
        """`filled` are the parts of `text` that came from the environment."""
        is_named = is_address(text) and not is_public_address(_schema(), place)
        if is_named:
            self.secrets |= secrets_in(text)
        if is_secret(_schema(), place) and not (is_named and is_secret_address(_schema(), place)):
            # A server may quote the token without its `Bearer`.
            found = filled | {text, text.rpartition(" ")[2]}
        elif is_named:
            self.from_environment |= filled
            name = self.address_names[place] = public_name(text, filled)
            found = {each for each in filled if each not in name}
        else:
            return
        self.secrets.update(each for each in found if len(each) >= SHORTEST_SECRET)

    def _named(self, place: Place) -> tuple[str, ...]:
        """The file with its line, and the key."""
        if place and isinstance(place[0], Argument):
            return (f"{place[0]}[{place[1]!r}]",)
        file, line = self.path or "config", self._line(place)
        key = _dotted(shown_place(_schema(), self.values, place))
        return tuple(filter(None, [f"{file}:{line}" if line else str(file), key]))

    def _line(self, place: Place) -> int:
        while place and place not in self.lines:
            place = place[:-1]
        return self.lines.get(place, 0)


def read_document(path: Path) -> Document:
    document = Document(path)
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}. Give the path of a YAML config.") from None
    if len(content) > MAX_BYTES:
        raise ConfigError(f"{path}: over {MAX_BYTES:,} bytes. Is this the table, not the config?")
    text = decode_text(content)
    if text is None:
        raise ConfigError(f"{path}: this is not text. Save the config as UTF-8.")
    # Text copied from a web page brings no-break spaces where YAML needs plain ones.
    text = re.sub(r"(?m)^[ \xa0-]+|:\xa0", lambda match: match[0].replace("\xa0", " "), text)
    try:
        # Deep nesting would exhaust the parser's stack, and take minutes on the way.
        if re.search(rf"(?:[\[{{]\s*){{{MAX_DEPTH}}}", text):
            raise RecursionError
        parser = YAML(typ="safe", pure=True)
        parser.composer.warn_double_anchors = False  # the warning quotes both lines
        root = parser.compose(text)
        document.values = None if root is None else _Builder(document).build(root, ())
    except RecursionError:
        raise ConfigError(f"{path}: nested more than {MAX_DEPTH} deep. Flatten it.") from None
    except YAMLError as error:
        raise ConfigError(_syntax_message(path, text, error)) from None
    except (ValueError, OverflowError):  # from the parser, which makes a character of an escape
        if not (escape := re.search(r"\\U(?!000|0010)[\da-fA-F]{8}", text)):
            raise
        line = text.count("\n", 0, escape.start()) + 1
        problem = "\\U starts no character. Put single quotes around a value that holds a \\"
        raise ConfigError(f"{path}:{line}: {problem}") from None
    return document


def environment_with(env_file: Path | None) -> Mapping[str, str]:
    if env_file is None:
        return os.environ
    from dotenv import dotenv_values

    try:
        with env_file.open(encoding="utf-8-sig") as file:
            values = dotenv_values(stream=file, interpolate=False)
    except (OSError, UnicodeError) as error:
        reason = error.strerror if isinstance(error, OSError) else "not UTF-8"
        raise ConfigError(f"{env_file}: {reason}. Give a file of NAME=value lines.") from None
    given = {name: value for name, value in values.items() if value is not None}
    for name, value in given.items():
        if FOR_LIBRARIES.fullmatch(name) and "\0" not in value:
            os.environ[name] = value
    return {**os.environ, **given}


def _schema() -> Section:
    from reportgen.config.schema import Config  # which imports this module

    return Config


class _Builder:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.count = 0

    def build(self, node: Any, place: Place) -> Any:
        self.count += 1
        self.document.lines.setdefault(place, node.start_mark.line + 1)
        if len(place) > MAX_DEPTH:
            raise RecursionError
        if self.count > MAX_VALUES:
            raise self.document.error([((), f"over {MAX_VALUES:,} values. Use fewer aliases.")])
        if not str(node.tag).startswith("tag:yaml.org,2002:") or "python" in str(node.tag):
            raise self.document.error([(place, "starts with '!'. Put the value in quotes.")])
        if isinstance(node, SequenceNode):
            return [self.build(item, (*place, index)) for index, item in enumerate(node.value)]
        if isinstance(node, MappingNode):
            return self._mapping(node, place)
        if node.style:
            return node.value
        return None if str(node.tag).endswith(":null") else _plain_scalar(node.value)

    def _mapping(self, node: MappingNode, place: Place) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise self.document.error([(place, "has braces as a key. Put it in quotes.")])
            self.document.lines[(*place, key.value)] = key.start_mark.line + 1
            if key.value in own:
                raise self.document.error([((*place, key.value), "is given twice. Keep one.")])
            built = self.build(value, (*place, key.value))
            parents = built if isinstance(built, list) else [built]
            if key.value == "<<" and all(isinstance(parent, dict) for parent in parents):
                inherited = {k: v for parent in reversed(parents) for k, v in parent.items()}
            else:
                own[key.value] = built
        return inherited | own


def _plain_scalar(text: str) -> str:
    scalar = Spelled(text)
    if text.lower() in ("true", "false"):
        scalar.value = text.lower() == "true"
    elif len(text) < 100 and _NUMBER.fullmatch(text):
        digits = text.replace("_", "")
        scalar.value = int(digits) if digits.lstrip("+-").isdigit() else float(digits)
    else:
        return text
    return scalar


def map_scalars(value: Any, change: Any, place: Place = ()) -> Any:
    if isinstance(value, Mapping):
        return {key: map_scalars(item, change, (*place, key)) for key, item in value.items()}
    if hasattr(value, "tolist"):  # numpy and pandas values, in a config given from Python
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return [map_scalars(item, change, (*place, index)) for index, item in enumerate(value)]
    return change(value, place)


def _dotted(place: Place) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in place).lstrip(".")


def _syntax_message(path: Path, text: str, error: YAMLError) -> str:
    """Names the line but never quotes it, since it may hold a password."""
    if not isinstance(error, MarkedYAMLError) or error.problem_mark is None:
        return f"{path}: holds control characters. Save the config as plain UTF-8 text."
    number = error.problem_mark.line
    line = "".join(text.splitlines()[number : number + 1])
    if line.startswith("```"):
        remedy = "Delete the ``` lines: they belong to the page this was copied from."
    elif "\t" in line:
        remedy = "Indent with spaces, not tabs."
    else:
        remedy = (
            "Check the indentation and brackets here and just above, and put single quotes "
            "around a value that holds any of : # * { [ \\"
        )
    return f"{path}:{number + 1}: this is not valid YAML. {remedy}"
