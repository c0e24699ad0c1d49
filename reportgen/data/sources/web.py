"""A table at an HTTP(S) address: all its pages, or none."""

import codecs
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from email.message import Message
from pathlib import Path
from urllib.parse import urljoin

from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.data.raw import RawTable, stack, stack_files
from reportgen.data.sources.download import Client, is_same_origin
from reportgen.data.sources.files import LocalFile, open_local
from reportgen.data.sources.json_records import is_document, read_document
from reportgen.data.sources.paging import Envelope, envelope_of, next_link, sign_of_more
from reportgen.data.sources.temporary_copies import check_size, scratch_folder
from reportgen.data.sources.text import sample_text

ReadFile = Callable[[LocalFile], Iterator[RawTable]]

MAX_PAGES = 10_000
DEFAULT_CHARSETS = ("utf-8", "iso8859-1", "ascii")  # servers say these of any file


@dataclass(frozen=True)
class _Page:
    parts: Iterator[RawTable]
    headers: Message
    envelope: Envelope
    following: str | None  # the next page's address


@dataclass(frozen=True)
class WebTable:
    client: Client
    source: Source
    wanted: Collection[str]
    read_file: ReadFile
    cleanup: ExitStack

    def parts(self) -> Iterator[RawTable]:
        folder = scratch_folder(self.cleanup, self.client.name)
        page = self._fetch(self.client.address, folder / "1", self.client.name)
        if page.following:
            yield self._all_pages(page, folder)
            return
        rows = 0
        for part in page.parts:
            rows += len(part)
            yield part
        self._check_complete(page, rows)

    def _fetch(self, address: str, path: Path, name: str) -> _Page:
        answered, headers = self.client.save(address, path)
        file = replace(open_local(path, name, self.cleanup), charset=_charset(headers))
        parts, envelope = self.read_file(file), {}
        text = sample_text(file, self.source, self.wanted) if file.format == "text" else None
        if text and is_document(text):
            table, document, records = read_document(text, self.wanted)
            parts, envelope = iter([table]), envelope_of(document, records)
        link = next_link(headers, envelope)
        try:
            following = link and urljoin(answered, link)
        except ValueError:
            following = link  # which is of no origin
        return _Page(parts, headers, envelope, following)

    def _all_pages(self, page: _Page, folder: Path) -> RawTable:
        name = self.client.name
        tables = {name: stack(list(page.parts)).loaded()}
        seen, size = {self.client.address}, 0
        while page.following:
            self._check_link(page.following, seen)
            seen.add(page.following)
            path, page_name = folder / str(len(seen)), f"{name}, page {len(seen):,}"
            page = self._fetch(page.following, path, page_name)
            size += path.stat().st_size
            check_size(size, name)
            table = stack(list(page.parts)).loaded()
            if len(table):
                tables[page_name] = table
            elif not any(page.envelope.get(key) for key in ("odatanextlink", "hasmore")):
                page = replace(page, following=None, envelope={})  # some link on for ever
        whole = stack_files(tables, name)
        self._check_complete(page, len(whole))
        source = whole.source.model_copy(update={"files": 1, "pages": len(tables)})
        return replace(whole, source=source)

    def _check_link(self, link: str, seen: set[str]) -> None:
        if not is_same_origin(link, self.client.address):
            problem = "its next page is on another host, port or scheme, and is not followed"
        elif link in seen:
            problem = "its pages lead round in a circle"
        elif len(seen) >= MAX_PAGES:
            problem = f"it has over {MAX_PAGES:,} pages"
        else:
            return
        raise self._incomplete(problem)

    def _check_complete(self, page: _Page, rows: int) -> None:
        if sign := sign_of_more(page.headers, page.envelope, rows, self.client.address):
            raise self._incomplete(sign)

    def _incomplete(self, problem: str) -> DataError:
        return DataError(
            f"{self.client.name}: the reply is only a part of the table: {problem}. Ask for "
            "every row in data.url, with a larger page size or the service's export address."
        )


def _charset(headers: Message) -> str | None:
    with suppress(LookupError, ValueError):
        name = codecs.lookup(headers.get_content_charset() or "ascii").name
        "".encode(name)  # refuses codecs that are not for text
        return None if name in DEFAULT_CHARSETS else name
    return None
