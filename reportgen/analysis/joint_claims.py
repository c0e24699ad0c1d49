"""An effect that depends on another column, told for two of that column's values."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.analysis.claims import (
    FAIRLY_STRAIGHT,
    MIN_LEVEL_ROWS,
    Lead,
    curve_lead,
    level_codes,
    number_lead,
    present,
    slope_over,
)
from reportgen.analysis.contrasts import Contrast, Probe, Setting
from reportgen.core.drivers import Condition, Driver
from reportgen.core.parallel import parallel_map
from reportgen.core.result import ColumnSummary, DataSummary
from reportgen.core.table import Column, Columns, Floats

SIGNIFICANCE = 0.01
MATERIAL = 0.4  # the gap between the two effects, against the larger
SLIGHT = 0.25  # of the other side's swing: so flat a side may have any shape
MOST_OF_A_STEP = 0.6  # a curve rounds a step off, so its foot alone would show a false fall
MOST_LEVELS = 8


def split_leads(
    probe: Probe, lead: Lead, name: str, columns: Columns, data: DataSummary
) -> list[Lead]:
    """The main one comes last. Nothing where one figure is fair to all the rows."""
    if not probe.partners(name):
        return []
    column, summary = columns[name], data.column(name)
    if lead.facts["shape"] == "rise":
        lead = number_lead(probe, column, summary, {}, FAIRLY_STRAIGHT)
    found = _clearest_split(probe, lead, name)
    if not found and lead.facts["shape"] in ("rise", "swing"):
        found = _clearest_split(probe, number_lead(probe, column, summary, {}, straight=0), name)
    if found and found[0].facts["shape"] in ("step", "percent_step"):
        found = _true_to_each_side(probe, found, probe.fitted_part(name), summary)
    if len({tuple(each.facts.get(e) for e in ("shape", "start", "end")) for each in found}) > 1:
        return sorted(found, key=lambda each: -each.p_value(probe))  # their sizes do not compare
    return sorted(found, key=lambda each: abs(each.contrast.value))


@dataclass(frozen=True)
class _Side:
    """A value of the partner, and what the column itself holds in the rows at or near it."""

    value: float
    condition: Condition
    own: Floats

    @property
    def setting(self) -> Setting:
        return {self.condition.column: self.value}


def _clearest_split(probe: Probe, lead: Lead, name: str) -> list[Lead]:
    best: list[Lead] = []
    least, column = SIGNIFICANCE, probe.fitted_part(name)
    partners = [each for each in probe.partners(name) if not probe.absorbs(each)]
    for leads in filter(None, parallel_map(partial(_ends, probe, lead, column), partners)):
        low, high = (each.contrast for each in leads)
        gap = Contrast([], np.empty(0), high.value - low.value, high.gradient - low.gradient)
        pairs = math.comb(leads[0].choices, 2)
        if _is_material(low, high) and (p_value := pairs * probe.p_value(gap)) < least:
            best, least = leads, p_value
    return best


def _is_material(low: Contrast, high: Contrast) -> bool:
    return abs(high.value - low.value) > MATERIAL * max(abs(low.value), abs(high.value))


def _true_to_each_side(
    probe: Probe, slopes: list[Lead], column: Column, summary: ColumnSummary
) -> list[Lead]:
    """Slopes over all the rows show that two sides differ. Each is then told over the values that
    it has itself, and by two of them where it steps or turns."""
    conditions, shape = [each.facts["given"] for each in slopes], slopes[0].facts["shape"]
    known = list(_sides(probe.fitted_part(conditions[0].column), column))
    sides = [next(each for each in known if each.condition == given) for given in conditions]
    owns = [replace(column, values=side.own) for side in sides]
    in_logs = shape == "percent_step"
    if any(not np.ptp(side.own) or (in_logs and side.own.min() <= 0) for side in sides):
        return slopes

    def told(lead: Lead, side: _Side) -> Lead:
        return replace(_under(probe, lead, side), choices=slopes[0].choices)

    lines = [
        slope_over(probe, own, side.setting, in_logs) for own, side in zip(owns, sides, strict=True)
    ]
    step = slopes[0].facts["step"]
    step = math.log1p(step / 100) if in_logs else step
    widest = max(line.swing for line in lines)
    leads = []
    for former, line, own, side in zip(slopes, lines, owns, sides, strict=True):
        if line.is_true or line.swing < SLIGHT * widest:
            leads.append(replace(former, contrast=line.means.contrast(line.weights * step)))
            continue
        lead = curve_lead(probe, own, summary, side.setting, MOST_OF_A_STEP)
        # Two values that suit this side must not miss the other's own bend.
        suits_both = line.swing == widest or any(each.is_true for each in lines)
        if suits_both and (shared := _within_both(lead, column.name, sides)):
            alike = [told(shared, each) for each in sides]
            if _is_material(*(each.contrast for each in alike)):
                return alike
        leads.append(told(lead, side))
    return leads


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
    means = probe.means([each | side.setting for each in lead.contrast.settings])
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
