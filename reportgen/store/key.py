"""An output folder's hash key. It lies outside the runs, so a copied run does not carry it."""

from pathlib import Path

from reportgen.core.drafts import draft_for, put_in_place
from reportgen.core.errors import SetupError
from reportgen.core.hash_key import KEY_BYTES, key_id, new_key
from reportgen.store.files import writing
from reportgen.store.run import StoredRun

KEY_FILE = Path(".reportgen", "private.key")


def folder_key(folder: Path) -> bytes:
    """Made on first use. Only for the holder of the output folder's lock."""
    path = folder / KEY_FILE
    if key := _read(path):
        return key
    key = new_key()
    with writing(path), draft_for(path) as draft:
        draft.touch(mode=0o600)
        draft.write_bytes(key)
        put_in_place(draft, path)
    return key


def key_of_run(run: StoredRun, wanted_id: str) -> bytes:
    path = run.path.parent.parent / KEY_FILE
    key = _read(path)
    if key is None or key_id(key) != wanted_id:
        raise SetupError(
            f"{path}: is missing or is not the key of run {run.run_id}, whose model needs it for "
            "its private columns. Restore that file, or run the config again."
        )
    return key


def _read(path: Path) -> bytes | None:
    try:
        key = path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}. Check its permissions.") from None
    return key if len(key) == KEY_BYTES else None
