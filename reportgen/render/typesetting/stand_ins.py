"""Blanks that hold the figures' places during layout, and their exchange for the pictures.

A PDF can hold a JPEG as it is, so a blank JPEG with an address appended can be found there again.
"""

import io
import struct
from collections.abc import Iterable
from functools import cache
from typing import Any

from PIL import Image

_PNG_SIGNATURE_BYTES = 8
_CHUNK_HEAD = struct.Struct("!I4s")  # the length and type of a PNG chunk
_CHECKSUM_BYTES = 4


def stand_in(address: str, size: tuple[int, int]) -> bytes:
    return _blank(size) + _label(address)


def exchange(objects: Iterable[Any], pictures: dict[str, bytes]) -> set[str]:
    """Puts RGB PNGs in place of their stand-ins among a PDF's objects; returns those placed."""
    placed = set()
    for image in filter(_is_jpeg, objects):
        content = image.data
        for address, png in pictures.items():
            if _label(address) in content:
                _fill(image, png)
                placed.add(address)
    return placed


@cache
def _blank(size: tuple[int, int]) -> bytes:
    jpeg = io.BytesIO()
    Image.new("RGB", size, "white").save(jpeg, "JPEG")
    return jpeg.getvalue()


def _label(address: str) -> bytes:
    return f"<{address}>".encode()


def _is_jpeg(pdf_object: Any) -> bool:
    return getattr(pdf_object, "extra", {}).get("Filter") == "/DCTDecode"


def _fill(image: Any, png: bytes) -> None:
    """PDF reads a PNG's compressed rows as they are, under predictor 15."""
    image.stream = [_compressed_rows(png)]
    image.extra["Filter"] = "/FlateDecode"
    image.extra["DecodeParms"] = f"<< /Predictor 15 /Colors 3 /Columns {image.extra['Width']} >>"


def _compressed_rows(png: bytes) -> bytes:
    chunks = []
    at = _PNG_SIGNATURE_BYTES
    while at < len(png):
        length, kind = _CHUNK_HEAD.unpack_from(png, at)
        at += _CHUNK_HEAD.size
        if kind == b"IDAT":
            chunks.append(png[at : at + length])
        at += length + _CHECKSUM_BYTES
    return b"".join(chunks)
