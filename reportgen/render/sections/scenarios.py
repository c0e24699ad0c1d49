"""The user's what-if scenarios."""

from dataclasses import dataclass

from reportgen.core.result import Scenario
from reportgen.render.blocks.tables import TableBlock, like_numbers, texts
from reportgen.render.blocks.view import Composition, View
from reportgen.render.page import Page
from reportgen.render.wording import numbers
from reportgen.render.wording.phrases import Wording


@dataclass(frozen=True)
class ScenariosView(View):
    table: TableBlock

    def compose(self, say: Wording) -> Composition:
        yield self.table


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
        texts(say("heading.inputs"), [_inputs(page, each) for each in found]),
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
        )
    )


def _inputs(page: Page, scenario: Scenario) -> str:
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
