"""A chart in 만 원 is marked in 원, so that 25,000 reads 2억 5,000만."""

import re
from collections.abc import Iterable
from dataclasses import replace

from reportgen.render.painting.drawing import Axis, Drawing
from reportgen.render.wording.myriads import Unit


def in_base_units(drawing: Drawing, multiples: Iterable[str]) -> Drawing:
    """Each axis whose label ends in one of these units drops the multiple."""
    for unit in multiples:
        x, y = _rebased(drawing.x, unit), _rebased(drawing.y, unit)
        layers = drawing.layers
        if x is not drawing.x:  # the values at the ends of bars
            count = Unit.read(unit).count
            layers = [replace(a, labels=[count(t) or t for t in a.labels]) for a in layers]
        z = drawing.z and _rebased(drawing.z, unit)
        drawing = replace(drawing, x=x, y=y, z=z, layers=layers)
    return drawing


def _rebased(axis: Axis, unit: str) -> Axis:
    written = re.escape(unit)
    found = re.search(rf"^{written}$|\s*[(\[](?:단위\s*:\s*)?{written}[)\]]$", axis.label)
    if not found or axis.categories or axis.scale in ("date", "clock"):
        return axis
    name, read = axis.label[: found.start()], Unit.read(unit)
    label = f"{name} ({read.base})" if name and read.base else name or read.base
    return replace(axis, label=label, times=read.times)
