"""A config without the values that it quotes from private columns."""

from collections.abc import Collection
from copy import copy
from typing import Any

from reportgen.config.schema import Config
from reportgen.config.steps import masked_steps
from reportgen.core.names import find_name
from reportgen.core.reading import Steps
from reportgen.core.secrets import MASK

_NAME_LEVELS = ("levels", "reference")  # of no use where no level is shown


def without_private_values(
    config: Config, private: Collection[str], steps: Steps | None = None
) -> Config:
    if not private:
        return config
    columns = {
        name: options.model_copy(update={"levels": {}, "reference": None})
        for name, options in config.columns.items()
        if name in private
    }
    scenarios = {title: _masked(inputs, private) for title, inputs in config.scenarios.items()}
    changed = {"columns": config.columns | columns, "scenarios": scenarios}
    document = copy(config.document)
    document.values = _as_written(document.values, private)
    document.values |= masked_steps(steps)
    cleaned = config.model_copy(update=changed)
    cleaned._document = document
    return cleaned


def _masked(inputs: dict[str, Any], private: Collection[str]) -> dict[str, Any]:
    return {name: MASK if find_name(str(name), private) else v for name, v in inputs.items()}


def _as_written(values: dict[str, Any], private: Collection[str]) -> dict[str, Any]:
    values = dict(values)
    if scenarios := values.get("scenarios"):
        values["scenarios"] = {
            title: inputs and _masked(inputs, private) for title, inputs in scenarios.items()
        }
    for name, options in (values.get("columns") or {}).items():
        if options and find_name(str(name), private):
            kept = {key: value for key, value in options.items() if key not in _NAME_LEVELS}
            values["columns"] = {**values["columns"], name: kept}
    return values
