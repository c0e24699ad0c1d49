"""Objects in S3, Google Cloud Storage and Azure Storage, copied through fsspec."""

import logging
import re
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote

from reportgen.config.fields import SecretAddress
from reportgen.config.source import CLOUD_EXTRAS
from reportgen.core.errors import DataError, ReportgenError, SetupError
from reportgen.data.sources.folders import parts_of_folder
from reportgen.data.sources.temporary_copies import PIECE, check_size, spool

ADDRESS = re.compile(
    r"(?s)(?P<scheme>\w+)://(?:(?P<user>[^:/@?]*):(?P<password>[^@]*)@)?"
    r"(?P<path>[^:?]+)(?:\?(?P<query>.*))?"
)
LOGIN_OPTIONS = {"s3": ("key", "secret"), "az": ("account_name", "account_key")}
LOGGERS = ("fsspec", "s3fs", "gcsfs", "adlfs", "botocore", "aiobotocore", "azure", "google")


def copy_objects(url: SecretAddress, seconds: float, folder: Path) -> dict[str, Path]:
    """A copy of each object that the address names."""
    parts = ADDRESS.fullmatch(url.get_secret_value().strip())
    if not parts:
        raise DataError(
            "data.url: should look like s3://bucket/folder/file.csv. Write an @ in a key as %40."
        )
    scheme = parts["scheme"].lower()
    place, options = f"{scheme}://{parts['path']}", _options(parts, CLOUD_EXTRAS[scheme])
    for logger in LOGGERS:  # they log the requests that fail, signatures and all
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    copies: Future[dict[str, Path]] = Future()

    def work() -> None:
        try:
            copies.set_result(_copy(place, url.name, options, folder))
        except Exception as error:
            copies.set_exception(error)

    # The three libraries have no time limit in common, and retry for minutes.
    threading.Thread(target=work, daemon=True).start()
    try:
        return copies.result(seconds)
    except (ReportgenError, MemoryError):
        raise
    except ImportError:
        extra = f"reportgen[{CLOUD_EXTRAS[scheme]}]"
        raise SetupError(f"data.url: {scheme}:// needs a library. Install '{extra}'.") from None
    except Exception as error:
        raise DataError(f"{url.name}: {_explanation(error, seconds)}") from None


def _options(parts: re.Match[str], service: str) -> dict[str, Any]:
    query = parts["query"] or ""
    pairs = dict(parse_qsl(query.replace("+", "%2B")))
    if service == "az" and "sig" in pairs:  # a shared access signature
        options: dict[str, Any] = {"sas_token": query}
    else:
        flags = {"true": True, "false": False}
        options = {key: flags.get(value.lower(), value) for key, value in pairs.items()}
    if parts["user"] is not None:
        if service not in LOGIN_OPTIONS:
            raise DataError("data.url: takes no login. Set GOOGLE_APPLICATION_CREDENTIALS.")
        login = unquote(parts["user"]), unquote(parts["password"])
        options |= dict(zip(LOGIN_OPTIONS[service], login, strict=True))
    return options


def _copy(place: str, name: str, options: dict[str, Any], folder: Path) -> dict[str, Path]:
    from fsspec.core import url_to_fs

    # A scheduler runs for weeks, and must not be served last night's listing.
    store, path = url_to_fs(place, skip_instance_cache=True, **options)
    objects = _objects(store, path.rstrip("/"), name)
    check_size(sum(about["size"] for about in objects.values()), name)
    copies = {}
    for number, (short_name, about) in enumerate(objects.items()):
        copy = copies[short_name] = folder / str(number)
        spool(_pieces(store, about["name"]), copy, name)
        if copy.stat().st_size != about["size"]:
            raise DataError(f"{name}: was cut short, or changed while being read. Try again.")
    return copies


def _objects(store: Any, path: str, name: str) -> dict[str, Any]:
    """What the store says of each object, by a short name for it."""
    if "*" in path:
        start = path.rfind("/", 0, path.index("*")) + 1
        found = _files_by_name(store.glob(path, detail=True), start)
        if not found:
            raise FileNotFoundError
        return found
    about = store.info(path)
    if about["type"] == "file":
        return {name: about}
    found = _files_by_name(store.find(path, detail=True), len(path) + 1)
    return {part: found[part] for part in parts_of_folder(found, name)}


def _files_by_name(listing: dict[str, Any], start: int) -> dict[str, Any]:
    files = (key for key in sorted(listing) if listing[key]["type"] == "file")
    return {key[start:]: listing[key] for key in files if not key.endswith("/")}


def _pieces(store: Any, path: str) -> Iterator[bytes]:
    with store.open(path, "rb") as stream:
        while piece := stream.read(PIECE):
            yield piece


def _explanation(error: Exception, seconds: float) -> str:
    """Never the library's own words, which may quote a key or a signature."""
    if isinstance(error, TimeoutError):
        return f"did not arrive within {seconds:g} s. Try again, or raise data.timeout."
    if isinstance(error, FileNotFoundError):
        return "no such object. Check the bucket and the path in data.url."
    if isinstance(error, PermissionError):
        return "access was refused. Check the credentials, and that they may read it."
    return (
        f"cannot be fetched ({type(error).__name__}). Check the credentials, the options after "
        "the ? in data.url, and the network."
    )
