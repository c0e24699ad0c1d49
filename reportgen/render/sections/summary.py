"""Page one: what was predicted, how well, what drives it and whether to trust it."""

import math
from dataclasses import dataclass
from typing import Any

from reportgen.render.blocks import Figure
from reportgen.render.figures import drivers as driver_figures
from reportgen.render.figures import errors
from reportgen.render.figures.common import HALF_HEIGHT
from reportgen.render.page import Page
from reportgen.render.sections.changes import headlines
from reportgen.render.sections.coefficients import table_equation
from reportgen.render.sections.drivers import sentences
from reportgen.render.wording import numbers
from reportgen.render.wording.findings import advise

DRIVERS = 3
WARNINGS = 3
CHANGES = 3
LINES_THAT_LEAVE_ROOM_FOR_FIGURES = 21
ROWS_FOR_A_VERDICT = 6
TALLEST_FIGURE = 3.3  # inches
STRENGTHS = ((0.9, "closely"), (0.7, "well"), (0.4, "partly"), (-math.inf, "roughly"))


@dataclass(frozen=True)
class Tile:
    heading: str
    number: str
    detail: str


def summary(page: Page) -> dict[str, Any]:
    findings = page.result.findings
    critical = [advise(page, each) for each in findings if each.severity == "critical"]
    warnings = [advise(page, each) for each in findings if each.severity == "warning"]
    shown = warnings[: max(1, WARNINGS - len(critical))]
    drivers = [] if critical else sentences(page, only_sure=True)[: DRIVERS + 2 * (not shown)]
    equation = "" if critical else _short_equation(page)
    changes = headlines(page)[:CHANGES]
    prose = [
        *drivers,
        *changes,
        *(part for a in critical + shown for part in (a.title + a.text, a.remedy)),
    ]
    # Hangul is twice as wide, and takes three bytes.
    lines = (
        sum(1 + (len(text) + len(text.encode())) // 2 // 115 for text in prose)
        + 2 * bool(changes)
        + 2 * bool(equation)
    )
    # Long names add lines to the verdict and the figures' titles.
    names = [page.target, *(page.label(each.column) for each in page.result.drivers[:1])]
    spare = LINES_THAT_LEAVE_ROOM_FOR_FIGURES - lines - sum(len(name) // 12 for name in names)
    height = min(HALF_HEIGHT + 0.1 * spare, TALLEST_FIGURE)
    figures = [lead_figure(page), errors.actual_against_predicted(page)] if spare >= 0 else []
    return {
        "verdict": verdict(page),
        "trust": trust(page),
        "tone": "critical" if critical else "warning" if warnings else "passed",
        "critical": critical,
        "warnings": shown,
        "more_warnings": len(warnings) - len(shown),
        "tiles": tiles(page),
        "model": chosen_model(page),
        "equation": equation,
        "drivers": drivers,
        "caveat": _caveat(page),
        "changes": changes,
        "figures": [page.resized(figure, height) for figure in figures if figure],
    }


def _caveat(page: Page) -> str:
    text = page.say("drivers.caveat")
    if any(math.isfinite(driver.low) for driver in page.result.drivers):
        level = numbers.percent(page.result.accuracy.confidence)
        text += " " + page.say("summary.brackets", level=level)
    return text


def _short_equation(page: Page) -> str:
    """With one or two inputs, as in a calibration, the equation is the answer."""
    table = page.result.main_table
    if table is None or table.model != page.result.best:
        return ""
    return (
        table_equation(page, table)
        if len(page.result.drivers) <= 2 and len(table.terms) <= 6
        else ""
    )


def lead_figure(page: Page) -> Figure | None:
    if page.charts.fitted and page.has_model:
        return driver_figures.fitted_curves(page, "half")
    return driver_figures.importance(page)


def verdict(page: Page) -> str:
    result, accuracy = page.result, page.result.accuracy
    critical = next((each for each in result.findings if each.severity == "critical"), None)
    if critical:
        return page.say(
            f"verdict.{critical.code}", target=page.target, columns=page.labels(critical.columns)
        )
    skill = 1 - (accuracy.scores.rmse / (accuracy.baseline_rmse or math.nan)) ** 2
    # Against a stale mean any model looks good, so R² about the rows' own mean counts too.
    skill = min(skill, accuracy.scores.r2)
    strength = next((name for least, name in STRENGTHS if skill >= least), "roughly")
    return page.say(
        f"verdict.{strength if accuracy.rows >= ROWS_FOR_A_VERDICT else 'unsure'}",
        target=page.target,
        error=page.amount(accuracy.scores.mae),
        baseline=page.amount(accuracy.baseline_mae),
    )


def trust(page: Page) -> str:
    result = page.result
    severities = [finding.severity for finding in result.findings]
    if "critical" in severities:
        return page.say("trust.critical")
    if result.gate.missed:
        return " ".join([page.say("trust.missed"), *missed_thresholds(page)])
    if "warning" in severities:
        return page.say("trust.warning", count=severities.count("warning"))
    return page.say("trust.passed", count=sum(c.status != "not_applicable" for c in result.checks))


def missed_thresholds(page: Page) -> list[str]:
    return [
        page.say(
            f"trust.missed_{missed.bound}",
            metric=page.metric(missed.metric),
            value=numbers.significant(
                missed.value, numbers.digits_to_tell_apart(missed.value, missed.limit)
            ),
            limit=numbers.trimmed(missed.limit, 10),
        )
        for missed in page.result.gate.missed
    ]


def tiles(page: Page) -> list[Tile]:
    accuracy, say = page.result.accuracy, page.say
    detail = say(f"tile.error_{accuracy.basis}", rows=accuracy.rows)
    if "mae" in accuracy.intervals:
        low, high = accuracy.intervals["mae"]
        ends = {"low": numbers.rounded(low), "high": numbers.rounded(high)}
        detail += " " + say(
            "tile.error_interval", level=numbers.percent(accuracy.confidence), **ends
        )
    r2 = accuracy.scores.r2
    explained = (
        say("tile.explained_detail", r2=numbers.r_squared(r2))
        if r2 > 0
        else say("tile.explained_none", r2=numbers.r_squared(r2))
    )
    return [
        Tile(say("tile.error"), page.amount(accuracy.scores.mae), detail),
        _range_tile(page),
        Tile(say("tile.explained"), numbers.percent(max(r2, 0.0)), explained)
        if accuracy.rows >= ROWS_FOR_A_VERDICT
        else Tile(say("tile.explained"), numbers.UNDEFINED, say("tile.explained_unknown")),
    ]


def _range_tile(page: Page) -> Tile:
    accuracy, say = page.result.accuracy, page.say
    heading = say("tile.range", level=numbers.percent(accuracy.prediction_level))
    lower, middle, upper = accuracy.typical_range
    if page.result.winner.target_transform:
        number = f"−{page.amount(middle - lower)} / +{page.amount(upper - middle)}"
        detail = say("tile.range_around", middle=page.with_unit(numbers.rounded(middle)))
    else:
        number, detail = f"± {page.amount(accuracy.radius)}", say("tile.range_detail")
    if math.isfinite(accuracy.coverage):
        detail += " " + say(
            "tile.range_short" if page.conclusions.range_fell_short else "tile.range_held",
            share=numbers.percent(accuracy.coverage),
        )
    return Tile(heading, number, detail)


def chosen_model(page: Page) -> str:
    result, say = page.result, page.say
    if not page.has_model:
        return say("choice.baseline")
    winner, tried = result.winner, len(result.models) - 1
    kind = say(say.first_of(f"model_kind.{winner.type}", "model_kind.other"), type=winner.type)
    why = "choice.only" if tried == 1 else "choice.tie" if result.choice.tied else "choice.best"
    return " ".join(
        [
            say("choice.model", model=page.model(winner.name), kind=kind),
            say(why, count=tried, others=page.models(result.choice.tied)),
        ]
    )
