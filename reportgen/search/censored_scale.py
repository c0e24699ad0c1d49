"""The scale on which a censored target's effects are read."""

from dataclasses import replace

import numpy as np

from reportgen.features.extras import Joint
from reportgen.models.censored import is_censored
from reportgen.search.readable_terms import Builder

CLEAR_LEAD = 5.0  # in log-likelihood, so that the scale does not change from night to night

Bends = tuple[list[Joint], list[Joint]]


def on_likelier_scale(
    builder: Builder, bends: Bends, is_bent: bool, suspected: list[tuple[str, str]]
) -> tuple[Builder, Bends]:
    """Plain or log. The scores that chose the winner's scale took the limits as values, and
    asked nothing of the errors' shape, on which a Tobit fit rests."""
    response, everything = builder.response, builder.plan.partition.everything
    if response.link or not is_censored(everything, response):
        return builder, bends
    if np.min(everything.columns[response.column].values) <= 0:
        return builder, bends
    transform = None if response.transform else "log"
    other = replace(builder, response=response.model_copy(update={"transform": transform}))
    its_bends = other.bends(is_bent, suspected)
    own, others = (
        each.censored_likelihood([*curves, *pairs])
        for each, (curves, pairs) in ((builder, bends), (other, its_bends))
    )
    return (other, its_bends) if others > own + CLEAR_LEAD else (builder, bends)
