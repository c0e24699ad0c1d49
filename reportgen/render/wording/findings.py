"""Findings and checks in words."""

import json
from typing import Any

from reportgen.core.findings import Check, Finding
from reportgen.core.result import FitFailure
from reportgen.render.blocks.text import Advice
from reportgen.render.page import Page
from reportgen.render.wording import numbers, periods
from reportgen.render.wording.censoring import where_limited


def for_readers(page: Page, finding: Finding) -> Advice:
    """With a title and a text that name no statistic."""
    return advise(page, finding, plain=True)


def advise(page: Page, finding: Finding, plain: bool = False) -> Advice:
    values = _written(page, finding.values)
    values["columns"] = page.labels(finding.columns)
    if "marker" in finding.values:
        markers = finding.values.get("markers", [finding.values["marker"]])
        listed = ", ".join(f"{marker:.10g}" for marker in markers)
        line = "{missing: []}" if finding.variant == "read" else f"{{missing: [{listed}]}}"
        entries = (f"{json.dumps(name, ensure_ascii=False)}: {line}" for name in finding.columns)
        values["config"] = f"columns: {{{', '.join(entries)}}}"
    if finding.code == "censored":
        values["where"] = where_limited(page, finding.columns[0])
    if finding.code == "leak":
        values["config"] = f"exclude: {json.dumps(finding.columns, ensure_ascii=False)}"
    if finding.code == "model_failed" or finding.variant == "diverged":
        model = page.result.model(finding.values["model"])
        values["reason"] = reason(page, model.failure or model.cv.failure)

    def phrase(part: str) -> str:
        stem = f"finding.{finding.code}"
        key = page.say.first_of(f"{stem}.{finding.variant}.{part}", f"{stem}.{part}")
        return page.say(page.say.first_of(f"plain.{key}", key) if plain else key, **values)

    badge = page.say(f"status.{finding.severity}")
    title, text, remedy = map(phrase, ("title", "text", "remedy"))
    transform = page.conclusions.suggested_transform
    if finding.code == "heteroscedastic" and finding.severity != "info" and transform:
        values["entry"] = f"{{type: linear, target_transform: {transform}}}"
        remedy += " " + phrase("transform")
    remedy_label = page.say("summary.remedy")
    return Advice(finding.code, finding.severity, badge, title, text, remedy_label, remedy)


def evidence(page: Page, check: Check) -> str:
    """Why a check passed, or why it does not apply."""
    part = "passed" if check.status == "passed" else "skipped"
    return page.say(check_phrase(page, check, part), **_written(page, check.values))


def check_phrase(page: Page, check: Check, part: str) -> str:
    key = f"finding.{check.code}.{part}"
    own = f"forecast.check.{check.code}.{part}"
    return page.say.first_of(own, key) if page.result.forecast else key


def rule_name(page: Page, rule: str) -> str:
    """A simple rule, which goes by each group where the rows have groups."""
    groups = page.result.structure.groups
    if page.exposure and rule == "average":
        return page.say("rule.overall_rate")
    if groups is None or rule == "average":
        return page.say(f"rule.{rule}")
    return page.say(f"rule.own_{rule}", column=page.label(groups))


def reason(page: Page, failure: FitFailure | None) -> str:
    return page.say(f"failure.{failure.code}", message=failure.message) if failure else ""


def _written(page: Page, values: dict[str, Any]) -> dict[str, Any]:
    """Evidence is formatted by its name, so that every check's numbers read alike."""

    def write(name: str, value: Any) -> Any:
        match name:
            case _ if value is None:
                return numbers.UNDEFINED
            case "share" | "least" | "gain" | "promised":
                return numbers.percent(value)
            case "train" | "held" | "expected" | "offset":
                return page.amount(value)
            case "actual" | "predicted":
                return page.value(value)
            case "levels":
                return page.say.listing(f"“{level}”" for level in value)
            case "limit":
                return page.value(value, digits=6)
            case "r2":
                return numbers.r_squared(value)
            case "ratio" | "vif" | "skew" | "kurtosis" | "age" | "allowed":
                return numbers.fixed(value, 1)
            case "correlation" | "distance":
                return numbers.fixed(value, 2)
            case "marker":
                return numbers.trimmed(value, numbers.MOST_DIGITS)
            case "markers":
                return page.say.listing(write("marker", each) for each in value)
            case "value":
                return page.setting(value)
            case "rule":
                return rule_name(page, value)
            case "period":
                return periods.period(page, value)
            case "model":
                return page.model(value)
            case "places":
                return page.say.listing(page.place(**place) for place in value)
        return value

    return {"target": page.target} | {name: write(name, value) for name, value in values.items()}
