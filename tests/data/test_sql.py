import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from reportgen.config.load import load_config
from reportgen.core.errors import DataError, SetupError
from reportgen.data.load import load_dataset

SALES = """
create table sales (day date, zip text, share numeric, sold boolean, y double precision);
insert into sales values ('1970-01-02', '007', 1.234, true, 1),
    ('1970-01-03', '120', 0.1, false, 2), (null, '007', null, true, 4);
"""
PASSWORD = "hunter2"


@pytest.fixture(scope="module")
def sqlite(tmp_path_factory):
    path = tmp_path_factory.mktemp("sql") / "my sales #1.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(SALES)
    return f"sqlite:///{path}"


@pytest.fixture(scope="module")
def postgres():
    psycopg = pytest.importorskip("psycopg")
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
    if programs is None:
        pytest.skip("PostgreSQL is not installed (Debian package postgresql)")
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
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


@pytest.fixture(params=["sqlite", "postgres"])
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
        ('select "nope", y from sales', "nope"),
        ("select * from sales where y < 0", "returned no rows"),
    ],
)
def test_failing_queries(query, url, text, message):
    with pytest.raises(DataError, match=message):
        query(url, text)


def test_an_endless_query_times_out(query, url):
    text = "with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) from n"
    with pytest.raises(DataError, match=r"data\.timeout"):
        query(url, text, timeout="0.2s")


@pytest.mark.parametrize("password", ["sesame", "open@sesame"])
def test_a_wrong_password_is_not_repeated(query, postgres, password):
    with pytest.raises(DataError, match=r"data\.sql\.url") as caught:
        query(postgres.replace(PASSWORD, password), "select 1")
    assert "sesame" not in str(caught.value)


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
