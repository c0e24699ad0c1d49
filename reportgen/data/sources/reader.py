"""From the `data` section to raw cells. Each format's libraries are imported when it is met."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from reportgen.config.fields import SecretAddress
from reportgen.config.source import Source, is_cloud
from reportgen.core.errors import DataError
from reportgen.core.names import find_name, suggest_column
from reportgen.core.parallel import core_count
from reportgen.data.layout.column_names import check_width
from reportgen.data.layout.dialect import find_dialect
from reportgen.data.layout.tidy import tidy
from reportgen.data.raw import RawTable, conformed, stack, stack_files
from reportgen.data.sources.builtin import read_builtin
from reportgen.data.sources.delimited import read_delimited
from reportgen.data.sources.files import LocalFile, open_local
from reportgen.data.sources.folders import matching_files, partition_of
from reportgen.data.sources.temporary_copies import scratch_folder
from reportgen.data.sources.text import TextFile, sample_text

# Past this, `predict` reads a glob or JSON Lines twice: for the joint columns, then for the rows.
STREAMED_BYTES = 2**24


@dataclass(frozen=True)
class Reader:
    source: Source
    wanted: Collection[str]  # names that mark the header and the sheet, and that no file may lack
    cleanup: ExitStack  # closes files and removes temporary ones, once the cells have been read
    jobs: int | None = None
    is_korean: bool = False  # the report is, or the model's levels are, so the file may be too

    def whole(self) -> RawTable:
        return stack(list(self.parts(in_blocks=False)))

    def parts(self, in_blocks: bool) -> Iterator[RawTable]:
        """At least one table, all with the same header."""
        source = self.source
        if source.builtin:
            yield read_builtin(source.builtin)
        elif source.sql:
            from reportgen.data.sources.sql import read_sql

            yield read_sql(source.sql, source.timeout.total_seconds())
        elif source.url:
            yield from self._address(source.url, in_blocks)
        elif source.path:
            yield from self._files(source.path.name, matching_files(source.path), in_blocks)
        else:
            raise DataError("data: name the table: a path, or one of url, sql and builtin.")

    def _address(self, url: SecretAddress, in_blocks: bool) -> Iterator[RawTable]:
        if is_cloud(url.get_secret_value()):
            from reportgen.data.sources.cloud import copy_objects

            folder = scratch_folder(self.cleanup, "data.url")
            name = url.name
            paths = copy_objects(url, self.source.timeout.total_seconds(), folder)
            if list(paths) == [name]:
                return self._file(open_local(paths[name], name, self.cleanup), in_blocks)
            return self._files(name, paths, in_blocks)
        from reportgen.data.sources.download import Client
        from reportgen.data.sources.web import WebTable

        def read_file(file: LocalFile) -> Iterator[RawTable]:
            return self._file(file, in_blocks)

        client = Client(url, self.source)
        return WebTable(client, self.source, self.wanted, read_file, self.cleanup).parts()

    def _files(self, name: str, paths: dict[str, Path], in_blocks: bool) -> Iterator[RawTable]:
        if len(paths) == 1:
            [(file_name, path)] = paths.items()
            for part in self._file(open_local(path, file_name, self.cleanup), in_blocks):
                yield part.with_constants(partition_of(file_name))
        elif in_blocks and _is_large(paths.values()):
            outlines = [part.outline() for part in self._members(paths, in_blocks)]
            self._check_alike({each.source.name: each for each in outlines})
            yield from conformed(self._members(paths, in_blocks), outlines)
        else:
            by_file = groupby(self._members(paths, in_blocks=False), lambda part: part.source.name)
            files = {file_name: stack(list(parts)) for file_name, parts in by_file}
            self._check_alike(files)
            yield stack_files(files, name)

    def _members(self, paths: dict[str, Path], in_blocks: bool) -> Iterator[RawTable]:
        for name, path in paths.items():
            with ExitStack() as cleanup:  # a glob may name more files than can be open at once
                member = replace(self, cleanup=cleanup)
                for part in member._file(open_local(path, name, cleanup), in_blocks):
                    check_width(len(part.header), name)
                    yield part.with_constants(partition_of(name)).loaded()

    def _file(self, file: LocalFile, in_blocks: bool) -> Iterator[RawTable]:
        if file.format == "parquet":
            from reportgen.data.sources.parquet import read_parquet

            yield from read_parquet(file, self.cleanup, in_blocks)
        elif file.format == "spreadsheet":
            from reportgen.data.sources.spreadsheet import read_spreadsheet

            yield from tidy([read_spreadsheet(file, self.source, self.wanted)])
        elif file.format == "text":
            text = sample_text(file, self.source, self.wanted, self.is_korean)
            yield from self._text(text, in_blocks)
        else:
            from reportgen.data.sources.statistical import read_statistical

            yield read_statistical(file, self.source)

    def _text(self, text: TextFile, in_blocks: bool) -> Iterator[RawTable]:
        if text.format == "arff":
            from reportgen.data.sources.arff import read_arff

            yield read_arff(text)
        elif text.format == "html":
            from reportgen.data.sources.html_table import read_html

            yield from tidy([read_html(text, self.source, self.wanted)])
        elif text.format == "json":
            from reportgen.data.sources.json_records import read_json

            if in_blocks and _is_large([text.file.path]):
                outlines = [part.outline() for part in read_json(text, self.wanted)]
                yield from conformed(read_json(text, self.wanted), outlines)
            else:
                yield stack(list(read_json(text, self.wanted)))
        else:
            # Arrow's thread pool is the process's, and has a thread for each core: all or none.
            threaded = self.jobs is None or self.jobs >= core_count(None)
            dialect = find_dialect(text, self.source, self.wanted)
            yield from tidy(read_delimited(text, dialect, threaded))

    def _check_alike(self, files: dict[str, RawTable]) -> None:
        """A name that every file lacks is the config's mistake, and is reported there."""
        names = {file: dict.fromkeys(table.names()) for file, table in files.items()}
        for wanted in self.wanted:
            lacking = [file for file in files if find_name(wanted, names[file]) is None]
            if 0 < len(lacking) < len(files):
                raise DataError(
                    f"{lacking[0]}: has no column '{wanted}', as the other files do. "
                    f"{suggest_column(wanted, names[lacking[0]])} Rename it, or narrow the pattern."
                )


def _is_large(paths: Iterable[Path]) -> bool:
    return sum(path.stat().st_size for path in paths) > STREAMED_BYTES
