"""Where a config names columns, and matching those names to a table's."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from reportgen.config.candidates import ModelSpec
from reportgen.config.column_options import option_conflicts
from reportgen.config.document import MAX_MISTAKES, Mistake, Place
from reportgen.config.forecast import series_conflicts
from reportgen.config.habits import stata_hint
from reportgen.config.mistakes import model_entries
from reportgen.config.schema import NO_GROUPS, Config
from reportgen.core.names import find_name, fold_name, suggest_column
from reportgen.core.syntax import ExpressionError
from reportgen.features.model_formula import Formula, formula_of
from reportgen.features.notation import names_in, parse
from reportgen.models.formula import respelled

ENCODING_HINT = "If the table's names look garbled, set data.encoding."
_NAMING_KEYS = ("type", "features", "formula", "start")  # a fault in another hides no column


def column_mistakes(values: dict[str, Any], names: Collection[str]) -> list[Mistake]:
    if isinstance(values.get("derive"), dict):
        names = list(dict.fromkeys([*names, *map(str, values["derive"])]))

    mistakes: list[Mistake] = []

    def has_room() -> bool:
        return len(mistakes) < MAX_MISTAKES  # no more are shown, and each offer costs a search

    keys_by_column: dict[Place, str] = {}
    for place, given in _references(values):
        if not isinstance(given, str):
            continue
        column = find_name(given, names)
        if column is None:
            offer = f" {suggest_column(given, names)} {ENCODING_HINT}" if has_room() else ""
            mistakes.append((place, f"the table has no column '{given}'.{offer}"))
        elif place[0] in ("columns", "scenarios"):
            first = keys_by_column.setdefault((*place[:-1], column), given)
            if first != given:
                mistakes.append((place, f"is the same column as '{first}'. Keep one."))
    for index, spec in _valid_models(values):
        typed = names_in(parse(spec.formula)) if spec.formula and spec.model_formula else []
        for each in dict.fromkeys(typed):
            if find_name(each.name, names) is None:
                offer = _formula_hint(each.name, spec, names) if has_room() else ""
                problem = f"the table has no column '{each.name}'. {offer}"
                mistakes.append(
                    (("models", index, "formula"), str(ExpressionError(each.at, problem)))
                )
    return mistakes


def _formula_hint(typed: str, spec: ModelSpec, names: Collection[str]) -> str:
    """`cost-net` reads as `cost` without `net`."""
    if hint := stata_hint(typed, names):
        return hint
    whole = [name for name in names if typed in name and name in str(spec.formula)]
    signed = [name for name in whole if not name.replace(".", "").isidentifier()]
    return f"Did you mean `{signed[0]}`, in backticks?" if signed else suggest_column(typed, names)


def bound_formula(
    spec: ModelSpec, names: Collection[str], features: Sequence[str] = ()
) -> Formula | None:
    """In the table's spelling. `.` is the model's own features, or else `features`."""
    if not (spec.formula and spec.model_formula):
        return None
    return formula_of(spec.formula, spec.features or features, lambda n: find_name(n, names) or n)


def bind_columns(config: Config, names: Collection[str]) -> Config:
    """The config with every column spelled as the table spells it."""
    if mistakes := column_mistakes(config.model_dump(exclude_none=True), names):
        raise config.document.error(mistakes)

    def bind(typed: str) -> str:
        return find_name(typed, names) or typed

    def bind_all(typed: list[str] | None) -> list[str] | None:
        return typed and list(dict.fromkeys(map(bind, typed)))

    def bind_model(spec: ModelSpec) -> ModelSpec:
        # Without `start`, only an exact name is a column: `a` may be a parameter beside column `A`.
        renamed = {name: bind(name) for name in spec.formula_names if spec.start}
        formula = respelled(spec.formula, renamed) if spec.formula and renamed else spec.formula
        return spec.model_copy(update={"features": bind_all(spec.features), "formula": formula})

    column = config.split.column
    bound = config.model_copy(
        update={
            "target": bind(config.target),
            "weights": config.weights and bind(config.weights),
            "exposure": config.exposure and bind(config.exposure),
            "focus": config.focus and bind(config.focus),
            "features": bind_all(config.features),
            "exclude": bind_all(config.exclude),
            "groups": config.groups if config.groups in (None, NO_GROUPS) else bind(config.groups),
            "forecast": config.forecast and config.forecast.bound(bind),
            "columns": {bind(name): options for name, options in config.columns.items()},
            "split": config.split.model_copy(update={"column": column and bind(column)}),
            "by": config.by and config.by.model_copy(update={"column": bind(config.by.column)}),
            "models": [bind_model(spec) for spec in config.models],
            "scenarios": {
                title: {bind(name): value for name, value in inputs.items()}
                for title, inputs in config.scenarios.items()
            },
        }
    )
    if mistakes := list(role_conflicts(bound, names)):
        raise config.document.error(mistakes)
    return bound


def model_columns(spec: ModelSpec, names: Collection[str]) -> list[str]:
    """The columns that a model asks for by name."""
    if formula := bound_formula(spec, names):
        return list(formula.columns)
    return [name for name in spec.formula_names if name in names] or spec.features or []


def role_conflicts(config: Config, names: Collection[str] = ()) -> Iterator[Mistake]:
    """Columns in roles that do not go together. Without the table's `names`, the certain ones."""
    # Only the table can tell whether `area` and `Area` are two columns.
    spell: Callable[[str], str] = str if names else fold_name
    features = set(map(spell, config.features or ()))
    if config.target in config.exclude:
        yield ("exclude",), f"'{config.target}' is the target. Remove it from this list."
    if config.target == config.split.column:
        yield ("split", "column"), f"'{config.target}' is the target. Split by another column."
    if config.target == config.groups:
        yield ("groups",), f"'{config.target}' is the target. Name what the rows repeat by."
    for key in ("weights", "exposure", "focus"):
        if getattr(config, key) == config.target:
            yield (key,), f"'{config.target}' is the target. Name another column."
    if config.weights and config.weights == config.exposure:
        yield ("weights",), "the exposure already weights each row's rate. Remove this key."
    yield from option_conflicts(config, spell)
    if config.forecast:
        yield from series_conflicts(config.forecast, config.groups, spell)
    wanted: dict[Place, list[str]] = {("features",): config.features or []}
    if config.focus and config.focus != config.target:
        wanted["focus",] = [config.focus]
    for index, spec in enumerate(config.models):
        place: Place = ("models", index, "formula" if spec.formula else "features")
        wanted[place] = model_columns(spec, names)
        if formula := bound_formula(spec, names):
            problems = _formula_conflicts(formula, spec, config.target, spell)
            yield from ((place, problem) for problem in problems)
        elif not names or spec.type != "curve":
            continue
        elif spec.formula and not set(spec.formula_names) & set(names):
            yield place, f"names no column of the table. {suggest_column(spec.formula, names)}"
        elif spec.formula and not spec.start and set(spec.formula_names) <= set(names):
            yield place, "has no parameter to fit. Add one, as a in a * x."
        else:
            yield from ((place, problem) for problem in _unlisted(wanted[place], spec, spell))
    for place, columns in wanted.items():
        for name in columns:
            if name == config.target:
                yield place, f"'{name}' is the target, and cannot predict itself. Remove it."
            elif name in config.exclude:
                yield place, f"'{name}' is also in exclude. Keep it in one place."
            elif features and spell(name) not in features:
                yield place, f"'{name}' is not among the features. Add it there."


