"""The variables that libraries read from the process's environment, and not from a config."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

_PROXY = re.compile(r"(?i)(https?|all|no)_proxy")
_CERTIFICATES = re.compile(r"SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|PGSSL\w+")
_OTHERS = re.compile(r"(AWS|AZURE|GOOGLE)_\w+|WEASYPRINT_DLL_DIRECTORIES")


@contextmanager
def exported(values: Mapping[str, str]) -> Iterator[None]:
    """Sets those of `values` that libraries read. Others stay out, lest they change PATH or TZ."""
    chosen: dict[str, str] = {}
    for name, value in values.items():
        if _PROXY.fullmatch(name):  # libraries differ in the case that they prefer
            chosen |= {name.lower(): value, name.upper(): value}
        elif _CERTIFICATES.fullmatch(name) or _OTHERS.fullmatch(name):
            chosen[name] = value
    before = {name: os.environ[name] for name in chosen if name in os.environ}
    os.environ.update(chosen)
    try:
        yield
    finally:
        for name in chosen:
            os.environ.pop(name, None)
        os.environ.update(before)


def shell_only_note(in_file: Mapping[str, str]) -> str | None:
    """What makes `check` pass in this shell, and would be missing under a timer."""
    given = {name.upper() for name in in_file}
    names = sorted(
        name
        for name in os.environ
        if (_PROXY.fullmatch(name) or name.startswith("SSL_CERT_")) and name.upper() not in given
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
