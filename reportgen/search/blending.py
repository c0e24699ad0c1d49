"""A blend of the automatic models, weighted by their predictions out of fold."""

import numpy as np

from reportgen.core.parallel import parallel_map
from reportgen.core.record import metric_sign
from reportgen.core.table import Floats
from reportgen.features.response import Response
from reportgen.features.sample import Sample
from reportgen.models.active_set import solve_exactly
from reportgen.models.blend import Blend
from reportgen.models.catalogue import BLEND, Tier, model_type
from reportgen.models.family import Setup
from reportgen.models.plan import Plan
from reportgen.models.scoring import score_predictions
from reportgen.models.tuned import FoldResult, Tuned

PULL_TO_EQUAL = 5  # as if so many rows had shown the members' errors to be unrelated
LEAST_WEIGHT = 0.05


def blend_of(models: list[Tuned], plan: Plan) -> Tuned | None:
    """A fold is scored with weights from the other folds; over time, from the earlier ones."""
    members, split = _members(models, plan), plan.partition
    if len(members) < 2:
        return None
    response = _within_limits(plan)

    def held_predictions(at: int) -> Floats:
        results = [member.results[member.chosen][at] for member in members]
        return _predictions(results, split.folds[at].held, response)

    predicted = parallel_map(held_predictions, range(len(split.folds)))
    products = np.array(
        [
            _error_products(each, fold.held, response)
            for each, fold in zip(predicted, split.folds, strict=True)
        ]
    )
    counts = np.array([len(fold.held) for fold in split.folds])

    def fold_result(at: int) -> FoldResult:
        folds = np.arange(len(counts))
        known = folds < at if split.times is not None else folds != at
        blended = _weights(products[known].sum(axis=0), counts[known].sum()) @ predicted[at]
        scored = score_predictions(blended[None], split.folds[at].held, response, plan.metric)
        return FoldResult(scored.scores[0], scored.mean_squared_errors[0], predicted=blended)

    weights = _weights(products.sum(axis=0), counts.sum())
    used = {
        member: weight for member, weight in zip(members, weights.tolist(), strict=True) if weight
    }
    if len(used) < 2:
        return None
    setup = Setup(BLEND, BLEND, members[0].candidate.recipe, response, automatic=True)
    family = Blend(setup, {member.name: (member.family, member.candidate) for member in used})
    candidate = family.candidate({member.name: weight for member, weight in used.items()})
    fit = family.of([member.fitted() for member in used], candidate)
    return Tuned(
        family=family,
        candidates=[candidate],
        results=[[fold_result(at) for at in range(len(counts))]],
        chosen=0,
        outcome=fit,
        predicted=fit.weights @ response.clip(np.array([member.predicted for member in used])),
    )


def blended_score(results: list[FoldResult], held: Sample, plan: Plan) -> float:
    """With the weights that suit these very rows, which flatters it little where they are many."""
    response = _within_limits(plan)
    predicted = _predictions(results, held, response)
    blended = _weights(_error_products(predicted, held, response), len(held)) @ predicted
    return float(score_predictions(blended[None], held, response, plan.metric).scores[0])


def _within_limits(plan: Plan) -> Response:
    limits = {"lower": plan.structure.lower, "upper": plan.structure.upper}
    return plan.response.model_copy(update=limits)


def _predictions(results: list[FoldResult], held: Sample, response: Response) -> Floats:
    return response.clip(np.array([each.predictions(held) for each in results]))


def _error_products(predicted: Floats, held: Sample, response: Response) -> Floats:
    errors, weights = predicted - held.actual(response), held.weights(response)
    return (errors if weights is None else errors * weights) @ errors.T


def _members(models: list[Tuned], plan: Plan) -> list[Tuned]:
    """The best of the straight models, which are nearly copies of each other, and all the rest."""
    able = [model for model in models if model.family.setup.automatic and model.can_win]
    straight = [m for m in able if model_type(m.family.setup.type).tier < Tier.ADDITIVE]
    straight.sort(key=lambda model: metric_sign(plan.metric) * model.fold_scores().mean())
    return [model for model in able if model not in straight[1:]]


def _weights(products: Floats, rows: int) -> Floats:
    """Minimises wᵀEEᵀw, for the members' errors E, over weights from 0 that add up to 1.

    Those are the weights from 0 that minimise ½ wᵀEEᵀw − Σw, rescaled.
    """
    count, least = len(products), np.diag(products).min()
    if not least > 0:  # no rows to go by, or a member that is exact
        equal = (np.diag(products) == least).astype(float)
        return equal / equal.sum()
    pulled = products / least + PULL_TO_EQUAL / rows * np.eye(count)
    weights, _ = solve_exactly(pulled, np.ones(count), 0.0, np.zeros(count), positive=True)
    weights[weights < LEAST_WEIGHT * weights.sum()] = 0
    return weights / weights.sum()
