"""An effect that depends on another column, told for two of that column's values."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.analysis.claims import MIN_LEVEL_ROWS, Lead, level_codes, number_lead, present
from reportgen.analysis.contrasts import Contrast, Probe
from reportgen.core.drivers import Condition, Driver
from reportgen.core.parallel import parallel_map
from reportgen.core.result import DataSummary
from reportgen.core.table import Column, Columns, Floats

SIGNIFICANCE = 0.01
MATERIAL = 0.4  # the gap between the two effects, against the larger
FAIRLY_STRAIGHT = 0.8
MOST_LEVELS = 8


def split_leads(
    probe: Probe, lead: Lead, name: str, columns: Columns, data: DataSummary
) -> list[Lead]:
    """Nothing where one figure is fair to all the rows."""
    if not probe.partners(name):
        return []
    column, summary = columns[name], data.column(name)
    if lead.facts["shape"] == "rise":
        lead = number_lead(probe, column, summary, {}, FAIRLY_STRAIGHT)
    found = _clearest_split(probe, lead, name)
    if not found and lead.facts["shape"] in ("rise", "swing"):
        found = _clearest_split(probe, number_lead(probe, column, summary, {}, straight=0), name)
    return found


@dataclass(frozen=True)
class _Side:
    """A value of the partner, and what the column itself holds in the rows at or near it."""

    value: float
    condition: Condition
    own: Floats


def _clearest_split(probe: Probe, lead: Lead, name: str) -> list[Lead]:
    best: list[Lead] = []
    least, column = SIGNIFICANCE, probe.fitted_part(name)
    partners = [each for each in probe.partners(name) if not probe.absorbs(each)]
    for leads in filter(None, parallel_map(partial(_ends, probe, lead, column), partners)):
        low, high = (each.contrast for each in leads)
        gap = Contrast([], np.empty(0), high.value - low.value, high.gradient - low.gradient)
        pairs = math.comb(leads[0].choices, 2)
        is_material = abs(gap.value) > MATERIAL * max(abs(low.value), abs(high.value))
        if is_material and (p_value := pairs * probe.p_value(gap)) < least:
            best, least = leads, p_value
    return sorted(best, key=lambda each: abs(each.contrast.value))


def _ends(probe: Probe, lead: Lead, column: Column, partner: str) -> list[Lead]:
    """The effect at the two values of the partner where it differs most, if it has two."""
    sides = list(_sides(probe.fitted_part(partner), column))
    if lead.facts["shape"] == "level":
        codes = [setting[column.name] for setting in lead.contrast.settings]
        sides = [side for side in sides if np.isin(codes, side.own).all()]
    if len(sides) < 2:
        return []
    if len(sides) > 2:
        sides.sort(key=lambda side: _under(probe, lead, side).contrast.value)
    ends = [sides[0], sides[-1]]
    if not (shared := _within_both(lead, column.name, ends)):
        return []
    return [replace(_under(probe, shared, side), choices=len(sides)) for side in ends]


def _sides(partner: Column, column: Column) -> Iterator[_Side]:
    known = ~column.missing() | (column.kind == "category")
    if partner.kind == "category" and not partner.reading.private:
        codes, names = level_codes(partner, None)
        for code, level in zip(codes[:MOST_LEVELS], names, strict=False):
            own = column.values[known & (partner.values == code)]
            if len(own) >= MIN_LEVEL_ROWS:
                yield _Side(code, Condition(column=partner.name, level=level), own)
    elif partner.kind == "number":
        values = present(partner)
        low, middle, high = np.quantile(values, [0.15, 0.5, 0.85], method="nearest")
        if low == high:
            low, high = values.min(), values.max()
        for value in (low, high):
            is_near = np.sign(partner.values - middle) == np.sign(value - middle)
            if len(own := column.values[known & is_near]):
                yield _Side(value, Condition(column=partner.name, value=value), own)


def _within_both(lead: Lead, name: str, sides: list[_Side]) -> Lead | None:
    """A comparison of two numbers, drawn in to those that the rows of both sides reach."""
    if lead.facts["shape"] not in ("rise", "swing"):
        return lead
    low, high = max(side.own.min() for side in sides), min(side.own.max() for side in sides)
    start, end = np.clip([lead.facts["start"], lead.facts["end"]], low, high)
    if start == end:
        return None
    contrast = replace(
        lead.contrast, settings=[{name: start}, {name: end}], weights=np.array([-1.0, 1.0])
    )
    return replace(lead, contrast=contrast, facts=lead.facts | {"start": start, "end": end})


def _under(probe: Probe, lead: Lead, side: _Side) -> Lead:
    """The same change in the column, with its partner held at a value."""
    given = {side.condition.column: side.value}
    means = probe.means([each | given for each in lead.contrast.settings])
    return Lead(means.contrast(lead.contrast.weights), lead.facts | {"given": side.condition})


def told_once(drivers: list[Driver]) -> list[Driver]:
    """Of two that depend on each other, one tells how: a number by levels reads best."""
    partners = {
        each.column: given for each in drivers if each.split and (given := each.split[0].given)
    }
    order = sorted(partners, key=lambda name: partners[name].level is None)

    def revised(driver: Driver) -> Driver:
        name = driver.column
        if name not in partners:
            return driver
        other = partners[name].column
        is_told = other in order[: order.index(name)] and partners[other].column == name
        return driver.model_copy(
            update={"depends_on": other, "split": [] if is_told else driver.split}
        )

    return list(map(revised, drivers))
