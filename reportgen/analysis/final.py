"""The model that is stored: the winner on all usable rows, with what it knows of its inputs."""

import numpy as np

from reportgen.core.model_format import Input
from reportgen.core.reading import Steps
from reportgen.core.terms import MISSING_LEVEL
from reportgen.features.sample import Sample
from reportgen.models.band import inverse_of
from reportgen.models.fit import Fit
from reportgen.models.interval import Interval
from reportgen.models.middle_row import with_middles
from reportgen.models.plan import Plan
from reportgen.models.predictor import Predictor


def predictor_for(
    name: str, fit: Fit, interval: Interval, plan: Plan, steps: Steps | None
) -> Predictor:
    everything = plan.partition.everything
    fit = fit.for_new_rows(everything)
    model = Predictor(
        name=name,
        target=plan.response.column,
        inputs=[_input(column, everything, plan, fit) for column in fit.needs],
        fit=fit,
        interval=interval,
        steps=steps,
        inverse=None if plan.structure.event else inverse_of(fit, everything.columns),
    )
    return with_middles(model, everything.columns)


def _input(name: str, everything: Sample, plan: Plan, fit: Fit) -> Input:
    column = everything.columns[name]
    reading = column.reading
    if column.kind == "category":
        counts = column.level_counts()[1:]
        typical = column.levels[np.argmax(counts)] if counts.any() else MISSING_LEVEL
        levels = list(column.levels)
        return Input(reading=reading, typical=typical, levels=levels, may_be_blank=column.has_gaps)
    profile = everything.profile(name)
    assert profile  # a column without values is no feature
    bounds = profile.min, profile.max
    if any(each.column == name for each in fit.categories):  # a median may be none of its levels
        values, counts = np.unique(column.values[~column.missing()], return_counts=True)
        return Input(reading=reading, typical=float(values[counts.argmax()]), may_be_blank=True)
    if name not in fit.inputs:  # the exposure, which any amount of is fine
        return Input(reading=reading, typical=profile.median)
    if column.kind == "number" and not plan.recipe.stepped_clock(name):
        return Input(reading=reading, typical=profile.median, bounds=bounds)
    in_formula = any(
        each.setup.recipe.formula and name in each.setup.recipe.features for each in plan.contenders
    )
    has_terms = in_formula or everything.encoder(plan.recipe).own_block(name).encoding.width
    return Input(
        reading=reading,
        typical=profile.median if reading.time_of_day else profile.max,
        # Later dates are what prediction is for; only a trend makes them an extrapolation.
        bounds=bounds if name in plan.recipe.trends else None,
        may_be_blank=not has_terms,
    )
