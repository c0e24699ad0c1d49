"""What a segment and its report are called."""

import re

from reportgen.config.schema import Config
from reportgen.config.source import ColumnOptions
from reportgen.core.names import find_name
from reportgen.core.result import Result
from reportgen.core.table import Columns
from reportgen.core.terms import MISSING_LEVEL
from reportgen.render.wording.phrases import Wording

LONGEST_NAME = 80


def segment_name(config: Config, say: Wording, value: str) -> str:
    """On one line, and no longer than a title can hold."""
    own = _options(config, config.by.column).label_of_level(value) if config.by else None
    name = own or (say("level.missing") if value == MISSING_LEVEL else value)
    name = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", name).split())
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"


def segment_title(config: Config, columns: Columns, value: str) -> str:
    return _title(config, config.target, columns[config.target].reading.label, value)


def title_of_stored(config: Config, result: Result, value: str) -> str:
    target = result.data.column(result.data.target)
    return _title(config, target.name, target.reading.label, value)


def _title(config: Config, target: str, own_label: str | None, value: str) -> str:
    say = Wording(config.language, config.report.templates)
    label = _options(config, target).label or own_label or target
    name = segment_name(config, say, value)
    if config.by and not re.search(r"[^\W\d_]", name):  # a bare 12 does not say what it is
        name = f"{_options(config, config.by.column).label or config.by.column} {name}"
    # The segment comes first, since a long title is cut short in a file's name.
    key = (
        "forecast.title" if config.forecast else "section.focus" if config.focus else "report.title"
    )
    focus = config.focus and (_options(config, config.focus).label or config.focus)
    title = config.title or say(key, target=label, column=focus)
    return say("overview.segment_title", segment=name, title=title)


def _options(config: Config, column: str) -> ColumnOptions:
    name = find_name(column, config.columns)
    return config.columns[name] if name else ColumnOptions()
