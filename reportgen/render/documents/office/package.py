"""The zip file that an Office document is: opening a company's own, and what it says of itself."""

import io
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC
from pathlib import Path
from typing import Any, Literal

from PIL import Image, ImageOps

from reportgen.config.schema import Config
from reportgen.core.errors import ReportgenError
from reportgen.render.base_page import BasePage
from reportgen.render.documents.office.text import LANGUAGE_TAGS, clean

Kind = Literal["docx", "pptx"]
MAX_UNPACKED_MB = 200
LONGEST_PROPERTY = 255
LOGO_PIXELS = (1200, 400)
PROGRAMS = {"docx": "Word", "pptx": "PowerPoint"}
_CONTENT_TYPES = "[Content_Types].xml"
# The main part's media type in a document, and in a .dotx or .potx, which differs in nothing else.
_MAIN_PARTS = {
    "docx": (b"wordprocessingml.document.main", b"wordprocessingml.template.main"),
    "pptx": (b"presentationml.presentation.main", b"presentationml.template.main"),
}
_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"


class UnfitTemplateError(Exception):
    """What is wrong with it, and the remedy."""


@contextmanager
def company_template(config: Config, kind: Kind) -> Iterator[io.BytesIO]:
    """Whatever fails inside is blamed on the file, at its line of the config."""
    key = f"{kind}_template"
    path: Path = getattr(config.report, key)
    try:
        yield _as_document(path, kind)
        return
    except ReportgenError:
        raise
    except UnfitTemplateError as error:
        problem = str(error)
    except OSError as error:
        problem = f"cannot be read ({error.strerror or error}). Check the path."
    except Exception as error:  # a damaged file can fail anywhere in the libraries
        problem = f"is damaged ({type(error).__name__}). {_save_again(kind)}"
    raise config.document.error([(("report", key), f"{path} {problem}")])


def _save_again(kind: Kind) -> str:
    return f"Open it in {PROGRAMS[kind]} and save it as .{kind}."


def _as_document(path: Path, kind: Kind) -> io.BytesIO:
    with path.open("rb") as file:
        if file.read(len(_OLD_OR_ENCRYPTED)) == _OLD_OR_ENCRYPTED:
            raise UnfitTemplateError(
                "is encrypted, or in Office's old format. "
                f"Save it as .{kind}, without a password or protection."
            )
        if not zipfile.is_zipfile(file):
            raise UnfitTemplateError(f"is not a .{kind} file. {_save_again(kind)}")
        with zipfile.ZipFile(file) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED_MB * 10**6:
                raise UnfitTemplateError(
                    f"unpacks to over {MAX_UNPACKED_MB} MB. Remove its large pictures or videos."
                )
            parts = {name: archive.read(name) for name in archive.namelist()}
    document, template = _MAIN_PARTS[kind]
    parts[_CONTENT_TYPES] = types = parts.get(_CONTENT_TYPES, b"").replace(template, document)
    if document not in types:
        if b"macroEnabled" in types:
            raise UnfitTemplateError(f"can hold macros, which no report may. {_save_again(kind)}")
        raise UnfitTemplateError(f"is not a {PROGRAMS[kind]} file. Name one saved as .{kind}.")
    repacked = io.BytesIO()
    with zipfile.ZipFile(repacked, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return repacked


def related(rels: Any, kinds: Collection[str]) -> list[str]:
    """The ids of the relationships of these kinds. A part that none leads to is not saved."""
    return [key for key, each in rels.items() if each.reltype.rpartition("/")[2] in kinds]


def drop_related(rels: Any, kinds: Collection[str]) -> None:
    for key in related(rels, kinds):
        rels.pop(key)


def describe(properties: Any, page: BasePage) -> None:
    """In place of the template's own title, author and dates."""
    properties.title = clean(page.title)[:LONGEST_PROPERTY]
    author = clean(page.config.report.author or "reportgen")[:LONGEST_PROPERTY]
    properties.author = properties.last_modified_by = author
    properties.subject = clean(page.target)[:LONGEST_PROPERTY]
    properties.identifier = page.record.run_id
    properties.language = LANGUAGE_TAGS[page.config.language]
    properties.comments = properties.keywords = ""
    properties.category = properties.content_status = properties.version = ""
    properties.created = properties.modified = page.record.created.astimezone(UTC)
    properties.revision = 1


def logo(config: Config, kind: Kind) -> tuple[io.BytesIO, float] | None:
    """A PNG, and its width over its height. A company's template has its own logo."""
    path = config.report.logo
    if path is None or getattr(config.report, f"{kind}_template"):
        return None
    try:
        with Image.open(path) as opened:
            image = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, Image.DecompressionBombError):
        problem = f"{PROGRAMS[kind]} needs a PNG or JPEG file, and {path} is none. Save it as PNG."
        raise config.document.error([(("report", "logo"), problem)]) from None
    image.thumbnail(LOGO_PIXELS)
    png = io.BytesIO()
    image.save(png, "PNG")
    return png, image.width / image.height
