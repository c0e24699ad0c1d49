"""Finding what a run with `by` has stored."""

from contextlib import suppress

from reportgen.config.schema import Config
from reportgen.core.errors import SetupError
from reportgen.core.names import fold_name, suggest
from reportgen.core.segments import Overview
from reportgen.data.cells.labels import label_key
from reportgen.store.folder import OutputFolder
from reportgen.store.names import RESULTS
from reportgen.store.segments import SegmentFolder, folder_name, stored_segments


def name_of(column: str, value: str) -> str:
    """The folder's name, by which a segment is known however its value is spelled."""
    return folder_name(fold_name(column), label_key(value))


def folder_for(config: Config, column: str, value: str) -> SegmentFolder:
    return SegmentFolder(config.output_dir, name_of(column, value), value, config.output.formats)


def find_segment(config: Config, typed: str) -> SegmentFolder:
    """What `--segment` names: a value, or else a folder."""
    if config.by is None:
        raise SetupError("--segment needs a config with `by`. Leave it out.")
    column = config.by.column
    stored = {folder.name: folder for folder in stored_segments(config.output_dir)}
    if found := stored.get(name_of(column, typed)) or stored.get(typed):
        return found
    if values := [
        each.value for each in stored.values() if each.name == name_of(column, each.value)
    ]:
        raise SetupError(f"{config.output_dir}: has no segment '{typed}'. {suggest(typed, values)}")
    raise SetupError(f"{config.output_dir}: no segment is stored here yet. Run the config first.")


def newest_overview(folder: OutputFolder) -> Overview | None:
    """The newest that can be read."""
    for run in folder.runs():
        if run.is_overview:
            with suppress(SetupError):
                return run.record(RESULTS, Overview)
    return None
