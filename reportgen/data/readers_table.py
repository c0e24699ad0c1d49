"""The table that `email.to_by` names: a column of values and a column of addresses."""

from contextlib import ExitStack
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from reportgen.config.addresses import Addresses
from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.core.names import find_name
from reportgen.data.arrays import as_text
from reportgen.data.sources.reader import Reader


def read_readers(path: Path, by: str) -> list[tuple[str, list[str]]]:
    """Each row's value and addresses. It guesses nothing, since a guess could misdirect a mail."""
    with ExitStack() as cleanup:
        raw = Reader(Source(path=path), [], cleanup).whole().loaded()
    places = list(map(raw.place, range(len(raw))))
    columns = {
        name: [(cell or "").strip() for cell in as_text(raw.column(at)).to_pylist()]
        for at, name in enumerate(raw.names())
    }
    if any("@" in name for name in raw.header):  # no header: that was the first row
        places.insert(0, raw.source.name)
        rows_below = zip(raw.header, columns.values(), strict=True)
        columns = {str(at): [first, *rest] for at, (first, rest) in enumerate(rows_below)}
    values, addresses = _two_columns(columns, by, path)
    rows = []
    parse = TypeAdapter(Addresses).validate_python
    for place, value, text in zip(places, values, addresses, strict=True):
        if text and not value:
            raise DataError(f"{place}: has an address but no {by}. Give each row its value.")
        try:
            if text:
                rows.append((value, parse(text.splitlines())))
        except ValidationError as error:
            problem = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise DataError(f"{place}: {problem}") from None
    return rows


def _two_columns(columns: dict[str, list[str]], by: str, path: Path) -> tuple[list[str], list[str]]:
    named = find_name(by, columns)
    others = [name for name, cells in columns.items() if any(cells) and name != named]
    addresses = [name for name in others if any("@" in cell for cell in columns[name])]
    values = [named] if named else [name for name in others if name not in addresses]
    if len(addresses) != 1 or len(values) != 1:
        raise DataError(
            f"{path}: email.to_by needs a column named '{by}' and one column of mail addresses. "
            "Give several readers a row each, or join their addresses with ;"
        )
    return columns[values[0]], columns[addresses[0]]
