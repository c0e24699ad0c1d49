"""A model's own failure, which stops no other model. Any other error stops the run."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from reportgen.core.errors import DataError
from reportgen.core.result import FailureCode, FitFailure

MAX_MESSAGE = 300


class FitError(DataError):
    def __init__(self, code: FailureCode, message: str, losses: Any = ()) -> None:
        super().__init__(message)
        self.failure = FitFailure(code=code, message=message)
        self.losses = list(losses)

    def __reduce__(self) -> tuple[Any, ...]:
        return FitError, (self.failure.code, self.failure.message, self.losses)


@contextmanager
def models_own(*kinds: type[Exception]) -> Iterator[None]:
    """Around a call into a model's library: these errors mean that it cannot fit these rows."""
    try:
        yield
    except (MemoryError, FitError):  # the machine's limits must not pick the winner
        raise
    except kinds as error:
        text = " ".join(str(error).split())[:MAX_MESSAGE]
        raise FitError("error", f"{type(error).__name__}: {text}") from error
