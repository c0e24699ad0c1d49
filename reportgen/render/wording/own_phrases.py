"""Finds out before any fitting whether the user's own phrases will serve."""

import re
import string
from pathlib import Path

from reportgen.core.errors import SetupError
from reportgen.render.wording.phrases import Wording, built_in_phrases

MAX_LISTED = 20
# Values that a phrase gets, though its built-in words do without them.
ALSO_GIVEN = {
    "finding.no_skill.passed": {"gain"},
    "tile.explained_detail": {"r2"},
    "tile.explained_none": {"r2"},
}
# Any key of these tables may be asked for.
_OPEN = re.compile(
    r"(section|glossary|model|model_kind|term|unit\.large|forecast\.(section|check))\."
    r"|finding\.\w+\.\w+\.(title|text|remedy)$"
)
# Another form of the phrase whose key follows.
_FORM = re.compile(r"^(plain|as_quantile|as_log)\.")


def review_own_phrases(language: str, templates: Path | None) -> list[str]:
    """Refuses those that cannot be filled in, and returns notes on the doubtful and the unread."""
    say = Wording(language, templates)
    if templates is None or not say.own_phrases:
        return []
    built_in, quoted = built_in_phrases(language), _quoted_in(templates)
    faults, notes, unread = [], [], []
    for key, text in say.own_phrases.items():
        base = _FORM.sub("", key)
        if key in quoted or key.startswith(tuple(each for each in quoted if each.endswith("."))):
            continue  # the user's template gives it its values
        if not (key in built_in or base in built_in or _OPEN.match(base)):
            unread.append(key)
            continue
        try:
            asked = _placeholders(text)
        except ValueError as error:
            faults.append(f"'{key}' cannot be read ({error}). Write a brace as {{{{ or }}}}.")
            continue
        given = _given(key, built_in) | _given(base, built_in)
        if not (lacking := asked - given):
            continue
        remedy = f"Its placeholders are: {_braced(given) or 'none'}."
        if unknown := lacking - _given_nearby(base, built_in):
            faults.append(f"'{key}' gets no {_braced(unknown)}. {remedy}")
        else:
            notes.append(f"'{key}' may get no {_braced(lacking)}, which would stop a run. {remedy}")
    if faults:
        raise SetupError("\n".join(f"{say.own_file}: {each}" for each in faults[:MAX_LISTED]))
    notes = notes[:MAX_LISTED]
    if unread:
        listed = Wording("en").listing(unread, MAX_LISTED)
        notes.append(f"nothing reads {listed}. Correct or remove each of these keys.")
    return [f"{say.own_file}: {each}" for each in notes]


def _quoted_in(templates: Path) -> set[str]:
    """What may be keys, or the beginnings of keys, in the user's templates."""
    texts = (path.read_text("utf-8", "replace") for path in templates.rglob("*.j2"))
    return {key for text in texts for key in re.findall(r"""["'](\w[\w.-]*)["']""", text)}


def _placeholders(text: str) -> set[str]:
    return {name for _, name, _, _ in string.Formatter().parse(text) if name is not None}


def _given(key: str, built_in: dict[str, str]) -> set[str]:
    given = _placeholders(built_in.get(key, "")) | ALSO_GIVEN.get(key, set())
    if key.startswith("finding.") and not key.endswith(".check"):
        given.add("target")
        if key.endswith((".title", ".text", ".remedy")):
            given.add("columns")
    return given


def _given_nearby(key: str, built_in: dict[str, str]) -> set[str]:
    """Phrases of one table often get the same values."""
    depth = 2 if key.startswith("finding.") else 1
    table = ".".join(key.split(".")[:depth]) + "."
    texts = (text for other, text in built_in.items() if other.startswith(table))
    return {"target"}.union(*map(_placeholders, texts))


def _braced(names: set[str]) -> str:
    return ", ".join(f"{{{name}}}" for name in sorted(names))
