"""A failed run, in words for the terminal and for `alert_to`."""

import traceback
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.core.errors import ReportgenError
from reportgen.core.secrets import redact


def describe_failure(error: Exception, config: Config | None, with_trace: bool = False) -> str:
    if isinstance(error, ReportgenError):
        text = str(error)
    elif isinstance(error, MemoryError):
        text = "The run ran out of memory. Use fewer rows, features or models, or a larger machine."
    elif with_trace:
        text = "".join(traceback.format_exception(error))
    else:
        last = traceback.extract_tb(error.__traceback__)[-1]
        text = (
            f"Unexpected failure in {Path(last.filename).name}:{last.lineno}: "
            f"{type(error).__name__}: {error}\nThis is a fault in reportgen; --verbose shows more."
        )
    return config.document.redact(text) if config else redact(text)
