"""The three verdicts in words, and how the rows came about."""

from reportgen.core.conclusions import Tone
from reportgen.core.headline import Answer, Aspect
from reportgen.render.blocks.text import Assessment
from reportgen.render.page import Page
from reportgen.render.wording import numbers
from reportgen.render.wording.findings import advise

TONES: dict[Answer, Tone] = {"yes": "passed", "with_care": "warning", "no": "critical"}


def assessments(page: Page) -> list[Assessment]:
    """One line is enough where a critical finding rules out all three."""
    if page.conclusions.critical:
        return [Assessment(page.say("trust.critical"), "critical")]
    verdicts, lines = page.conclusions.verdicts, []
    for aspect, reason in verdicts.reasons.items():
        answer: Answer = getattr(verdicts, aspect)
        text = page.say(
            "trust.line",
            aspect=page.say(f"trust.{aspect}"),
            answer=page.say(f"trust.in_line.{answer}"),
            reason=_reason(page, aspect, reason),
        )
        lines.append(Assessment(text, TONES[answer]))
    return lines


def _reason(page: Page, aspect: Aspect, reason: str) -> str:
    if reason == "missed":
        return " ".join([page.say("trust.missed"), *missed_thresholds(page)])
    if finding := next((each for each in page.conclusions.warnings if each.code == reason), None):
        return advise(page, finding).title + "."
    stem = f"trust.{aspect}_{reason}"
    key = page.say.first_of(f"{stem}_binary", stem) if page.is_binary else stem
    accuracy = page.result.accuracy
    return page.say(
        key,
        target=page.target,
        share=numbers.percent(accuracy.coverage),
        level=numbers.percent(accuracy.prediction_level),
        rows=accuracy.rows,
    )


def missed_thresholds(page: Page) -> list[str]:
    return [
        page.say(
            f"trust.missed_{missed.bound}",
            metric=page.metric(missed.metric),
            value=numbers.significant(
                missed.value, numbers.digits_to_tell_apart(missed.value, missed.limit)
            ),
            limit=numbers.trimmed(missed.limit, numbers.MOST_DIGITS),
        )
        for missed in page.result.gate.missed
    ]


def structure_sentences(page: Page) -> list[str]:
    found, lines = page.result.structure, []
    if found.time is not None:
        lines.append(
            page.say("structure.time", columns=page.labels([found.time, *found.time_parts]))
        )
    if found.groups is not None and found.group_count:
        column = page.label(found.groups)
        lines.append(page.say("structure.groups", column=column, count=found.group_count))
    return lines
