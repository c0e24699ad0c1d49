"""Libraries loaded without the optional companions that they would load if they found them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_is_allowed = False


def allow_lean_imports() -> None:
    """For a process that runs nobody else's code, which might miss what the companions add."""
    global _is_allowed
    _is_allowed = True


@contextmanager
def without(*companions: str) -> Iterator[None]:
    """Meanwhile, those that are not loaded yet seem not to be installed."""
    hidden = [name for name in companions if _is_allowed and name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
