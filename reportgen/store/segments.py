"""The segments' folders, each laid out like the output folder that holds them."""

import hashlib
import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from reportgen.core.errors import SetupError
from reportgen.core.record import Record
from reportgen.store.files import write_atomically
from reportgen.store.folder import OutputFolder

SEGMENTS = "segments"
_LABEL = ".reportgen/segment.json"
LONGEST_WORDS = 32  # characters; at four bytes each, still far below any file system's limit
DIGEST_BYTES = 6


class SegmentLabel(Record):
    value: str


def folder_name(column: str, key: str) -> str:
    """Depends on no other value, so a segment keeps its folder whatever others come and go.

    The words are for people. The digest keeps apart what a file system would confuse, and
    makes the name no device's, as `con` is on Windows.
    """
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", key).lower())
    stem = "-".join(words)[:LONGEST_WORDS].rstrip("-") or "segment"
    # With the column, or store 1 would inherit the history and the waiting mail of region 1.
    identity = f"{column}\0{key}".encode(errors="surrogatepass")
    digest = hashlib.blake2b(identity, digest_size=DIGEST_BYTES)
    return f"{stem}-{digest.hexdigest()}"


class SegmentFolder(OutputFolder):
    """It claims no config, since the folder above it does."""

    def __init__(self, root: Path, name: str, value: str, formats: Collection[str] = ()) -> None:
        super().__init__(root / SEGMENTS / name, None, formats)
        self.name, self.value = name, value

    @property
    def relative(self) -> str:
        return f"{SEGMENTS}/{self.name}"

    def label(self) -> None:
        """Notes the value, which the folder's name does not give back."""
        if _value_in(self.path) != self.value:
            content = SegmentLabel(value=self.value).model_dump_json().encode()
            write_atomically(self.path / _LABEL, content)


def stored_segments(root: Path) -> list[SegmentFolder]:
    """Also those that have left the table."""
    try:
        paths = sorted(path for path in (root / SEGMENTS).iterdir() if path.is_dir())
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise SetupError(f"{root / SEGMENTS}: {error.strerror}. Check its permissions.") from None
    named = re.compile(rf".+-[0-9a-f]{{{2 * DIGEST_BYTES}}}")
    # Some file systems hand a name back in another Unicode form.
    names = [(unicodedata.normalize("NFC", path.name), path) for path in paths]
    return [
        SegmentFolder(root, name, _value_in(path) or name)
        for name, path in names
        if named.fullmatch(name)
    ]


def _value_in(folder: Path) -> str | None:
    try:
        return SegmentLabel.model_validate_json((folder / _LABEL).read_bytes()).value
    except (OSError, ValueError):
        return None
