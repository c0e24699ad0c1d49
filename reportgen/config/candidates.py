"""An entry of the `models` list."""

import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationInfo, field_validator, model_validator

from reportgen.config.fields import Number, OneOrMore, Settings, Text, Texts, Typed
from reportgen.core.record import TransformName
from reportgen.features.model_formula import Formula, formula_of
from reportgen.models.catalogue import AUTO, CONFIGURABLE_TYPES, FORMULA_TYPES, QUANTILE
from reportgen.models.formula import parse_formula

MAX_GRID_POINTS = 10_000

FormName = Literal[
    "exponential", "power", "logarithmic", "logistic", "michaelis_menten", "four_parameter_logistic"
]
Value = Annotated[Any, Typed]


class ModelSpec(Settings):
    type: Text = Field(
        description="A built-in type, or the class name of a scikit-learn regressor.",
        examples=list(CONFIGURABLE_TYPES),
    )
    name: Text | None = Field(None, description="By default, the type.")
    params: dict[str, Value] = Field({}, description="Fixed parameters.")
    grid: dict[str, Annotated[list[Value], Field(min_length=1), OneOrMore]] = Field(
        {}, description="Values to try, in every combination."
    )
    features: Annotated[Texts, Field(min_length=1)] | None = Field(
        None, description="Only these of the report's features."
    )
    target_transform: TransformName | None = None
    formula: Text | None = Field(
        None, description="Such as log(y) ~ x * group | firm; for a curve, a * exp(b * x)."
    )
    start: dict[str, Number] = Field({}, description="A first guess for each parameter.")
    form: FormName | None = Field(
        None, description="A curve in one column that finds its own start values."
    )

    @model_validator(mode="before")
    @classmethod
    def _from_type_alone(cls, value: Any) -> Any:
        return {"type": value} if isinstance(value, str) else value

    @field_validator("formula")
    @classmethod
    def _well_formed(cls, formula: str | None, info: ValidationInfo) -> str | None:
        if formula is not None and info.data.get("type") == "curve":
            parse_formula(formula)
        elif formula is not None and info.data.get("type") in FORMULA_TYPES:
            formula_of(formula, info.data.get("features") or ())
        return formula

    @property
    def model_formula(self) -> Formula | None:
        """As typed, and with nothing for `.`."""
        return formula_of(self.formula) if self.formula and self.type in FORMULA_TYPES else None

    @property
    def formula_names(self) -> list[str]:
        """The names in a curve's formula that `start` does not claim as parameters."""
        is_curve = self.type == "curve"
        names = parse_formula(self.formula).names() if self.formula and is_curve else []
        return [name for name in names if name not in self.start]

    def conflicts(self) -> Iterator[tuple[tuple[str, ...], str]]:
        """Keys that are each valid but do not go together."""
        for name in self.params.keys() & self.grid.keys():
            yield ("grid", name), "is in both params and grid. Keep one."
        points = math.prod(len(values) for values in self.grid.values())
        if points > MAX_GRID_POINTS:
            yield ("grid",), f"has {points:,} points; the limit is {MAX_GRID_POINTS:,}. Thin it."
        if self.type == AUTO:
            for key in sorted({"name", "target_transform"} & self.model_fields_set):
                yield (key,), "auto stands for several models, and settles this itself. Remove it."
        if self.type == QUANTILE and self.grid:
            yield ("grid",), "quantile models do not compete. List one for each quantile."
        if self.type != "curve":
            yield from self._formula_conflicts()
            for key in sorted({"start", "form"} & self.model_fields_set):
                yield (key,), "belongs to a model of type curve."
        elif (self.formula is None) == (self.form is None):
            yield (), "a curve needs either a formula or a form, such as form: exponential."
        elif self.formula is None and self.start:
            yield ("start",), "a form finds its own start values. Remove this key."
        elif self.formula is not None:
            for name in self.start.keys() - set(parse_formula(self.formula).names()):
                yield ("start", name), "does not appear in the formula."

    def _formula_conflicts(self) -> Iterator[tuple[tuple[str, ...], str]]:
        formula = self.model_formula
        if formula is None:
            if self.formula is not None:
                types = ", ".join(FORMULA_TYPES)
                yield ("formula",), f"belongs to a model of type curve, or to one of {types}."
            return
        if formula.transform and self.target_transform not in (None, formula.transform):
            yield ("target_transform",), "differs from the formula's left side. Remove this key."
        if not formula.has_intercept and "fit_intercept" in self.params | self.grid:
            yield ("formula",), "removes the intercept, so fit_intercept has no say. Keep one."
        if formula.fixed and "fit_intercept" in self.params | self.grid:
            yield ("formula",), "has fixed effects, so fit_intercept has no say. Remove that."
        if not (formula.terms or formula.fixed or formula.has_dot):
            yield (
                ("formula",),
                "has no term. The baseline, which guesses one value, is always shown.",
            )
