"""The config's models bound to a table, with `auto` as the models that suit it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from reportgen.config.candidates import ModelSpec
from reportgen.config.document import Argument, Mistake, Place
from reportgen.config.references import bound_formula, model_columns
from reportgen.config.schema import Config
from reportgen.core.names import find_name
from reportgen.core.record import BASELINE, TransformName
from reportgen.core.result import Structure
from reportgen.core.syntax import ExpressionError
from reportgen.core.table import Dataset
from reportgen.features.encoder import Recipe
from reportgen.features.encodings import MAX_LEVELS
from reportgen.features.model_formula import Formula, columns_of
from reportgen.features.response import Response
from reportgen.features.sample import Sample
from reportgen.models.catalogue import AUTO, BLEND, QUANTILE, model_type
from reportgen.models.family import Setup

STRAIGHT = ("linear", "ridge", "lasso", "elasticnet")
MIN_ROWS_TO_BEND, ROWS_TO_BEND_A_TERM = 20, 12
MIN_ROWS_FOR_FLEXIBLE = 80
LEAST_RATIO = 1.5  # over a narrower range, a log is all but a straight line
MAX_TERMS_TO_BEND = 1500
MAX_LEVEL_TERMS, FEW_LEVELS = 1000, 20


def too_many_together(config: Config, dataset: Dataset, features: Sequence[str]) -> tuple[str, ...]:
    """The largest categories, where a term for every level would make a table that nobody reads.

    One that is asked about, or has a reference level, keeps its terms.
    """
    counts = {name: len(dataset.columns[name].levels) for name in features}
    counts = {name: count for name, count in counts.items() if count <= MAX_LEVELS}

    def terms_up_to(most: int) -> int:
        return sum(count for count in counts.values() if count <= most)

    limits = range(MAX_LEVELS, FEW_LEVELS - 1, -1)
    fitting = (most for most in limits if terms_up_to(most) <= MAX_LEVEL_TERMS)
    most = next(fitting, MAX_LEVELS)  # where even that leaves too many, nothing would be gained
    wanted = {config.focus, *(name for name, each in config.columns.items() if each.reference)}
    return tuple(name for name, count in counts.items() if count > most and name not in wanted)


def _is_scale_open(spec: ModelSpec) -> bool:
    return model_type(spec.type).chooses_scale and "target_transform" not in spec.model_fields_set


def _is_same_model(one: ModelSpec, other: ModelSpec) -> bool:
    return one.model_dump() == other.model_dump() and _is_scale_open(one) == _is_scale_open(other)


@dataclass(frozen=True)
class Binder:
    config: Config
    dataset: Dataset
    structure: Structure
    recipe: Recipe
    response: Response  # the plain one
    train: Sample
    mistakes: list[Mistake] = field(default_factory=list)  # those models are bound without formulas

    def setups(self, estimators: Sequence[tuple[str, Any]]) -> Iterator[tuple[Place, Setup]]:
        """Each with the place that asks for it."""
        specs = self.config.models
        taken = {BASELINE, *(spec.name for spec in specs)}

        def unique(wanted: str) -> str:
            numbered = (f"{wanted} {number}" for number in range(2, len(taken) + 3))
            name = next(name for name in (wanted, *numbered) if name not in taken)
            taken.add(name)
            return name

        automatic = next((at for at, spec in enumerate(specs) if spec.type == AUTO), None)
        members: list[ModelSpec] = []
        if automatic is not None:
            taken.add(BLEND)
            features = specs[automatic].features
            members = [ModelSpec(type=kind, features=features) for kind in self._automatic_types()]
            names = {spec.type: unique(spec.type) for spec in members}
            for spec in members:
                scale_from = names.get("additive") if spec.type == "kernel" else None
                setup = self._bind(spec, names[spec.type])
                yield ("models", automatic), replace(setup, automatic=True, scale_from=scale_from)
        for at, spec in enumerate(specs):
            is_in_auto = any(_is_same_model(spec, member) for member in members)
            if spec.type != AUTO and not is_in_auto:
                yield ("models", at), self._bind(spec, spec.name or unique(spec.type))
        for name, estimator in estimators:
            setup = self._bind(ModelSpec(type=type(estimator).__name__), unique(name))
            yield (Argument("estimators"), name), replace(setup, estimator=estimator)

    def _automatic_types(self) -> list[str]:
        rows, terms = len(self.train), self.train.design(self.recipe).width
        is_binary = self.structure.target_kind == "binary"
        may_bend = terms <= MAX_TERMS_TO_BEND
        has_additive = rows >= min(MIN_ROWS_TO_BEND, ROWS_TO_BEND_A_TERM * terms) and may_bend
        if is_binary:
            # Something must still predict where a column splits the outcomes perfectly.
            types = ["logistic"] if has_additive else ["linear", "logistic"]
        elif self._is_rate:
            types = ["linear", "poisson"]
        else:
            types = list(STRAIGHT)
            if self._transforms() and terms < rows / 2:
                types.append("rescaled_linear")
        if has_additive:
            types.append("additive")
        if rows >= MIN_ROWS_FOR_FLEXIBLE:
            # Under a link, the kernel model does not earn its time.
            has_kernel = may_bend and not is_binary and not self._is_rate
            types += ["kernel", "lightgbm"] if has_kernel else ["lightgbm"]
        return types

    @property
    def _is_rate(self) -> bool:
        return self.response.exposure is not None and self.structure.lower is not None

    def _transforms(self) -> tuple[TransformName, ...]:
        """Those that the target allows, and that could make a difference."""
        kind, lowest = self.structure.target_kind, self.dataset.y.min()
        if kind == "binary" or self.structure.lower is None or self.response.exposure:
            return ()
        if self.dataset.y.max() < LEAST_RATIO * lowest:
            return ()
        if lowest > 0:
            return "log", "sqrt"
        return ("log1p", "sqrt") if kind == "count" else ("sqrt",)

    def _response(self, spec: ModelSpec, transform: TransformName | None) -> Response:
        entry, structure = model_type(spec.type), self.structure
        changes: dict[str, Any] = {"transform": transform}
        if spec.type == QUANTILE:
            changes["quantile"] = spec.params.get("quantile", 0.5)
        if entry.target_needs:
            changes["link"] = "log"
        if entry.suits_target:
            changes |= {"lower": structure.lower, "upper": structure.upper}
            if structure.target_kind == "binary":
                changes["link"] = "logit"
            elif self._is_rate and not transform and spec.type != "logistic":
                changes["link"] = "log"
            if not self.response.exposure:
                changes["reach"] = "growth" if self.recipe.extrapolates else "near"
        return self.response.model_copy(update=changes)

    def _formula(self, spec: ModelSpec) -> Formula | None:
        try:
            formula = bound_formula(spec, self.dataset.columns, self.dataset.features)
        except ExpressionError as error:  # only now is it known how many columns `.` stands for
            problem = str(error)
        else:
            if formula is None or formula.columns:
                return formula
            problem = "has no term left. Name a column, or take fewer away."
        places = [at for at, each in enumerate(self.config.models) if each is spec]
        self.mistakes.extend((("models", at, "formula"), problem) for at in places)
        return None

    def _absorbed(
        self, spec: ModelSpec, formula: Formula | None, columns: Sequence[str]
    ) -> tuple[str, ...]:
        """Of a formula's categories, only those that `.` brings: a named one keeps its terms."""
        if spec.type == QUANTILE:
            return ()
        named: set[str | None] = set()
        if formula and spec.model_formula:
            columns = columns_of(each for term in formula.terms for each in term)
            named = {find_name(each, self.dataset.columns) for each in spec.model_formula.columns}
        absorbed = too_many_together(self.config, self.dataset, columns)
        return tuple(name for name in absorbed if name not in named)

    def _bind(self, spec: ModelSpec, name: str) -> Setup:
        params, transform = spec.params, spec.target_transform
        columns = model_columns(spec, self.dataset.columns) or self.dataset.features
        formula = self._formula(spec)
        absorbed = self._absorbed(spec, formula, columns)
        recipe = replace(self.recipe, features=tuple(columns), absorbed=absorbed)
        if formula:
            recipe = replace(recipe, features=formula.columns, formula=formula)
            transform = formula.transform or transform
            params = params if formula.has_intercept else params | {"fit_intercept": False}
        return Setup(
            name=name,
            type=spec.type,
            recipe=recipe,
            response=self._response(spec, transform),
            params=params,
            grid=spec.grid,
            seed=self.config.split.seed,
            formula=spec.formula,
            start=spec.start,
            form=spec.form,
            transforms=self._transforms() if _is_scale_open(spec) else (),
        )
