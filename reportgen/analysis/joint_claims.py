"""An effect that depends on another column, told for two of that column's values."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.analysis.claims import MIN_LEVEL_ROWS, Lead, level_codes, number_lead, present
from reportgen.analysis.contrasts import Contrast, Probe
from reportgen.core.drivers import Condition, Driver
from reportgen.core.result import DataSummary
from reportgen.core.table import Column, Columns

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


def _clearest_split(probe: Probe, lead: Lead, name: str) -> list[Lead]:
    best: list[Lead] = []
    least = SIGNIFICANCE
    for partner in probe.partners(name):
        leads = [
            _under(probe, lead, value, condition)
            for value, condition in _conditions(probe.fitted_part(partner))
            if not probe.absorbs(partner)
        ]
        if len(leads) < 2:
            continue
        leads.sort(key=lambda each: each.contrast.value)
        low, high = leads[0].contrast, leads[-1].contrast
        gap = Contrast([], np.empty(0), high.value - low.value, high.gradient - low.gradient)
        pairs = len(leads) * (len(leads) - 1) // 2
        is_material = gap.value > MATERIAL * max(abs(low.value), abs(high.value))
        if is_material and (p_value := pairs * probe.p_value(gap)) < least:
            best, least = [replace(leads[at], choices=len(leads)) for at in (0, -1)], p_value
    return sorted(best, key=lambda each: abs(each.contrast.value))


def _conditions(partner: Column) -> Iterator[tuple[float, Condition]]:
    if partner.kind == "category":
        counts = partner.level_counts()
        codes, names = level_codes(partner, None)
        for code, level in zip(codes[:MOST_LEVELS], names, strict=False):
            if counts[code + 1] >= MIN_LEVEL_ROWS and not partner.reading.private:
                yield code, Condition(column=partner.name, level=level)
    elif partner.kind == "number":
        values = present(partner)
        ends = np.quantile(values, [0.15, 0.85], method="nearest")
        for value in ends if np.ptp(ends) else (values.min(), values.max()):
            yield value, Condition(column=partner.name, value=value)


def _under(probe: Probe, lead: Lead, value: float, condition: Condition) -> Lead:
    """The same change in the column, with its partner held at a value."""
    given = {condition.column: value}
    means = probe.means([each | given for each in lead.contrast.settings])
    return Lead(means.contrast(lead.contrast.weights), lead.facts | {"given": condition})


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
