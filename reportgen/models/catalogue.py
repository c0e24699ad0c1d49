"""Every model type: its parameters and where its code is. Light enough for the config to import."""

import importlib
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cache
from typing import Any

from reportgen.core.names import suggest
from reportgen.core.record import BASELINE as BASELINE

MAX_DEGREE = 20
AUTO = "auto"  # stands for the models that suit the table
BLEND = "blend"
QUANTILE = "quantile"


@dataclass(frozen=True)
class Parameter:
    wants: str
    accepts: Callable[[Any], bool]


def _number(wants: str, within: Callable[[float], bool], whole: bool = False) -> Parameter:
    kinds = (int,) if whole else (int, float)
    return Parameter(
        wants,
        lambda value: type(value) in kinds and abs(value) < math.inf and within(value),
    )


FLAG = Parameter("true or false", lambda value: isinstance(value, bool))
POSITIVE = _number("a number above 0", lambda value: 0 < value < 1e300)
PENALTY = _number("a number, 0 or more", lambda value: 0 <= value < 1e300)
SHARE = _number("a number from 0 to 1", lambda value: 0 <= value <= 1)
COUNT = _number("a whole number from 1 to 1,000,000,000", lambda value: 1 <= value <= 1e9, True)
DEGREE = _number(f"a whole number from 1 to {MAX_DEGREE}", lambda n: 1 <= n <= MAX_DEGREE, True)
INNER_SHARE = _number("a number between 0 and 1, such as 0.9", lambda value: 0 < value < 1)
_INTERCEPT = {"fit_intercept": FLAG}
_L1 = {
    "alpha": PENALTY,
    "fit_intercept": FLAG,
    "positive": FLAG,
    "max_iter": COUNT,
    "tol": POSITIVE,
}


PART = _number("a number above 0, up to 1", lambda value: 0 < value <= 1)
_LIGHTGBM = {
    "n_estimators": _number("a whole number from 1 to 100,000", lambda n: 1 <= n <= 1e5, True),
    "num_leaves": _number("a whole number from 2 to 131,072", lambda n: 2 <= n <= 2**17, True),
    "learning_rate": POSITIVE,
    "max_depth": COUNT,
    "min_child_samples": COUNT,
    "colsample_bytree": PART,
    "subsample": PART,
    "reg_alpha": PENALTY,
    "reg_lambda": PENALTY,
}
_PAIRS = _number("a whole number from 0 to 50", lambda value: 0 <= value <= 50, True)


class Tier(IntEnum):
    """In a tie the lower tier wins, then the model with fewer terms."""

    MEAN = auto()
    LOGISTIC = (
        auto()
    )  # beside it, a straight line is the worse way to give a probability or a count
    LINEAR = auto()
    WEIGHTED_SUM = auto()
    RESCALED = auto()
    ADDITIVE = auto()
    FLEXIBLE = auto()  # none of these is easier to read than another, so the score decides


@dataclass(frozen=True)
class ModelType:
    family: str  # `module:class` under reportgen.models
    tier: Tier
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    estimator: str | None = None  # the scikit-learn class that checks the parameters instead
    is_penalised: bool = True  # it loses a tie to a model of as many terms that is not
    selects_terms: bool = False  # a zero from any other model is an accident of the data
    # It keeps within the target's limits, and fits log-odds to two values. The others give
    # exactly what scikit-learn does.
    suits_target: bool = False
    chooses_scale: bool = False
    takes_formula: bool = False  # in R's notation
    takes_weights: bool = True
    target_needs: str | None = None  # of a model that always fits the log of the mean


def _log_link(family: str, tier: Tier, needs: str) -> ModelType:
    place = f"generalised:{family}"
    return ModelType(
        place, tier, _INTERCEPT, is_penalised=False, takes_formula=True, target_needs=needs
    )


