"""The Python interface."""

from reportgen.api.reports import Report
from reportgen.api.running import run
from reportgen.api.segmented import SegmentedReport

__all__ = ["Report", "SegmentedReport", "run"]
