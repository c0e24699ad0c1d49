"""Regression reports from a YAML file."""

import warnings
from typing import TYPE_CHECKING, Any

from reportgen.core.errors import ReportgenError

if TYPE_CHECKING:
    from reportgen.api import Report, SegmentedReport, run

__version__ = "0.1.0"
__all__ = ["Report", "ReportgenError", "SegmentedReport", "run"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `reportgen --help` loads none of it.
    if name in ("Report", "SegmentedReport", "run"):
        with warnings.catch_warnings():  # libraries add filters as they load
            from reportgen import api

        return getattr(api, name)
    raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