def _formula_conflicts(
    formula: Formula, spec: ModelSpec, target: str, spell: Callable[[str], str]
) -> Iterator[str]:
    if formula.target and spell(formula.target.name) != spell(target):
        problem = f"its left side is '{formula.target.name}', but the target is '{target}'."
        yield f"{problem} Make them the same."
    yield from _unlisted(formula.columns, spec, spell)


def _unlisted(
    columns: Sequence[str], spec: ModelSpec, spell: Callable[[str], str]
) -> Iterator[str]:
    features = set(map(spell, spec.features or ()))
    for name in columns:
        if features and spell(name) not in features:
            yield f"'{name}' is not among this model's features. Add it there."


def _valid_models(values: dict[str, Any]) -> Iterator[tuple[int, ModelSpec]]:
    for index, entry in model_entries(values):
        naming = {key: entry[key] for key in _NAMING_KEYS if key in entry}
        with suppress(ValidationError):
            yield index, ModelSpec.model_validate(naming)


def _references(values: dict[str, Any]) -> Iterator[tuple[Place, Any]]:
    """Tolerates any shape, since it also runs on a config that failed validation."""

    def each(place: Place, given: Any) -> Iterator[tuple[Place, Any]]:
        if isinstance(given, dict):
            yield from (((*place, name), name) for name in given)
        elif isinstance(given, list):
            yield from (((*place, index), name) for index, name in enumerate(given))
        else:
            yield place, given

    for key in ("target", "weights", "exposure", "focus", "features", "exclude", "columns"):
        yield from each((key,), values.get(key))
    if values.get("groups") != NO_GROUPS:
        yield ("groups",), values.get("groups")
    if isinstance(ahead := values.get("forecast"), dict):
        yield ("forecast", "time"), ahead.get("time")
        if ahead.get("per") not in (NO_GROUPS, [NO_GROUPS]):
            yield from each(("forecast", "per"), ahead.get("per"))
    by = values.get("by")
    yield ("by",), by.get("column") if isinstance(by, dict) else by
    if isinstance(values.get("split"), dict):
        yield ("split", "column"), values["split"].get("column")
    if isinstance(values.get("scenarios"), dict):
        for title, inputs in values["scenarios"].items():
            yield from each(("scenarios", title), inputs)
    for index, entry in model_entries(values):
        yield from each(("models", index, "features"), entry.get("features"))
    for index, spec in _valid_models(values):
        if spec.start:
            yield from ((("models", index, "formula"), name) for name in spec.formula_names)
