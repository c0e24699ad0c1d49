"""The locale files, and the grammar that fits names and numbers into their sentences."""

import re
import string
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from importlib import resources
from pathlib import Path
from typing import Any

from reportgen.core.errors import SetupError
from reportgen.render.wording.myriads import MYRIAD

LISTED = 5
_SINGULARS = {"feet": "foot", "people": "person", "children": "child", "buses": "bus"}
_SINGULARS |= {"calories": "calorie", "kilocalories": "kilocalorie", "movies": "movie"}
_SINGULARS |= {"siemens": "siemens", "species": "species", "cookies": "cookie"}
_SINGULARS |= {"lives": "life", "loaves": "loaf", "calves": "calf", "leaves": "leaf"}
_SINGULARS |= {f"{each}s": each for each in ("cache", "headache", "niche", "tranche")}
_FINALS = 28  # Hangul syllables run through this many final consonants, the first being none
_RIEUL = 8
# The final consonant of each digit as it is read: 영, 일, 이, 삼, 사, 오, 육, 칠, 팔, 구.
_DIGIT_FINALS = (21, _RIEUL, 0, 16, 0, 0, 1, _RIEUL, _RIEUL, 0)


def particle(word: str, after_consonant: str, after_vowel: str) -> str:
    """The Korean particle for `word`. A unit in brackets is not read out, so it does not count."""
    spoken = re.sub(r"(?<=.)\s*[(\[][^()\[\]]*[)\]]\W*$|[\s'’”]+$", "", word)
    last = unicodedata.normalize("NFC", spoken)[-1:]
    if "가" <= last <= "힣":
        final = (ord(last) - ord("가")) % _FINALS
    elif last.isascii() and last.isdigit():
        final = _DIGIT_FINALS[int(last)]
    elif last == "%":
        final = 0
    elif after_consonant == "으로":
        return "(으)로"
    else:  # how a foreign word ends when spoken cannot be told from its spelling
        return f"{after_consonant}({after_vowel})"
    takes_vowel_form = final == 0 or (final == _RIEUL and after_consonant == "으로")
    return after_vowel if takes_vowel_form else after_consonant


def is_plural(name: str) -> bool:
    """A guess from the ending of an English phrase's head: sales, but not status."""
    head = re.split(r" (?:per|of|in|that) | ?\(", name.lower())[0]
    return bool(re.search(r"[a-z]{2}[^\Wsuia_\d]s$", head)) and not head.endswith(("ics", "series"))


def singular(unit: str) -> str:
    """An English unit as it follows 1: year, inch, square foot, mile per hour. Symbols stay."""
    head = re.split(r" per | of |/| ?\(| [A-Z]", unit)[0]
    before, space, noun = head.rpartition(" ")
    if noun in _SINGULARS:
        noun = _SINGULARS[noun]
    elif noun.islower() and is_plural(noun) and re.search("[aeiouy]", noun):
        noun = re.sub("((?<=ato)|(?<=ch|sh|ss)|(?<=x))es$|s$", "", re.sub("ies$", "y", noun))
    return before + space + noun + unit[len(head) :]


class _Grammar(string.Formatter):
    """`{n:row|rows}` adds an English noun, and `{name:은/는}` a Korean particle.

    `{name:is~are}` adds the verb that agrees with the name.
    `{name:값 은/는}` puts that noun between a foreign name and its particle.
    """

    def format_field(self, value: Any, format_spec: str) -> str:
        text = f"{value:,}" if type(value) is int else str(value)
        if "|" in format_spec:
            singular, plural = format_spec.split("|")[:2]
            return f"{text} {singular if text == '1' else plural}"
        if "~" in format_spec:
            singular, plural = format_spec.split("~")[:2]
            return f"{text} {plural if is_plural(text) else singular}"
        if "/" in format_spec:
            noun, _, pair = format_spec.rpartition(" ")
            if noun and "(" in particle(text, *pair.split("/")):
                text += f" {noun}"
            return text + particle(text, *pair.split("/"))
        return text

    def get_field(self, field_name: str, args: Any, kwargs: Any) -> tuple[Any, str]:
        return kwargs[field_name], field_name  # no attribute or index lookups


def flatten(tables: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in tables.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, str(value)


@cache
def built_in_phrases(language: str) -> dict[str, str]:
    """From every file in the language's folder; each holds one subject."""
    folder = resources.files("reportgen.templates") / "locales" / language
    phrases: dict[str, str] = {}
    for file in folder.iterdir():
        if file.name.endswith(".toml"):
            phrases.update(flatten(tomllib.loads(file.read_text(encoding="utf-8"))))
    return phrases


class Wording:
    def __init__(self, language: str, templates: Path | None = None) -> None:
        self.language = language
        self.own_phrases: dict[str, str] = {}
        self.own_file = templates / "locales" / f"{language}.toml" if templates else None
        if self.own_file and self.own_file.is_file():
            try:
                tables = tomllib.loads(self.own_file.read_text("utf-8-sig"))
            except ValueError as error:
                remedy = "Save it as valid UTF-8 TOML."
                raise SetupError(f"{self.own_file}: {error}. {remedy}") from None
            self.own_phrases = dict(flatten(tables))
        self.phrases = built_in_phrases(language) | self.own_phrases

    def __call__(self, key: str, /, **values: Any) -> str:
        try:
            return _Grammar().vformat(self.phrases[key], (), values)
        except (KeyError, ValueError, TypeError) as error:
            if self.own_file is None:
                raise
            raise SetupError(
                f"{self.own_file}: the phrase '{key}' is missing or has a wrong placeholder "
                f"({error}). Its placeholders are: {', '.join(values) or 'none'}."
            ) from None

    def first_of(self, *keys: str) -> str:
        return next((key for key in keys if key in self.phrases), keys[-1])

    def large_units(self) -> list[tuple[float, str]]:
        """The language's names for large numbers, largest first."""
        prefix = "unit.large."
        keys = [key for key in self.phrases if key.startswith(prefix)]
        return sorted(((float(key.removeprefix(prefix)), self(key)) for key in keys), reverse=True)

    @cached_property
    def counts_in_myriads(self) -> bool:
        return any(size == MYRIAD for size, _ in self.large_units())

    def listing(self, items: Iterable[str], most: int = LISTED) -> str:
        names = list(items)
        if len(names) > most + 1:
            return self("list.more", names=", ".join(names[:most]), count=len(names) - most)
        if len(names) < 2:
            return "".join(names)
        return self("list.and", names=", ".join(names[:-1]), last=names[-1])
