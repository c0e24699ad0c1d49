"""A chart in 만 원 is marked in 원, so that 25,000 reads 2.5억."""

import re
from collections.abc import Sequence
from dataclasses import replace

from reportgen.render.painting.drawing import Axis, Drawing
from reportgen.render.wording.myriads import Unit


def in_base_units(drawing: Drawing, multiples: Sequence[str]) -> Drawing:
    """Each axis whose label ends in one of these units drops the multiple."""
    if not multiples:
        return drawing
    x, y = _rebased(drawing.x, multiples), _rebased(drawing.y, multiples)
    layers = drawing.layers
    if x.times != drawing.x.times:  # the values at the ends of bars
        count = Unit("", x.times).count
        layers = [replace(each, labels=[count(t) or t for t in each.labels]) for each in layers]
    z = drawing.z and _rebased(drawing.z, multiples)
    return replace(drawing, x=x, y=y, z=z, layers=layers)


def _rebased(axis: Axis, multiples: Sequence[str]) -> Axis:
    if axis.categories or axis.scale in ("date", "clock"):
        return axis
    for unit in multiples:
        written = re.escape(unit)
        if found := re.search(rf"^{written}$|\s*[(\[](?:단위\s*:\s*)?{written}[)\]]$", axis.label):
            name, read = axis.label[: found.start()], Unit.read(unit)
            label = f"{name} ({read.base})" if name and read.base else name or read.base
            return replace(axis, label=label, times=read.times)
    # An axis that ends in no unit may be in 만 원 all the same, where 3만 would pass for 3만 원.
    return replace(axis, in_digits=axis.times == 1 and not axis.label.endswith(")"))
