"""The files that a path, a glob or a partitioned folder names. Imports nothing heavy."""

from collections.abc import Collection
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from reportgen.core.errors import DataError
from reportgen.data.sources.files import reading

NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
LOGS = ("_delta_log/", ".hoodie/")


def matching_files(pattern: Path) -> dict[str, Path]:
    """By a short name for each."""
    with reading(str(pattern)):
        if pattern.is_dir():
            inside = [path for path in pattern.rglob("*") if path.is_file()]
            names = [path.relative_to(pattern).as_posix() for path in inside]
            return {name: pattern / name for name in parts_of_folder(names, str(pattern))}
        if pattern.exists():
            return {pattern.name: pattern}
        # The folders that exist are taken literally, whatever brackets their names hold.
        folder = next(parent for parent in pattern.parents if parent.is_dir())
        found = sorted(
            path
            for path in folder.glob(str(pattern.relative_to(folder)))
            if path.is_file() and not path.name.startswith(("~$", "."))
        )
    if not found:
        raise DataError(f"{pattern}: no such file. Check the path in `data`.")
    return {path.relative_to(folder).as_posix(): path for path in found}


def parts_of_folder(names: Collection[str], folder: str) -> list[str]:
    """The files of a table that was saved as a folder, without markers such as _SUCCESS."""
    if any(name.startswith(LOGS) or name.endswith(".metadata.json") for name in names):
        raise DataError(
            f"{folder}: is a Delta, Hudi or Iceberg table, whose files also hold deleted rows. "
            "Export it as Parquet, or read it with data.sql."
        )
    parts = sorted(name for name in names if not _is_hidden(name))
    if not parts or not all(partition_of(name) or name.endswith(".parquet") for name in parts):
        raise DataError(
            f"{folder}: is a folder, but not one of partitions or Parquet files alone. Name a "
            f"file, or several as {folder.rstrip('/')}/*.csv."
        )
    return parts


def partition_of(name: str) -> dict[str, str]:
    """The cells that folders such as region=East give to every row of a file."""
    pairs = [folder.split("=", 1) for folder in PurePosixPath(name).parent.parts if "=" in folder]
    return {unquote(key): "" if value == NO_VALUE else unquote(value) for key, value in pairs}


def _is_hidden(name: str) -> bool:
    return any(part.startswith(("_", ".", "~$")) and "=" not in part for part in name.split("/"))
