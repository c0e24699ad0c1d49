"""S3, against OpenStack Swift's S3 service on loopback, which checks signatures."""

import getpass
import os
import shutil
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import pandas as pd
import pytest

from reportgen.core.errors import DataError, SetupError

pytestmark = pytest.mark.xdist_group("cloud")  # one server

DEBIAN_PYTHON = "/usr/bin/python3"
KEY, SECRET = "shop:ann", "open/sesame"
STORES = ("account", "container", "object")
# Swift looks for its rings and its hash salt in /etc, unless it is told otherwise from within.
PRELUDE = """
import sys
from swift.common import ring, utils, wsgi
utils.HASH_PATH_SUFFIX = utils.HASH_PATH_PREFIX = b"test"
"""
BUILD_RINGS = """
for kind, port in zip(sys.argv[1::2], sys.argv[2::2]):
    builder = ring.RingBuilder(1, 1, 1)
    builder.add_dev(dict(region=1, zone=1, weight=1, ip="127.0.0.1", port=int(port), device="d"))
    builder.rebalance()
    builder.get_ring().save(f"{kind}.ring.gz")
"""
SERVE = "wsgi.run_wsgi(sys.argv[1], sys.argv[2], verbose=True)"
SETTINGS = """
[DEFAULT]
bind_ip = 127.0.0.1
bind_port = {port}
workers = 0
user = {user}
swift_dir = {folder}
devices = {folder}
mount_check = false
fallocate_reserve = 0
log_udp_host = 127.0.0.1
log_udp_port = {log_port}
[app:{kind}-server]
use = egg:swift#{kind}
account_autocreate = true
[pipeline:main]
pipeline = {filters} {kind}-server
[filter:cache]
use = egg:swift#memcache
memcache_servers = 127.0.0.1:{cache_port}
[filter:lengths]
# Without it, a refused HEAD is answered with a stray chunk.
use = egg:swift#proxy_logging
[filter:s3api]
use = egg:swift#s3api
[filter:tempauth]
use = egg:swift#tempauth
user_shop_ann = {secret} .admin
"""


@pytest.fixture(scope="module", autouse=True)
def only_loopback():
    """No library may look for credentials on this machine or its network."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture(scope="module")
def endpoint(only_loopback, tmp_path_factory, free_port, serving):
    s3fs = pytest.importorskip("s3fs")
    if not (Path("/usr/lib/python3/dist-packages/swift").is_dir() and shutil.which("memcached")):
        pytest.skip("Swift is not installed (Debian packages python3-swift and memcached)")
    folder, user = tmp_path_factory.mktemp("swift"), getpass.getuser()
    (folder / "d").mkdir()
    ports = {kind: free_port() for kind in (*STORES, "proxy", "cache")}
    rings = [str(word) for kind in STORES for word in (kind, ports[kind])]
    subprocess.run([DEBIAN_PYTHON, "-c", PRELUDE + BUILD_RINGS, *rings], cwd=folder, check=True)
    with ExitStack() as servers, socket.socket(type=socket.SOCK_DGRAM) as syslog:
        syslog.bind(("127.0.0.1", 0))
        cache = ["memcached", "-l", "127.0.0.1", "-p", str(ports["cache"]), "-u", user]
        servers.enter_context(serving(cache, ports["cache"], folder / "log"))
        for kind in (*STORES, "proxy"):
            settings = SETTINGS.format(
                kind=kind,
                port=ports[kind],
                cache_port=ports["cache"],
                log_port=syslog.getsockname()[1],
                filters="lengths cache s3api tempauth" if kind == "proxy" else "",
                folder=folder,
                user=user,
                secret=SECRET,
            )
            (folder / f"{kind}.conf").write_text(settings)
            command = [
                DEBIAN_PYTHON,
                "-c",
                PRELUDE + SERVE,
                folder / f"{kind}.conf",
                f"{kind}-server",
            ]
            servers.enter_context(serving(command, ports[kind], folder / "log"))
        url = f"http://127.0.0.1:{ports['proxy']}"
        store = s3fs.S3FileSystem(key=KEY, secret=SECRET, endpoint_url=url)
        store.mkdir("shop")
        store.pipe("shop/t.csv", b"x,y\n1,2\n2,3\n3,5\n")
        store.pipe("shop/sales/_SUCCESS", b"")
        for region, y in (("E", [2, 3]), ("W", [5])):
            store.pipe(f"shop/sales/region={region}/0.parquet", pd.DataFrame({"y": y}).to_parquet())
        yield url


def address(endpoint, path, secret=SECRET):
    return f"s3://{quote(KEY)}:{secret}@shop/{path}?endpoint_url={endpoint}"


@pytest.mark.parametrize(
    ("path", "feature", "shown"),
    [
        ("t.csv", "x", "t.csv"),
        ("sales/", "region", "sales"),
        ("sales/*/*.parquet", "region", ".../*.parquet"),
    ],
)
def test_objects_folders_and_globs(load, endpoint, path, feature, shown):
    dataset = load(address(endpoint, path))
    assert (dataset.y.tolist(), dataset.features) == ([2, 3, 5], [feature])
    assert dataset.table.source.name == f"s3://shop/{shown}"


def test_credentials_from_the_environment(load, endpoint, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    assert load(f"s3://shop/t.csv?endpoint_url={endpoint}").rows_read == 3


@pytest.mark.parametrize(
    ("path", "secret", "message"),
    [("no.csv", SECRET, "no such object"), ("t.csv", "wrong/sesame", "access was refused")],
)
def test_failures_are_explained_without_secrets(load, endpoint, caplog, path, secret, message):
    with pytest.raises(DataError, match=f"s3://shop/{path}: {message}") as caught:
        load(address(endpoint, path, secret))
    assert "sesame" not in str(caught.value) + caplog.text


def test_a_missing_library_is_named(load, monkeypatch):
    def absent(*_, **__):
        raise ImportError

    monkeypatch.setattr("fsspec.core.url_to_fs", absent)
    with pytest.raises(SetupError, match=r"reportgen\[gs\]"):
        load("gs://bucket/t.csv")
