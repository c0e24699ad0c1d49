"""A weighted average of other models' predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from reportgen.core.model_format import SavedBlend, SavedResponse
from reportgen.core.record import Shape
from reportgen.core.table import Columns, Floats, Selection
from reportgen.features.response import Response
from reportgen.features.sample import Sample
from reportgen.models.catalogue import load_fit
from reportgen.models.failure import FitError
from reportgen.models.family import Candidate, Family, FitOrError, Setup
from reportgen.models.fit import Fit, predict_per_unit


@dataclass(frozen=True, eq=False, kw_only=True)
class BlendFit(Fit):
    members: list[Fit]
    weights: Floats

    @property
    def shape(self) -> Shape:
        return "flexible"

    @property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys(name for member in self.members for name in member.inputs))

    @property
    def width(self) -> int:
        return max(member.width for member in self.members)

    @classmethod
    def evaluate(cls, fits: Sequence[Self], columns: Columns, rows: Selection) -> Floats:
        return np.array(
            [
                fit.weights @ fit.response.clip(predict_per_unit(fit.members, columns, rows))
                for fit in fits
            ]
        )

    def along(self, order: Sequence[str], start: Columns, end: Columns, rows: Selection) -> Floats:
        each = (m.response.restore(m.along(order, start, end, rows)) for m in self.members)
        weighted = zip(self.weights, map(self.response.clip, each), strict=True)
        return np.asarray(sum(weight * values for weight, values in weighted))

    def for_new_rows(self, everything: Sample) -> Self:
        return replace(self, members=[member.for_new_rows(everything) for member in self.members])

    def save(self) -> SavedBlend:
        return SavedBlend(
            response=SavedResponse(**dict(self.response)),
            members=[member.save() for member in self.members],
            weights=self.weights.tolist(),
        )

    @classmethod
    def load(cls, saved: SavedBlend, attachment: Any) -> Self:
        return cls(
            response=Response(**dict(saved.response)),
            members=[load_fit(member, None) for member in saved.members],
            weights=np.array(saved.weights),
        )


class Blend(Family):
    """A candidate's parameters are its members' weights, by name. They come from the search."""

    is_quick = False

    def __init__(self, setup: Setup, members: dict[str, tuple[Family, Candidate]]) -> None:
        super().__init__(setup)
        self.members = members

    def fit_batch(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        (candidate,) = candidates
        fits = []
        for name in candidate.params:
            family, own = self.members[name]
            (fit,) = family.fit(sample, [own])
            if isinstance(fit, FitError):
                raise fit
            fits.append(fit)
        return [self.of(fits, candidate)]

    def of(self, fits: list[Fit], candidate: Candidate) -> BlendFit:
        weights = np.array(list(candidate.params.values()))
        return BlendFit(response=candidate.response, members=fits, weights=weights / weights.sum())
