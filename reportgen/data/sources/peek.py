"""A table's column names, quickly, so that a config's mistakes can be listed together."""

from contextlib import ExitStack

from reportgen.config.source import Source
from reportgen.data.layout.column_names import unique_names
from reportgen.data.layout.dialect import find_dialect
from reportgen.data.sources.files import open_local
from reportgen.data.sources.folders import matching_files, partition_of
from reportgen.data.sources.text import sample_text

SMALL_FILE = 2**20
FEW_FILES = 20


def peek_names(source: Source, target: str, is_korean: bool = False) -> list[str] | None:
    """None where the names are not cheap to learn."""
    if source.path is None or len(paths := matching_files(source.path)) > FEW_FILES:
        return None
    names: list[str] = []
    for name, path in paths.items():
        is_small = path.stat().st_size < SMALL_FILE
        with ExitStack() as cleanup:
            if not is_small and path.suffix.lower() in (".gz", ".bz2", ".xz", ".zst", ".zip"):
                return None
            file = open_local(path, name, cleanup)
            text = sample_text(file, source, [target], is_korean) if file.format == "text" else None
            if text and text.format == "delimited":
                found = unique_names(find_dialect(text, source, [target]).header)
            elif is_small or file.format == "parquet":
                from reportgen.data.sources.reader import Reader

                one_file = source.model_copy(update={"path": file.path})
                found = Reader(one_file, [target], cleanup, is_korean=is_korean).whole().names()
            else:
                return None
        names += [*found, *partition_of(name)]
    return list(dict.fromkeys(names))
