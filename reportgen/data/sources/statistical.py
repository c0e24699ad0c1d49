"""Stata, SPSS and SAS files, with their labels and missing codes."""

from pathlib import Path
from typing import Any

import pyreadstat

from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.core.reading import SourceReading
from reportgen.data.raw import RawTable, Variable, numbered
from reportgen.data.sources.files import LocalFile, damaged
from reportgen.data.values import from_values, text_of

READERS: dict[str, tuple[str, Any]] = {
    "stata": ("Stata file", pyreadstat.read_dta),
    "spss": ("SPSS file", pyreadstat.read_sav),
    "sas": ("SAS file", pyreadstat.read_sas7bdat),
    "sas_transport": ("SAS transport file", pyreadstat.read_xport),
}
TRANSPORT_RECORD = 80  # bytes

Labels = dict[Any, str]  # by code


def read_statistical(file: LocalFile, source: Source) -> RawTable:
    what, read = READERS[file.format]
    options = {"output_format": "dict", "encoding": source.encoding}
    with damaged(file.name, what):
        # The library blanks every value that the file declares missing.
        by_name, about = read(str(file.path), **options)
        value_labels = about.variable_value_labels or _catalogue_labels(file, about)
        missing = {}
        if file.format == "spss":
            declared = read(str(file.path), metadataonly=True, user_missing=True, **options)[1]
            missing = declared.missing_ranges
    if file.format == "sas_transport" and file.path.stat().st_size % TRANSPORT_RECORD:
        # It holds no count of its rows, by which the library could tell.
        raise DataError(f"{file.name}: is cut short. Save or copy it again.")
    columns, variables, rows = [], {}, 0
    for name, cells in by_name.items():
        values = [None if cell != cell or cell == "" else cell for cell in cells]  # NaN != NaN
        columns.append(from_values(values))
        rows = len(values)
        labels = value_labels.get(name, {})
        variables[name] = Variable(
            label=about.column_names_to_labels.get(name),
            value_labels={text_of(code): label for code, label in labels.items() if label},
            is_category=bool(labels) and set(values) - {None} <= labels.keys(),
            missing=[text_of(each["lo"]) for each in missing.get(name, []) if _is_one_code(each)],
        )
    reading = SourceReading(name=file.name, format="statistical")
    return RawTable(
        list(by_name), columns.__getitem__, numbered(rows), reading, variables=variables
    )


def _is_one_code(span: dict[str, Any]) -> bool:
    return span["lo"] == span["hi"] and span["lo"] != ""


def _catalogue_labels(file: LocalFile, about: Any) -> dict[str, Labels]:
    """SAS keeps value labels in a file of their own, beside the table."""
    places = file.path.with_suffix(".sas7bcat"), file.path.with_name("formats.sas7bcat")
    catalogue = next(filter(Path.is_file, places), None)
    if file.format != "sas" or catalogue is None:
        return {}
    formats = pyreadstat.read_sas7bcat(str(catalogue), output_format="dict")[1].value_labels
    return {name: formats.get(key, {}) for name, key in about.variable_to_label.items()}
