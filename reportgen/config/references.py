"""Where a config names columns, and matching those names to a table's."""

from collections.abc import Collection, Iterator
from typing import Any

from pydantic import ValidationError

from reportgen.config.candidates import ModelSpec
from reportgen.config.document import Mistake, Place
from reportgen.config.mistakes import model_entries
from reportgen.config.schema import Config
from reportgen.core.names import find_name, suggest_column
from reportgen.models.formula import TOKEN

ENCODING_HINT = "If the table's names look garbled, set data.encoding."


def column_mistakes(values: dict[str, Any], names: Collection[str]) -> list[Mistake]:
    def hint(typed: str) -> str:
        return f"{suggest_column(typed, names)} {ENCODING_HINT}"

    return [
        (place, f"the table has no column '{typed}'. {hint(typed)}")
        for place, typed in _references(values)
        if isinstance(typed, str) and find_name(typed, names) is None
    ]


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

        def respell(token: Any) -> str:
            name = token["quoted"] or token["name"]
            return token[0] if renamed.get(name, name) == name else f"`{renamed[name]}`"

        formula = spec.formula and TOKEN.sub(respell, spec.formula)
        return spec.model_copy(update={"features": bind_all(spec.features), "formula": formula})

    column = config.split.column
    bound = config.model_copy(
        update={
            "target": bind(config.target),
            "features": bind_all(config.features),
            "exclude": bind_all(config.exclude),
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
    if mistakes := list(_role_conflicts(bound, names)):
        raise config.document.error(mistakes)
    return bound


def model_columns(spec: ModelSpec, names: Collection[str]) -> list[str]:
    """The columns that a model asks for by name."""
    return [name for name in spec.formula_names if name in names] or spec.features or []


def _role_conflicts(config: Config, names: Collection[str]) -> Iterator[Mistake]:
    if config.target in config.exclude:
        yield ("exclude",), f"'{config.target}' is the target. Remove it from this list."
    if config.target == config.split.column:
        yield ("split", "column"), f"'{config.target}' is the target. Split by another column."
    if config.target in config.columns and config.columns[config.target].private:
        problem = "the target's values are what a report shows. Remove this key."
        yield ("columns", config.target, "private"), problem
    for name, options in config.columns.items():
        if options.private and (options.kind in ("number", "date") or options.date_format):
            problem = "a private column is a category. Remove this key, or its kind or date_format."
            yield ("columns", name, "private"), problem
    wanted: dict[Place, list[str]] = {("features",): config.features or []}
    for index, spec in enumerate(config.models):
        place: Place = ("models", index, "formula" if spec.formula else "features")
        wanted[place] = model_columns(spec, names)
        if spec.formula and not set(spec.formula_names) & set(names):
            yield place, f"names no column of the table. {suggest_column(spec.formula, names)}"
        elif spec.formula and not spec.start and set(spec.formula_names) <= set(names):
            yield place, "has no parameter to fit. Add one, as a in a * x."
    for place, columns in wanted.items():
        for name in columns:
            if name == config.target:
                yield place, f"'{name}' is the target, and cannot predict itself. Remove it."
            elif name in config.exclude:
                yield place, f"'{name}' is also in exclude. Keep it in one place."
            elif config.features and name not in config.features:
                yield place, f"'{name}' is not among the features. Add it there."


def _references(values: dict[str, Any]) -> Iterator[tuple[Place, Any]]:
    """Tolerates any shape, since it also runs on a config that failed validation."""

    def each(place: Place, given: Any) -> Iterator[tuple[Place, Any]]:
        if isinstance(given, dict):
            yield from (((*place, name), name) for name in given)
        elif isinstance(given, list):
            yield from (((*place, index), name) for index, name in enumerate(given))
        else:
            yield place, given

    for key in ("target", "features", "exclude", "columns"):
        yield from each((key,), values.get(key))
    by = values.get("by")
    yield ("by",), by.get("column") if isinstance(by, dict) else by
    if isinstance(values.get("split"), dict):
        yield ("split", "column"), values["split"].get("column")
    if isinstance(values.get("scenarios"), dict):
        for title, inputs in values["scenarios"].items():
            yield from each(("scenarios", title), inputs)
    for index, entry in model_entries(values):
        yield from each(("models", index, "features"), entry.get("features"))
        try:
            spec = ModelSpec.model_validate(entry)
        except ValidationError:
            continue
        if spec.start:
            yield from ((("models", index, "formula"), name) for name in spec.formula_names)
