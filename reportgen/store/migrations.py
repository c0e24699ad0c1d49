"""Bringing a stored file from the format that it was written in to today's."""

from collections.abc import Callable
from typing import Any

from reportgen.core.record import FORMAT_VERSION

Json = dict[str, Any]

# By the format that a step reads, and the file. Files that kept their shape need none.
STEPS: dict[tuple[int, str], Callable[[Json], Json]] = {}


def migrated(name: str, values: Any) -> Any:
    """In memory only: what is on disk stays as its release wrote it."""
    version = values.get("format_version") if isinstance(values, dict) else None
    if not isinstance(version, int):
        return values
    for older in range(max(version, 1), FORMAT_VERSION):
        if step := STEPS.get((older, name)):
            values = step(values)
    return values | {"format_version": FORMAT_VERSION}
