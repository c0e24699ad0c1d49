"""Unpacking files and telling their format. Imports nothing heavy."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import IO, Any, Literal

from reportgen.core.errors import DataError, ReportgenError
from reportgen.data.sources.temporary_copies import PIECE, scratch_folder, spool

FileFormat = Literal["text", "spreadsheet", "parquet", "stata", "spss", "sas", "sas_transport"]

# Tables shrink about tenfold. Up to the allowance, any ratio passes.
MAX_EXPANSION = 250
EXPANSION_ALLOWANCE = 256 * 2**20

PACKERS = {b"\x1f\x8b": "gzip", b"\xfd7zXZ": "lzma", b"\x28\xb5\x2f\xfd": "zstd", b"PK\3\4": "zip"}
PACKERS |= {b"BZh%d1AY" % level: "bz2" for level in range(1, 10)}
SIGNATURES: dict[FileFormat, bytes] = {
    "spreadsheet": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1\x15",
    "stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00",
    "spss": rb"\$FL[23]",
    "sas": rb"\x00{12}\xc2\xea\x81\x60",
    "sas_transport": rb"HEADER RECORD\*{7}LIB",
}
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


@dataclass(frozen=True)
class LocalFile:
    path: Path
    name: str  # what messages call it
    format: FileFormat
    charset: str | None = None  # as a server declared it


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise DataError(f"{name}: cannot be read ({cause}). Check the file.") from None


@contextmanager
def damaged(name: str, what: str) -> Iterator[None]:
    """Each decoder has exceptions of its own, and they all mean the same to the user."""
    try:
        yield
    except (ReportgenError, MemoryError):
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise DataError(
            f"{name}: is not a whole {what} ({cause}). It may be cut short or still being "
            "written; save or copy it again."
        ) from None


def open_local(path: Path, name: str, cleanup: ExitStack) -> LocalFile:
    """The file, unpacked if need be. Its content tells its format, since names mislead."""
    cleanup.enter_context(_unchanged(path, name))
    packer, file_format = _identify(path, name)
    if packer:
        packed, path = path, scratch_folder(cleanup, name) / "table"
        with damaged(name, "compressed file"):
            spool(_unpack(packed, packer, name), path, name)
        packer, file_format = _identify(path, name)
        if packer:
            raise DataError(f"{name}: is compressed twice over. Unpack it once.")
    return LocalFile(path, name, file_format)


@contextmanager
def _unchanged(path: Path, name: str) -> Iterator[None]:
    """A file that is rewritten meanwhile gives a part of the rows, or some of each version's."""

    def version() -> tuple[int, int, int]:
        with reading(name):
            status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns

    before = version()
    changed = DataError(f"{name}: changed while it was being read. Run again once it is complete.")
    try:
        yield
    except ReportgenError:
        if version() != before:  # which is then the likelier cause
            raise changed from None
        raise
    if version() != before:
        raise changed


def _identify(path: Path, name: str) -> tuple[str | None, FileFormat]:
    with reading(name), path.open("rb") as file:
        magic = file.read(32)
    if not magic:
        raise DataError(f"{name}: is empty. Check the job that writes it.")
    packer = next((each for start, each in PACKERS.items() if magic.startswith(start)), None)
    if packer == "zip":
        with damaged(name, "workbook or archive"), zipfile.ZipFile(path) as archive:
            if WORKBOOK_PARTS & set(archive.namelist()):
                size = sum(member.file_size for member in archive.infolist())
                _check_expansion(size, path.stat().st_size, name)
                return None, "spreadsheet"
    formats = (each for each, signature in SIGNATURES.items() if re.match(signature, magic))
    return packer, next(formats, "text")


def _unpack(path: Path, packer: str, name: str) -> Iterator[bytes]:
    with path.open("rb") as packed, _decoder(packed, packer, name) as stream:
        size = 0
        while piece := stream.read(PIECE):
            size += len(piece)
            _check_expansion(size, packed.tell(), name)
            yield piece


def _decoder(packed: IO[bytes], packer: str, name: str) -> Any:
    if packer == "zstd":
        return import_module("pyarrow").CompressedInputStream(packed, "zstd")
    if packer != "zip":
        return import_module(packer).open(packed)
    archive = zipfile.ZipFile(packed)
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not Path(member.filename).name.startswith(".")
    ]
    if len(members) != 1:
        raise DataError(f"{name}: holds {len(members)} files. Unpack it and name the table.")
    return archive.open(members[0])


def _check_expansion(size: int, packed_size: int, name: str) -> None:
    if size > max(EXPANSION_ALLOWANCE, MAX_EXPANSION * packed_size):
        raise DataError(
            f"{name}: expands more than {MAX_EXPANSION}-fold, past the limit on decompressed "
            "size. If it is a real table, save it as plain CSV."
        )
