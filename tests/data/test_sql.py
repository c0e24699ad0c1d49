import getpass
import os
import shutil
import sqlite3
import subprocess
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from reportgen.config.load import load_config
from reportgen.core.errors import DataError, SetupError
from reportgen.data.load import load_dataset
from reportgen.data.sources import sql

SALES = """
create table sales (day date, zip text, share numeric, sold boolean, y double precision);
insert into sales values ('1970-01-02', '007', 1.234, true, 1),
    ('1970-01-03', '120', 0.1, false, 2), (null, '007', null, true, 4);
"""
PASSWORD = "hunter2"
pytestmark = pytest.mark.xdist_group("sql")  # one set of servers


@pytest.fixture(scope="module")
def sqlite(tmp_path_factory):
    path = tmp_path_factory.mktemp("sql") / "my sales #1.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(SALES)
    return f"sqlite:///{path}"


@pytest.fixture(scope="module")
def postgres(free_port):
    psycopg = pytest.importorskip("psycopg")
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
    if programs is None:
        pytest.skip("PostgreSQL is not installed (Debian package postgresql)")
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        port = free_port()
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)

        def run(program, *arguments):
            command = [programs / program, "-D", "db", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "ann", "--pwfile=password", "-A", "scram-sha-256", "-N", "-E", "UTF8")
        run("pg_ctl", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F", "start")
        try:
            url = f"postgresql://ann:{PASSWORD}@127.0.0.1:{port}/postgres"
            with psycopg.connect(url) as connection:
                connection.execute(SALES + "create sequence counter;")
            yield url
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")


@pytest.fixture(scope="module")
def mariadb(tmp_path_factory, free_port, serving):
    pymysql = pytest.importorskip("pymysql")
    program = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        pytest.skip("MariaDB is not installed (Debian package mariadb-server-core)")
    folder, port = tmp_path_factory.mktemp("mariadb"), free_port()
    (folder / "db").mkdir()
    command = [program, "--no-defaults", f"--user={getpass.getuser()}", f"--datadir={folder}/db"]
    command += ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket"]
    script = "create database shop; use shop;" + SALES.replace("numeric", "decimal(9, 3)")
    script += (
        "create table flags (x bit, y int); insert into flags values (1, 1), (0, 2), (null, 4)"
    )
    with serving([*command, "--skip-grant-tables"], port, folder / "log"):
        with pymysql.connect(host="127.0.0.1", port=port, user="ann", autocommit=True) as session:
            for statement in script.split(";"):
                session.query(statement)
        yield f"mysql://ann:{PASSWORD}@127.0.0.1:{port}/shop"


@pytest.fixture(params=["sqlite", "postgres", "mariadb"])
def url(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def query(load):
    return lambda url, text, **keys: load({"sql": {"url": url, "query": text}, **keys})


def test_types_arrive_the_same_from_each_database(query, url):
    dataset = query(url, "-- all\nselect * from sales where zip not like '%:x' order by y;")
    assert_array_equal(dataset.columns["day"].values, [1, 2, np.nan])
    assert_array_equal(dataset.columns["share"].values, [1.234, 0.1, np.nan])
    assert_array_equal(dataset.columns["sold"].values, [1, 0, 1])
    assert dataset.columns["zip"].levels == ("007", "120")
    assert PASSWORD not in dataset.table.source.name


@pytest.mark.parametrize(
    "text",
    [
        "drop table sales",
        "select 1 as y; commit; delete from sales; commit",
        "with gone as (delete from sales returning *) select * from gone",
        "with one as (select 1) delete from sales",
        "select nextval('counter') as y",
    ],
)
def test_a_query_cannot_write(query, url, text):
    with pytest.raises(DataError, match="may only read"):
        query(url, text)
    assert query(url, "select * from sales").rows_read == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("select * from nowhere", "nowhere"),
        ('select sales."nope", y from sales', "nope"),
        ("select * from sales where y < 0", "returned no rows"),
    ],
)
def test_failing_queries(query, url, text, message):
    with pytest.raises(DataError, match=message):
        query(url, text)


def test_an_endless_query_times_out(query, url):
    numbers = "with recursive n(i) as (select 1 union all select i + 1 from n where i < 900)"
    text = f"{numbers} select max(a.i + b.i + c.i + d.i) from n a, n b, n c, n d"
    with pytest.raises(DataError, match=r"data\.timeout"):
        query(url, text, timeout="0.2s")


@pytest.mark.parametrize("password", ["sesame", "open@sesame"])
def test_a_wrong_password_is_not_repeated(query, postgres, password):
    with pytest.raises(DataError, match=r"data\.sql\.url") as caught:
        query(postgres.replace(PASSWORD, password), "select 1")
    assert "sesame" not in str(caught.value)


def test_sqlite_does_not_take_a_misspelt_name_for_text(query, sqlite):
    with pytest.raises(DataError, match='no column "nope"'):
        query(sqlite, 'select "nope", y from sales')


def test_sqlite_paths_start_at_the_config_and_are_never_created(sqlite):
    database = Path(sqlite.removeprefix("sqlite:///"))
    config = database.with_name("job.yaml")
    template = "data: {{sql: {{url: 'sqlite:///{}', query: select * from sales}}}}\ntarget: y"
    config.write_text(template.format(database.name))
    assert load_dataset(load_config(config))[1].rows_read == 3
    config.write_text(template.format("typo.db"))
    with pytest.raises(DataError, match="no such database"):
        load_dataset(load_config(config))
    assert not database.with_name("typo.db").exists()


def test_a_missing_driver_is_named(query):
    with pytest.raises(SetupError, match="no driver for nodb"):
        query("nodb:///sales", "select 1")


@pytest.mark.parametrize("address", ["a+b+c://me:Sekret9@/d", "postgresql://me:Sekret9@/d?port=x"])
def test_a_malformed_driver_or_option_is_named(query, address):
    with pytest.raises(DataError, match="is not valid") as caught:
        query(address, "select 1")
    assert "Sekret9" not in str(caught.value)


def test_mariadb_ends_a_query_that_was_given_up(query, mariadb):
    with pytest.raises(DataError, match="max_statement_time"):
        query(mariadb, "select sum(sin(seq)) as y from seq_1_to_99999999999", timeout="0.2s")
    running = "select count(*) from information_schema.processlist where info like 'select sum%'"
    assert query(mariadb, f"select y, ({running}) + y as x from sales").columns["x"].values[0] == 1


def test_mariadb_bits_are_numbers(query, mariadb):
    dataset = query(mariadb, "select * from flags")
    assert_array_equal(dataset.columns["x"].values, [1, 0, np.nan])


def test_the_limit_spans_every_fetch_from_postgres(query, postgres, monkeypatch):
    monkeypatch.setattr(sql, "BLOCK_ROWS", 1)
    text = "select y, pg_sleep(0.1)::text from generate_series(1, 100) y"
    with pytest.raises(DataError, match=r"data\.timeout"):
        query(postgres, text, timeout="0.5s")


def test_sqlite_waits_for_a_lock_as_long_as_it_is_told(query, sqlite):
    path = sqlite.removeprefix("sqlite:///")
    with closing(sqlite3.connect(path, check_same_thread=False)) as writer:
        writer.execute("begin exclusive")
        start = time.monotonic()
        with pytest.raises(DataError, match="locked"):
            query(sqlite, "select * from sales", timeout="0.1s")
        assert time.monotonic() - start < 4  # SQLite's own wait is 5 s
        threading.Timer(0.2, writer.rollback).start()
        assert query(sqlite, "select * from sales").rows_read == 3
