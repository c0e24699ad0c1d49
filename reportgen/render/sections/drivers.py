"""What drives the target, and the user's what-if scenarios."""

import math
from typing import Any

from reportgen.core.result import Driver, Scenario
from reportgen.render.blocks import Table, texts
from reportgen.render.blocks import numbers as number_column
from reportgen.render.figures import drivers as figures
from reportgen.render.page import Page
from reportgen.render.wording import numbers


def drivers(page: Page) -> dict[str, Any]:
    table = next((t for t in page.result.inference if t.model == page.result.best), None)
    has_intervals = table and any(math.isfinite(driver.low) for driver in page.result.drivers)
    surface, note = figures.surface(page), ""
    if table and has_intervals:
        errors = page.say(f"robust.{table.robust}")
        note = page.say("drivers.intervals", level=numbers.percent(table.confidence), errors=errors)
    return {
        "sentences": sentences(page),
        "note": note,
        "unreliable": any(finding.severity == "critical" for finding in page.result.findings),
        "figures": [
            None if page.charts.fitted else figures.importance(page, "half" if surface else "full"),
            figures.fitted_curves(page),
            surface,
            figures.degrees(page),
            None if page.charts.fitted else figures.effects(page),
        ],
    }


def sentences(page: Page, only_sure: bool = False) -> list[str]:
    """With `only_sure`, effects whose interval spans zero are left out, unless all do."""
    explained = [driver for driver in page.result.drivers if driver.shape and driver.effect]
    sure = [driver for driver in explained if only_sure and not driver.low <= 0 <= driver.high]
    return [_sentence(page, driver) for driver in sure or explained]


def _sentence(page: Page, driver: Driver) -> str:
    say, column = page.say, driver.column
    digits = numbers.digits_to_tell_apart(driver.low, driver.high)

    def size(value: float, with_unit: bool = True) -> str:
        text = numbers.rounded(value, digits)
        return f"{text}%" if driver.percent else page.amount(value, digits) if with_unit else text

    sign = 1 if driver.effect > 0 else -1
    values = {
        "column": page.label(column),
        "target": page.target,
        "amount": size(abs(driver.effect)),
        "direction": say("drivers.higher" if sign > 0 else "drivers.lower"),
        "level": page.level(driver.level, column),
        "reference": page.level(driver.reference, column),
        "step": page.with_unit(numbers.trimmed(driver.step), column, difference=True),
        "start": page.value(driver.start, column),
        "end": page.value(driver.end, column),
    }
    text = say(f"drivers.{driver.shape}", **values)
    if len(page.result.drivers) > 1:
        text = say("drivers.others_equal", claim=text)
    if not math.isfinite(driver.low):
        return say("drivers.plain", claim=text)
    if driver.low <= 0 <= driver.high:
        return say(
            "drivers.unsure",
            claim=text,
            low=size(-driver.low, False),
            high=size(driver.high, False),
        )
    low, high = sorted((abs(driver.low), abs(driver.high)))
    return say("drivers.with_interval", claim=text, low=size(low, False), high=size(high, False))


def scenarios(page: Page) -> dict[str, Any] | None:
    found, say = page.result.scenarios, page.say
    if not found:
        return None

    def inputs(scenario: Scenario) -> str:
        parts = (
            f"{page.label(name)} = {page.with_unit(page.level(value, name), name)}"
            for name, value in scenario.inputs.items()
        )
        cautions = (
            say(f"scenarios.{key}", columns=page.labels(names))
            for key, names in (("outside", scenario.outside_range), ("ignored", scenario.ignored))
            if names
        )
        return " ".join([", ".join(parts) or say("scenarios.typical"), *cautions])

    largest = max(abs(each.prediction) for each in found)
    headings = {
        "prediction": page.titled(say("axis.prediction")),
        "lower": say("heading.from"),
        "upper": say("heading.to"),
    }
    columns = [
        texts(say("heading.scenario"), [each.name for each in found]),
        texts(say("heading.inputs"), [inputs(each) for each in found]),
        *(
            number_column(
                heading,
                [getattr(each, key) for each in found],
                lambda value: numbers.like([value], largest)[0],
            )
            for key, heading in headings.items()
        ),
    ]
    note = say("scenarios.note", level=numbers.percent(page.result.accuracy.prediction_level))
    return {"table": Table(say("scenarios.table", target=page.target), columns, note)}
