"""The user's what-if scenarios."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from reportgen.core.inference import Interval
from reportgen.core.result import Scenario
from reportgen.render.blocks.tables import TableBlock, TableColumn, like_numbers, texts
from reportgen.render.blocks.view import Composition, View
from reportgen.render.page import Page
from reportgen.render.wording import numbers
from reportgen.render.wording.phrases import Wording


@dataclass(frozen=True)
class ScenariosView(View):
    table: TableBlock
    means: TableBlock | None = None

    def compose(self, say: Wording) -> Composition:
        yield self.table
        yield self.means


def scenarios(page: Page) -> ScenariosView | None:
    found, say = page.result.scenarios, page.say
    if not found:
        return None
    predictions = [each.prediction for each in found]
    largest = max(map(abs, predictions))

    def write(value: float) -> str:
        return numbers.like([value], largest)[0]

    columns = [
        texts(say("heading.scenario"), [each.name for each in found]),
        texts(say("heading.inputs"), [_with_cautions(page, each) for each in found]),
        like_numbers(page.prediction_heading, predictions, write),
        like_numbers(say("heading.from"), [each.lower for each in found], write),
        like_numbers(say("heading.to"), [each.upper for each in found], write),
    ]
    key = "scenarios.binary_note" if page.is_binary else "scenarios.note"
    note = say(key, level=numbers.percent(page.result.accuracy.prediction_level))
    return ScenariosView(
        TableBlock(
            say("scenarios.table", target=page.target if page.exposure else page.predicted),
            columns,
            note,
        ),
        _means(page, write),
    )


def _means(page: Page, write: Callable[[float], str]) -> TableBlock | None:
    say, found = page.say, page.result.scenarios
    means = [each.mean for each in found if each.mean]
    if not any(math.isfinite(each.ci_low) or each.difference for each in means):
        return None

    def three(heading: str, intervals: Sequence[Interval | None]) -> list[TableColumn]:
        headings = {
            "estimate": heading,
            "ci_low": say("heading.from"),
            "ci_high": say("heading.to"),
        }
        return [
            like_numbers(text, [getattr(each, key, math.nan) for each in intervals], write)
            for key, text in headings.items()
            if any(math.isfinite(getattr(each, key, math.nan)) for each in intervals)
        ]

    columns = [texts(say("heading.scenario"), [each.name for each in found])]
    columns += three(page.predicted if page.quantile else page.titled(say("scenarios.mean")), means)
    if len(means) > 1:
        heading = say("scenarios.difference", first=found[0].name)
        columns += three(heading, [each.difference for each in means])
    notes = [say("scenarios.means_note", level=numbers.percent(page.result.accuracy.confidence))]
    if all(t.model != page.result.best or t.conditioned_on for t in page.result.inference):
        notes.append(say("scenarios.means_source"))
    if any(math.isnan(each.ci_low) and not each.at_limit for each in means):
        notes.append(say("scenarios.means_absorbed"))
    if any(each.at_limit for each in means):
        notes.append(say("scenarios.means_at_limit"))
    return TableBlock(say("scenarios.means"), columns, " ".join(notes))


def cautions(page: Page, scenario: Scenario) -> list[str]:
    return [
        page.say(
            f"scenarios.caution.{each.code}",
            target=page.target,
            limit=page.value(each.limit, digits=6),
        )
        for each in scenario.cautions
    ]


def _with_cautions(page: Page, scenario: Scenario) -> str:
    told = [f"({each})" for each in cautions(page, scenario)]
    return " ".join([described(page, scenario), *told])


def described(page: Page, scenario: Scenario) -> str:
    given = [
        f"{page.label(name)} = {page.with_unit(page.level(value, name), name)}"
        for name, value in scenario.inputs.items()
    ]
    parts = [", ".join(given) or page.say("scenarios.typical")]
    if scenario.outside_range:
        parts.append(page.say("scenarios.outside", columns=page.labels(scenario.outside_range)))
    if scenario.ignored:
        parts.append(page.say("scenarios.ignored", columns=page.labels(scenario.ignored)))
    return " ".join(parts)