MODEL_TYPES = {
    BASELINE: ModelType("least_squares:Mean", Tier.MEAN),
    "linear": ModelType(
        "least_squares:Linear", Tier.LINEAR, _INTERCEPT, is_penalised=False, takes_formula=True
    ),
    "logistic": ModelType(
        "generalised:Logistic",
        Tier.LOGISTIC,
        _INTERCEPT,
        is_penalised=False,
        suits_target=True,
        takes_formula=True,
    ),
    "poisson": _log_link("Poisson", Tier.LOGISTIC, "0 or more"),
    "negative_binomial": _log_link("NegativeBinomial", Tier.LOGISTIC, "0 or more"),
    "gamma": _log_link("Gamma", Tier.RESCALED, "above 0"),
    QUANTILE: ModelType(
        "quantile:Quantile",
        Tier.LINEAR,
        {"quantile": INNER_SHARE, **_INTERCEPT},
        is_penalised=False,
        takes_formula=True,
    ),
    "rescaled_linear": ModelType(
        "least_squares:RescaledLinear",
        Tier.RESCALED,
        is_penalised=False,
        suits_target=True,
        chooses_scale=True,
    ),
    "polynomial": ModelType(
        "least_squares:Polynomial",
        Tier.WEIGHTED_SUM,
        {"degree": DEGREE, "interaction_only": FLAG, "fit_intercept": FLAG},
        is_penalised=False,
    ),
    "curve": ModelType("curve:Curve", Tier.WEIGHTED_SUM, is_penalised=False, takes_weights=False),
    "ridge": ModelType(
        "ridge:Ridge", Tier.WEIGHTED_SUM, {"alpha": PENALTY, **_INTERCEPT}, takes_formula=True
    ),
    "lasso": ModelType(
        "sparse:Lasso", Tier.WEIGHTED_SUM, _L1, selects_terms=True, takes_formula=True
    ),
    "elasticnet": ModelType(
        "sparse:ElasticNet",
        Tier.WEIGHTED_SUM,
        {**_L1, "l1_ratio": SHARE},
        selects_terms=True,
        takes_formula=True,
    ),
    "gradient_descent": ModelType(
        "descent:GradientDescent",
        Tier.WEIGHTED_SUM,
        {"learning_rate": POSITIVE, "epochs": COUNT, "fit_intercept": FLAG},
        takes_formula=True,
    ),
    "additive": ModelType(
        "additive:Additive",
        Tier.ADDITIVE,
        {"smoothing": POSITIVE, "interactions": _PAIRS},
        suits_target=True,
        chooses_scale=True,
    ),
    "kernel": ModelType(
        "kernel:Kernel",
        Tier.FLEXIBLE,
        {"alpha": POSITIVE, "gamma": POSITIVE},
        suits_target=True,
        chooses_scale=True,
    ),
    "lightgbm": ModelType("boosting:Boosting", Tier.FLEXIBLE, _LIGHTGBM, suits_target=True),
    "random_forest": ModelType(
        "estimator:Estimator", Tier.FLEXIBLE, estimator="RandomForestRegressor"
    ),
    "gradient_boosting": ModelType(
        "estimator:Estimator", Tier.FLEXIBLE, estimator="HistGradientBoostingRegressor"
    ),
    BLEND: ModelType("blend:Blend", Tier.FLEXIBLE),
}
# The class that loads each `kind` of saved fit.
FIT_KINDS = {
    "linear": "linear_fit:LinearFit",
    "additive": "additive_fit:AdditiveFit",
    "curve": "curve_fit:CurveFit",
    "kernel": "kernel_fit:KernelFit",
    "lightgbm": "boosting_fit:BoostingFit",
    "estimator": "estimator_fit:EstimatorFit",
    "blend": "blend:BlendFit",
}
FORMULA_TYPES = [name for name, entry in MODEL_TYPES.items() if entry.takes_formula]
CONFIGURABLE_TYPES = [AUTO, *(name for name in MODEL_TYPES if name not in (BASELINE, BLEND))]


def model_type(name: str) -> ModelType:
    """The entry for a type; any other name is an estimator's class."""
    return MODEL_TYPES.get(name) or ModelType("estimator:Estimator", Tier.FLEXIBLE, estimator=name)


def find_class(place: str) -> Any:
    """Imports `module:class` from this package, so that a run loads only what it uses."""
    module, name = place.split(":")
    return getattr(importlib.import_module(f"reportgen.models.{module}"), name)


def load_fit(saved: Any, attachment: Any) -> Any:
    return find_class(FIT_KINDS[saved.kind]).load(saved, attachment)


@cache
def regressor_classes() -> dict[str, Any]:
    from sklearn.utils import all_estimators

    return dict(all_estimators("regressor"))


def regressor_class(name: str) -> Any:
    from sklearn import ensemble

    # Listing every regressor imports all of scikit-learn, which the built-in types can skip.
    return getattr(ensemble, name) if name in ensemble.__all__ else regressor_classes()[name]


def type_mistake(name: str) -> str | None:
    if name in CONFIGURABLE_TYPES:
        return None
    if name == BASELINE:
        return "the baseline is always compared. Remove this entry."
    if name == BLEND:
        return "a blend is made of the models that `auto` compares. Write auto."
    classes = regressor_classes() if name[:1].isupper() else {}
    if name not in classes:
        return f"unknown model '{name}'. {suggest(name, [*CONFIGURABLE_TYPES, *classes])}"
    try:
        classes[name]()
    except TypeError:
        return f"{name} wraps other estimators. Build it in Python and pass it to reportgen.run."
    return None


def parameter_mistake(type_name: str, name: str, value: Any) -> str | None:
    if type_name == AUTO:
        return "auto sets its own parameters. List a model beside it to set that model's."
    entry = model_type(type_name)
    estimator = regressor_class(entry.estimator)() if entry.estimator else None
    known = list(entry.parameters if estimator is None else estimator.get_params())
    if name not in known:
        return f"{type_name} has no parameter '{name}'. {suggest(name, known)}"
    if estimator is None:
        parameter = entry.parameters[name]
        return None if parameter.accepts(value) else f"should be {parameter.wants}, not {value!r}."
    try:
        estimator.set_params(**{name: value})._validate_params()
    except ValueError as error:
        return str(error)
    return None
