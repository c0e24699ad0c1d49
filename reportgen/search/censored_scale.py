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
    """Plain, log or root. The scores that chose the winner's scale took the limits as values,
    and asked nothing of the errors' shape, on which a Tobit fit rests."""
    response, everything = builder.response, builder.plan.partition.everything
    if response.link or not is_censored(everything, response):
        return builder, bends
    if np.min(everything.columns[response.column].values) <= 0:
        return builder, bends

    def likelier(former: tuple[Builder, Bends], transform: str | None) -> tuple[Builder, Bends]:
        other = replace(builder, response=response.model_copy(update={"transform": transform}))
        rival = other, other.bends(is_bent, suspected)
        own, others = (
            each.censored_likelihood([*curves, *pairs]) for each, (curves, pairs) in (former, rival)
        )
        return rival if others > own + CLEAR_LEAD else former

    best = likelier((builder, bends), None if response.transform else "log")
    # A log may win only for want of a scale between the two, and then soars past the limit.
    return likelier(best, "sqrt") if best[0].response.transform else best
