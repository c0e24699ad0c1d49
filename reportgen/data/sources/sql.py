"""One read-only query, through SQLAlchemy."""

import math
import re
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from reportgen.config.source import Sql
from reportgen.core.errors import DataError, SetupError
from reportgen.core.personal import mask_personal
from reportgen.core.reading import SourceReading
from reportgen.core.secrets import MASK, redact, secrets_in
from reportgen.data.raw import RawTable, numbered, stack
from reportgen.data.values import from_values

BLOCK_ROWS = 50_000
CONNECT_SECONDS = 30
MYSQL_BIT = 16  # the type code
DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mariadb+pymysql",
}
EXTRAS = {"postgresql": "postgres", "mysql": "mysql", "mariadb": "mysql"}
BAD_OPTION = "data.sql.url: the driver's name, or an option after the ?, is not valid. Correct it."
READING = re.compile(r"(?is)(?:\s|\(|--[^\n]*|/\*.*?\*/)*+(select|with|values|table)\b")


def read_sql(sql: Sql, seconds: float) -> RawTable:
    url = _parse_url(sql)
    backend = url.get_backend_name()
    name = Path(url.database or "").name if backend == "sqlite" else sql.url.name
    if not READING.match(sql.query):
        raise DataError(f"{name}: data.sql.query may only read. Begin it with SELECT or WITH.")
    engine = _engine(url, sql.folder, seconds)
    remedy = "Check data.sql.url, and that the database is running."
    connection = None
    deadline = time.monotonic() + seconds
    try:
        with engine.connect() as connection:  # never committed
            remedy = "Correct data.sql.query, which may only read, or raise data.timeout."
            for statement in _precautions(connection, seconds):
                connection.exec_driver_sql(statement)
            table = _fetch(connection, sql.query, SourceReading(name=name, format="sql"), deadline)
    except TimeoutError:
        raise DataError(
            f"{name}: the query did not finish within {seconds:g} s. Raise data.timeout."
        ) from None
    except (sa.exc.SQLAlchemyError, sqlite3.Error, UnicodeError) as error:
        options = [value for values in url.normalized_query.values() for value in values]
        secrets = [url.password or "", *options, *secrets_in(sql.url.get_secret_value())]
        if name.endswith(MASK):  # what passed for the host may be a part of the password
            secrets.append(url.host or "")
        cause = redact(str(getattr(error, "orig", error)), secrets)
        first_line = cause.strip().partition("\n")[0]
        raise DataError(
            f"{name}: the query failed ({mask_personal(first_line)}). {remedy}"
        ) from None
    except (ValueError, TypeError):
        if connection is not None:
            raise
        raise DataError(BAD_OPTION) from None  # drivers take the options as keyword arguments
    finally:
        engine.dispose()
    # SQLite takes a quoted name that matches no column for a piece of text.
    if backend == "sqlite" and (typos := [n for n in table.header if re.fullmatch('"[^"]*"', n)]):
        raise DataError(f"{name}: there is no column {typos[0]}. Correct data.sql.query.")
    if not len(table):
        raise DataError(f"{name}: the query returned no rows. Check data.sql.query.")
    return table


def _parse_url(sql: Sql) -> sa.URL:
    try:
        url = sa.make_url(sql.url.get_secret_value().strip())
    except (sa.exc.ArgumentError, ValueError):
        url = None
    # An unescaped @ in a password would leave the rest of it looking like the host.
    if url is None or (url.host and "@" in f"{url.host}{url.database}"):
        raise DataError(
            "data.sql.url: should look like postgresql://user:password@host/database or "
            "sqlite:///file.db. Write an @ in a password as %40."
        )
    return url.set(drivername=DRIVERS.get(url.drivername, url.drivername))


def _engine(url: sa.URL, folder: Path, seconds: float) -> sa.Engine:
    backend = url.get_backend_name()
    if backend == "sqlite":
        path = folder / Path(url.database or "").expanduser()
        if not path.is_file():
            raise DataError(f"{path}: no such database file. Check data.sql.url.")
        return sa.create_engine("sqlite://", creator=lambda: _open_sqlite(path, seconds))
    waits = {"connect_timeout": math.ceil(min(seconds, CONNECT_SECONDS))}
    if url.drivername.endswith("pymysql"):
        waits["read_timeout"] = math.ceil(seconds) + 1  # the server's own limit should act first
    try:
        return sa.create_engine(url, connect_args=waits if backend in EXTRAS else {})
    except (ImportError, sa.exc.NoSuchModuleError):
        is_ours = url.drivername in DRIVERS.values()
        package = f"'reportgen[{EXTRAS[backend]}]'" if is_ours else "its driver"
        raise SetupError(
            f"data.sql.url: no driver for {url.drivername} is installed. Install {package}."
        ) from None
    except (sa.exc.ArgumentError, ValueError, TypeError):
        raise DataError(BAD_OPTION) from None


def _open_sqlite(path: Path, seconds: float) -> sqlite3.Connection:
    address = f"{path.resolve().as_uri()}?mode=ro"
    connection = sqlite3.connect(address, timeout=_milliseconds(seconds) / 1000, uri=True)
    deadline = time.monotonic() + seconds
    connection.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
    return connection


def _precautions(connection: Any, seconds: float) -> list[str]:
    """Statements that forbid writing, and make the server itself end a query that overruns."""
    dialect = connection.dialect
    if dialect.name == "postgresql":
        return ["SET TRANSACTION READ ONLY", _postgres_limit(seconds)]
    if EXTRAS.get(dialect.name) != "mysql":
        return []
    if dialect.is_mariadb:
        limit = f"max_statement_time = {_milliseconds(seconds) / 1000}"
    else:
        limit = f"max_execution_time = {_milliseconds(seconds)}"
    return [f"SET SESSION {limit}", "START TRANSACTION READ ONLY"]


def _postgres_limit(seconds: float) -> str:
    return f"SET LOCAL statement_timeout = {_milliseconds(seconds)}"


def _milliseconds(seconds: float) -> int:
    return min(max(1, math.ceil(seconds * 1000)), 2**31 - 1)


def _fetch(connection: Any, query: str, source: SourceReading, deadline: float) -> RawTable:
    # A server-side cursor also takes one statement only, so none can end the read-only mode.
    streaming = {"stream_results": True, "no_parameters": True}
    result = connection.exec_driver_sql(query.strip().rstrip(";"), execution_options=streaming)
    header = list(map(str, result.keys()))
    is_mysql = EXTRAS.get(connection.dialect.name) == "mysql"
    kinds = [about[1] for about in result.cursor.description] if is_mysql and result.cursor else []
    bits = [index for index, kind in enumerate(kinds) if kind == MYSQL_BIT]
    empty = [from_values([])] * len(header)
    parts, first = [RawTable(header, empty.__getitem__, numbered(0), source)], 1
    for rows in _blocks(connection, result, deadline):
        by_column: list[Any] = list(zip(*rows, strict=True))
        for index in bits:
            by_column[index] = [value and int.from_bytes(value) for value in by_column[index]]
        columns = list(map(from_values, by_column))
        parts.append(RawTable(header, columns.__getitem__, numbered(len(rows), first), source))
        first += len(rows)
    return stack(parts)


def _blocks(connection: Any, result: Any, deadline: float) -> Iterator[list[Any]]:
    while (left := deadline - time.monotonic()) > 0:
        if connection.dialect.name == "postgresql":  # whose limit starts again at each FETCH
            connection.exec_driver_sql(_postgres_limit(left))
        if not (rows := result.fetchmany(BLOCK_ROWS)):
            return
        yield rows
    raise TimeoutError
