"""Telling whether a stored file is still what was stored."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Mapping

from reportgen.store.run import StoredRun

_PNG_END = b"IEND\xaeB`\x82"


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def require_sound(run: StoredRun, name: str, checksums: Mapping[str, str]) -> None:
    content = run.read(name)
    if not content:
        raise run.damaged(name, "the file is empty")
    if name in checksums:
        if checksum(content) != checksums[name]:
            raise run.damaged(name, "the file has changed since it was stored")
    elif not _looks_whole(name, content):
        raise run.damaged(name, "the file is cut short")


def _looks_whole(name: str, content: bytes) -> bool:
    """For runs that were stored without checksums."""
    if name.endswith(".pdf"):
        return content.startswith(b"%PDF") and content.rstrip().endswith(b"%%EOF")
    if name.endswith(".png"):
        return content.endswith(_PNG_END)
    if name.endswith(".html"):  # a user's template need not be a whole page
        page = content.strip().lower()
        is_closed = b"</html>" in page or page.endswith(b">")
        return b"\0" not in page and (is_closed or not page.startswith(b"<!doctype"))
    if name.endswith(".xlsx"):
        try:
            return zipfile.ZipFile(io.BytesIO(content)).testzip() is None
        except (zipfile.BadZipFile, zlib.error, EOFError):
            return False
    return True
