"""What a timer, which has only the env file, would lack of this shell's variables."""

import os
from collections.abc import Mapping
from pathlib import Path

from reportgen.config.document import FOR_LIBRARIES


def shell_only_note(in_file: Mapping[str, str]) -> str | None:
    """What makes `check` pass in this shell, and would be missing under a timer."""
    given = {name.upper() for name in in_file}
    names = sorted(
        name for name in os.environ if FOR_LIBRARIES.fullmatch(name) and name.upper() not in given
    )
    if not names:
        return None
    return f"A timer lacks this shell's {', '.join(names)}. If a run needs them, use --env-file."


def read_env_file(path: Path | None) -> dict[str, str]:
    """Empty where it cannot be read, which loading the config reports."""
    if path is None or not os.path.isfile(path):  # noqa: PTH113  # a pipe can be read only once
        return {}
    from dotenv import dotenv_values

    try:
        values = dotenv_values(path, interpolate=False, encoding="utf-8-sig")
    except (OSError, UnicodeError):
        return {}
    return {name: value for name, value in values.items() if value is not None}
