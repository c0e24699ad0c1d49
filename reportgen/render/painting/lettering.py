"""Fonts for the figures, and text cut to fit them."""

import itertools
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager, ft2font

from reportgen.render import fonts
from reportgen.render.shortening import without_middle

SIZE = 8  # points
POINTS_PER_INCH = 72
FIXED_POINT = 65536  # FreeType gives widths as multiples of its inverse
HINTING = 1.05  # drawn text is a little wider than its outlines
_SYMBOLS = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")


@cache
def _face(path: Path) -> ft2font.FT2Font:
    face = ft2font.FT2Font(str(path))
    face.set_size(SIZE, POINTS_PER_INCH)
    return face


def _installed() -> Iterator[Path]:
    paths = sorted({entry.fname for entry in font_manager.fontManager.ttflist})
    # The last-resort font has a box for every character.
    yield from (Path(path) for path in paths if "LastResort" not in path)


@cache
def font_for(character: str) -> Path | None:
    """Ours where they have the character, else an installed one; None where no font has it."""
    for path in itertools.chain((fonts.REGULAR, fonts.HANGUL, _SYMBOLS), _installed()):
        try:
            face = _face(path)
        except (OSError, RuntimeError):  # uninstalled since it was listed, or a bitmap font
            continue
        if face.get_char_index(ord(character)):
            return path
    return None


@cache
def _family(path: Path) -> str:
    """Registered under its file's name, so that no installed namesake can stand in."""
    font_manager.fontManager.ttflist.append(
        font_manager.FontEntry(fname=str(path), name=path.stem + " file")
    )
    return path.stem + " file"


def families_for(text: str) -> tuple[list[str], set[str]]:
    """The font families that `text` needs, and the characters that none has."""
    found = {character: font_for(character) for character in sorted(set(text) - {"\n"})}
    paths = dict.fromkeys([fonts.REGULAR, *filter(None, found.values())])
    return [_family(path) for path in paths], {each for each, path in found.items() if path is None}


@cache
def _advance(character: str) -> float:
    path = font_for(character)
    if path is None:
        return SIZE
    return _face(path).load_char(ord(character)).linearHoriAdvance / FIXED_POINT


def width(text: str) -> float:
    """In inches."""
    return max(sum(map(_advance, line)) for line in text.split("\n")) / POINTS_PER_INCH * HINTING


def fitted(text: str, inches: float, lines: int = 1) -> str:
    """Wrapped to the width. Any excess goes from the middle, since names differ at the end."""
    text = " ".join(text.split())
    if width(text) <= inches:
        return text
    end = next(at for at in range(len(text) + 1) if width(text[: at + 1]) > inches)
    if lines > 1:
        space = text.rfind(" ", end // 2, end + 1)
        joint = max(text.rfind(mark, end // 2, end) for mark in "_./-") + 1
        end = space if space > 0 else joint or end
        return f"{text[:end]}\n{fitted(text[end:], inches, lines - 1)}"
    for kept in range(end, 0, -1):
        short = without_middle(text, kept)
        if width(short) <= inches:
            return short
    return "…"
