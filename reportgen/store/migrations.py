"""Bringing a stored file from the format that it was written in to today's."""

from collections.abc import Callable
from typing import Any

from reportgen.core.record import FORMAT_VERSION
from reportgen.core.terms import MISSING_LEVEL
from reportgen.store.names import MODEL, RESULTS

Json = dict[str, Any]


def _results_from_1(result: Json) -> Json:
    """Format 1 left a model's shape to its type, and took every estimator for flexible."""
    straight = {"baseline", "linear", "ridge", "lasso", "elasticnet", "gradient_descent"}

    def shape(model: Json) -> str | None:
        if model["status"] == "failed":
            return None
        if model["type"] == "polynomial":
            return "linear" if model["params"]["degree"] == 1 else "curved"
        if model["type"] == "curve":
            return "curved"
        return "linear" if model["type"] in straight else "flexible"

    def is_stated(driver: Json) -> bool:
        may_be_nil = driver["low"] is not None and driver["low"] <= 0 <= driver["high"]
        return bool(driver["shape"] and driver["effect"]) and not may_be_nil

    return result | {
        "models": [model | {"shape": shape(model)} for model in result["models"]],
        "drivers": [driver | {"stated": is_stated(driver)} for driver in result["drivers"]],
    }


def _model_from_1(model: Json) -> Json:
    fit = dict(model["fit"])
    encodings = fit["design"]["encoder"]["encodings"]
    fit["design"] = fit["design"] | {"encodings": encodings}
    fit["response"] = {
        "column": model["target"],
        "transform": fit["transform"],
        "bias": fit["bias"],
    }
    if fit["kind"] == "curve":
        fit["parameters"] = dict(zip(fit["parameters"], fit["values"], strict=True))
    if fit["kind"] == "estimator":
        fit["probe"] = None
    inputs = [
        each | {"may_be_blank": _may_be_blank_in_1(encoding)}
        for each, encoding in zip(model["inputs"], encodings, strict=True)
    ]
    interval = {
        "level": model["level"],
        "transform": fit["transform"],
        "knots": [0.0],
        "below": [model["radius"]],
        "above": [model["radius"]],
        "lower": 0.0 if model["never_negative"] else None,
        "upper": None,
        "limits_predictions": False,
    }
    return model | {"inputs": inputs, "fit": fit, "interval": interval}


def _may_be_blank_in_1(encoding: Json) -> bool:
    if encoding["kind"] == "category":
        return MISSING_LEVEL in (encoding["reference"], *encoding["levels"], *encoding["pooled"])
    if encoding["kind"] == "date":
        has_waves = bool(set(encoding["cycles"]) - {"week"})
        return encoding["origin"] is None and not has_waves and not encoding["weekdays"]
    return False


# By the format that a step reads, and the file. Files that kept their shape need none.
STEPS: dict[tuple[int, str], Callable[[Json], Json]] = {
    (1, RESULTS): _results_from_1,
    (1, MODEL): _model_from_1,
}


def migrated(name: str, values: Any) -> Any:
    """In memory only: what is on disk stays as its release wrote it."""
    version = values.get("format_version") if isinstance(values, dict) else None
    if not isinstance(version, int):
        return values
    for older in range(max(version, 1), FORMAT_VERSION):
        if step := STEPS.get((older, name)):
            try:
                values = step(values)
            except (LookupError, TypeError) as error:
                raise ValueError(f"not a whole file of format {older}") from error
    return values | {"format_version": FORMAT_VERSION}
