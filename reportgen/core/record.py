"""The base of everything that is stored as JSON."""

import math
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict

FORMAT_VERSION = 2
BASELINE = "baseline"  # the name and type of the model that always guesses the mean

# An undefined number is NaN in memory, where arithmetic carries it along, and null in JSON.
Real = Annotated[float, BeforeValidator(lambda value: math.nan if value is None else value)]

Kind = Literal["number", "category", "date", "text"]
MetricName = Literal["mse", "rmse", "mae", "mape", "msle", "r2", "log_loss", "pinball"]
TransformName = Literal["log", "log1p", "sqrt", "log10", "log2"]
Link = Literal["logit", "log"]
TargetKind = Literal["number", "count", "binary", "share"]
# linear: a weighted sum of the columns. curved: a fixed formula. additive: each column bends by
# itself. flexible: they bend together too.
Shape = Literal["linear", "curved", "additive", "flexible"]
FindingCode = Literal[
    "leak",
    "bad_load",
    "no_skill",
    "sentinel_values",
    "stale_data",
    "unread_target",
    "degraded",
    "drift",
    "unpredictable",
    "simple_rule",
    "near_perfect",
    "few_rows",
    "overfit",
    "underfit",
    "biased",
    "narrow_range",
    "capped_target",
    "censored",
    "nonlinear",
    "heteroscedastic",
    "autocorrelated",
    "influential",
    "collinear",
    "duplicates",
    "non_normal",
    "model_failed",
    "not_converged",
    "grid_edge",
]


def metric_sign(name: MetricName) -> int:
    """Times a score, it gives a loss: lower is better."""
    return -1 if name == "r2" else 1


class Record(BaseModel):
    # Building validators on first use keeps `--help` and config errors quick.
    model_config = ConfigDict(frozen=True, defer_build=True, ser_json_inf_nan="null")
