"""Failures a user can act on, each with its exit code."""

from collections.abc import Iterable
from enum import IntEnum


class Exit(IntEnum):
    DONE = 0
    UNEXPECTED = 1
    BAD_INPUT = 2
    UNDELIVERED = 3
    HELD = 4
    BUSY = 5
    INTERRUPTED = 130


_BY_SERIOUSNESS = (
    Exit.INTERRUPTED,
    Exit.UNEXPECTED,
    Exit.BAD_INPUT,
    Exit.BUSY,
    Exit.HELD,
    Exit.UNDELIVERED,
    Exit.DONE,
)


def most_serious(codes: Iterable[Exit]) -> Exit:
    """Of several configs or segments."""
    return min(codes, key=_BY_SERIOUSNESS.index, default=Exit.DONE)


class ReportgenError(Exception):
    """The config, data or set-up is wrong. The message names the place and the remedy."""

    exit_code = Exit.BAD_INPUT


class ConfigError(ReportgenError):
    """One or more mistakes in a config, a line each."""


class DataError(ReportgenError):
    """The table cannot be read or modelled."""


class SetupError(ReportgenError):
    """The machine lacks something: a library, a folder, disk space, a server."""


class BusyError(ReportgenError):
    """Another run is using the output folder."""

    exit_code = Exit.BUSY


def exit_code_of(error: Exception) -> Exit:
    return error.exit_code if isinstance(error, ReportgenError) else Exit.UNEXPECTED
