"""Which config an output folder belongs to."""

import os
from pathlib import Path

from reportgen.core.errors import SetupError
from reportgen.core.record import Record
from reportgen.store.files import write_atomically


class Owner(Record):
    """Both paths are None for a config given as a dict."""

    absolute: str | None
    relative: str | None  # from the claim's folder: still true after the project is moved or cloned


class Claim:
    def __init__(self, file: Path, config_path: Path | None) -> None:
        self.file = file
        self.config = config_path and config_path.resolve()

    def verify(self) -> None:
        owner = self._read()
        if owner and not self._is(owner):
            raise SetupError(
                f"{self.file.parents[1]}: this output folder belongs to "
                f"{owner.absolute or 'a config given in Python'}. Set another output.dir, or "
                f"delete {self.file} to hand the folder and its history to this config."
            )

    def take(self) -> None:
        if self._read() != (owner := self._describe()):
            write_atomically(self.file, owner.model_dump_json(indent=2).encode())

    def _read(self) -> Owner | None:
        try:
            return Owner.model_validate_json(self.file.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return None
        except ValueError:
            raise SetupError(
                f"{self.file}: damaged. Delete it if the output folder belongs to this config."
            ) from None

    def _describe(self) -> Owner:
        if self.config is None:
            return Owner(absolute=None, relative=None)
        home = self.file.parent.resolve()
        same_drive = home.anchor == self.config.anchor
        relative = Path(os.path.relpath(self.config, home)) if same_drive else self.config
        return Owner(absolute=str(self.config), relative=relative.as_posix())

    def _is(self, owner: Owner) -> bool:
        if self.config is None or owner.absolute is None or owner.relative is None:
            return self.config is None and owner.absolute is None
        places = [self.file.parent.resolve() / owner.relative, Path(owner.absolute)]
        if living := [place for place in places if place.exists()]:
            return self.config.exists() and any(map(self.config.samefile, living))
        # The config moved and left its output behind.
        return places[0].name == self.config.name
