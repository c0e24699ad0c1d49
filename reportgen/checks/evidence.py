"""What a check is given, and what it gives back."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from reportgen.core.findings import Severity
from reportgen.core.measurements import Measurements
from reportgen.core.result import Result
from reportgen.models.catalogue import BASELINE

# A flag needs both a large effect and this much certainty, so that neither a million rows nor
# a dozen checks on a small table raise false alarms.
SIGNIFICANCE = 0.002


@dataclass(frozen=True)
class Evidence:
    result: Result
    measured: Measurements
    max_age: timedelta | None

    @property
    def has_model(self) -> bool:
        return self.result.best != BASELINE

    @property
    def is_binary(self) -> bool:
        return self.result.structure.target_kind == "binary"

    @property
    def has_coefficients(self) -> bool:
        return self.result.winner.shape in ("linear", "curved")

    @property
    def is_flexible(self) -> bool:
        """Trees and the like, which bend by themselves."""
        return self.result.winner.shape == "flexible"


@dataclass(frozen=True)
class Flag:
    severity: Severity
    values: dict[str, Any] = field(default_factory=dict)
    columns: list[str] = field(default_factory=list)
    variant: str = "default"


@dataclass(frozen=True)
class Pass:
    values: dict[str, Any] = field(default_factory=dict)


# None means "not applicable"; an empty list is a pass with nothing to show.
Judgement = Pass | Flag | list[Flag] | None
