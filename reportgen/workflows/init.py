"""A first config for a table: short, commented, and ready to run as written."""

import json
import os
import re
from pathlib import Path
from typing import Any

from reportgen.config.load import load_config
from reportgen.core.errors import DataError, SetupError
from reportgen.core.reading import ColumnUse
from reportgen.core.result import Structure
from reportgen.core.secrets import holds_secret
from reportgen.core.table import Arrangement, Dataset
from reportgen.data.load import load_dataset
from reportgen.search.target import settle_target

COLUMNS_LISTED = 100
_YAML_WORDS = {"null", "true", "false", "yes", "no", "on", "off"}

NIGHTLY = """\
# To mail it every night, uncomment these and see `reportgen schedule --help`.
# schedule: {cron: "0 2 * * *"}
# email:
#   smtp: {host: smtp.example.org, username: "${SMTP_USER}", password: "${SMTP_PASSWORD}"}
#   from: reports@example.org
#   to: [team@example.org]
#   alert_to: [analyst@example.org]
"""


def write_config(data: dict[str, Any], target: str, language: str, output: Path | None) -> Path:
    name = re.sub(r"[^\w -]", "", Path(data.get("path", "")).name.split(".")[0]).strip("_- ")
    path = output or Path(f"{name or 'report'}.yaml")
    exists = SetupError(f"{path}: already exists. Choose another name with -o.")
    if os.path.lexists(path):
        raise exists
    try:
        config, dataset = load_dataset(load_config({"data": data, "target": target}))
    except DataError as error:
        raise DataError(
            f"{error}\nFor init, the data keys are options, such as --decimal."
        ) from None
    _, structure = settle_target(config, dataset)
    text = _text(
        _portable(data, path.absolute().parent), config.target, language, dataset, structure
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8", errors="surrogateescape") as file:
            file.write(text)
    except FileExistsError:
        raise exists from None
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}. Choose another place with -o.") from None
    return path


def _portable(data: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Paths start at the config, and an address that holds a secret moves to the environment."""
    if "path" in data:
        given = Path(data["path"]).expanduser().absolute()
        is_near = given.is_relative_to(folder) or given.is_relative_to(Path.cwd())
        return data | {
            "path": Path(os.path.relpath(given, folder) if is_near else given).as_posix()
        }
    if "url" in data and holds_secret(data["url"]):
        return data | {"url": "${DATA_URL}"}
    if "sql" in data and holds_secret(data["sql"]["url"]):
        return data | {"sql": data["sql"] | {"url": "${DATABASE_URL}"}}
    return data


def _yaml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_yaml(key)}: {_yaml(item)}" for key, item in value.items()) + "}"
    is_plain = (
        re.fullmatch(r"[^\W\d][\w./-]*", str(value)) and str(value).lower() not in _YAML_WORDS
    )
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False)


def _text(
    data: dict[str, Any], target: str, language: str, dataset: Dataset, structure: Structure
) -> str:
    uses = [use for use in dataset.uses if use.role != "target"]
    names = [" ".join(use.reading.name.split()) for use in uses[:COLUMNS_LISTED]]
    width = min(30, max(map(len, names)))
    lines = [
        f"data: {_yaml(data['path'] if list(data) == ['path'] else data)}",
        f"target: {_yaml(target)}",
        f"# The target {_kind_of_target(structure)}. To overrule that, set target_kind.",
        f"language: {language}  # en or ko",
        "",
        f"# {len(dataset.y):,} rows have a target. The other columns are treated like this:",
        *(
            f"#   {name:{width}}  {_treatment(use, dataset)}{_privacy(use)}"
            for name, use in zip(names, uses, strict=False)
        ),
        *([f"#   ... and {len(uses) - len(names):,} more"] if len(uses) > len(names) else []),
        "",
        *_how_the_rows_came_about(dataset.arrangement),
        "",
        "# Leave out any column that is not known until the target is.",
        "exclude: []",
        "",
        *_questions(dataset.arrangement),
        "",
        "# Names and units for the readers.",
        "# columns:",
        f"#   {_yaml(target)}: {{label: A plain name, unit: its unit}}",
        "",
        "# output: {formats: [html, pdf, xlsx, docx, pptx]}",
        "",
        "models: [auto]  # or list your own, such as [linear, additive]",
        "",
        NIGHTLY,
    ]
    return "\n".join(lines)


def _treatment(use: ColumnUse, dataset: Dataset) -> str:
    if use.role != "feature":
        return f"set aside: {use.role.replace('_', ' ')}"
    column = dataset.columns[use.reading.name]
    text = {
        "number": "number",
        "category": f"category with {len(column.levels):,} levels",
        "date": "time of day" if use.reading.time_of_day else "date",
    }[column.kind]
    return text + (f", {use.missing:,} missing" if use.missing else "")


def _how_the_rows_came_about(found: Arrangement) -> list[str]:
    if found.time is None:
        time = ["# Nothing orders the rows in time. If a column does:", "# split: {column: NAME}"]
    else:
        names = " and ".join(map(_yaml, (found.time, *found.time_parts)))
        time = [
            f"# The rows follow time by {names}, so the latest are the test. To overrule that:",
            "# split: {method: random}",
        ]
    if found.groups is None:
        return [*time, "# The rows do not seem to repeat anything. If they do:", "# groups: NAME"]
    return [
        *time,
        f"# The rows repeat by {_yaml(found.groups)}, in {found.group_count:,} groups. If not:",
        "# groups: none",
    ]


def _questions(found: Arrangement) -> list[str]:
    lines = ["# To put one column's effect on page one, such as a pay gap:", "# focus: NAME"]
    if found.time is not None:
        lines += ["# To forecast the coming periods instead:", "# forecast: {horizon: 4}"]
    return [*lines, "# For a report on each region or store:", "# by: NAME"]


def _privacy(use: ColumnUse) -> str:
    return "; private, so its values are never shown" if use.reading.private else ""


def _kind_of_target(structure: Structure) -> str:
    if structure.target_kind == "binary":
        return f"has two values: the chance of {_yaml(structure.event)} is predicted"
    if structure.lower is None:
        return "may be any number"
    if structure.upper is not None:
        kind = "share" if structure.target_kind == "share" else "scale"
        return f"is a {kind}, from {structure.lower:g} to {structure.upper:g}"
    return "is a count" if structure.target_kind == "count" else "is an amount, never negative"
