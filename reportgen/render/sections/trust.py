"""How well the model predicts, the three verdicts, and how the rows came about."""

from reportgen.core.conclusions import Tone
from reportgen.core.headline import Answer, Aspect
from reportgen.render.blocks.text import Assessment
from reportgen.render.page import Page
from reportgen.render.sections.quantiles import quantile_verdict
from reportgen.render.wording import numbers
from reportgen.render.wording.calibration import as_a_calibration
from reportgen.render.wording.censoring import where_limited
from reportgen.render.wording.findings import for_readers, rule_name
from reportgen.render.wording.subject import level

NAMED = 3
TONES: dict[Answer, Tone] = {"yes": "passed", "with_care": "warning", "no": "critical"}


def assessments(page: Page) -> list[Assessment]:
    """One line is enough where a critical finding rules out all three."""
    if page.conclusions.critical:
        return [Assessment(page.say("trust.critical"), "critical")]
    verdicts = page.conclusions.verdicts
    alike: dict[tuple[Answer, str], list[str]] = {}
    for aspect, reason in verdicts.reasons.items():
        told = getattr(verdicts, aspect), reason_for(page, aspect, reason)
        alike.setdefault(told, []).append(page.say(f"trust.{aspect}"))
    lines = []
    for (answer, why), (first, *others) in alike.items():
        aspects = page.say.listing([first, *map(str.lower, others)])
        text = page.say(
            "trust.line", aspect=aspects, answer=page.say(f"trust.{answer}"), reason=why
        )
        lines.append(Assessment(text, TONES[answer]))
    return lines


def reason_for(page: Page, aspect: Aspect, reason: str) -> str:
    if reason == "missed":
        return " ".join([page.say("trust.missed"), *missed_thresholds(page, plain=True)])
    if finding := next((each for each in page.conclusions.warnings if each.code == reason), None):
        return for_readers(page, finding).title + "."
    stem = f"trust.{aspect}_{reason}"
    key = page.say.first_of(f"{stem}_binary", stem) if page.is_binary else stem
    accuracy = page.result.accuracy
    if key == "trust.ranges_sound" and page.conclusions.range_looks_short:
        key += "_by_chance"
    return page.say(
        key,
        target=page.target,
        share=numbers.percent(accuracy.coverage),
        least=numbers.percent(accuracy.coverage - accuracy.coverage_unknown),
        level=numbers.percent(accuracy.prediction_level),
        rows=accuracy.rows,
    )


def how_well(page: Page) -> list[str]:
    """How far predictions miss, and how that was found."""
    concluded = page.conclusions
    if concluded.critical:
        return []
    is_said = concluded.lead == "accuracy"
    is_said |= concluded.lead == "focus" and concluded.strength == "effects_only"
    lines = [] if is_said else [accuracy_sentence(page)]
    if concluded.range_form and concluded.lead != "focus":
        lines.append(_range_sentence(page))
    if (working := page.result.tested.working_range) and concluded.lead != "calibration":
        lines.append(as_a_calibration(page, working))
    return lines + structure_sentences(page)


def accuracy_sentence(page: Page) -> str:
    found, strength = page.result.tested, page.conclusions.strength
    if strength == "effects_only":
        columns = page.labels([each.column for each in page.conclusions.stated_drivers], NAMED)
        return page.say("verdict.effects_only", target=page.target, columns=columns)
    if page.quantile:
        return quantile_verdict(page, page.quantile)
    if page.is_binary:
        share = numbers.percent(found.auc)
        return page.say(
            f"verdict.binary_{strength}", target=page.target, share=share, **page.outcomes
        )
    is_hidden = page.conclusions.limits_hide_scores
    return page.say(
        "limits.accuracy" if is_hidden else f"verdict.{strength}",
        target=page.target,
        where=where_limited(page) if is_hidden else "",
        error=page.amount(found.mae),
        baseline=page.amount(found.rule_mae),
        rule=rule_name(page, found.rule),
    )


def _range_sentence(page: Page) -> str:
    accuracy = page.result.accuracy
    lower, middle, upper = accuracy.typical_range
    share = numbers.percent(accuracy.prediction_level)
    if page.conclusions.range_form == "even":
        return page.say("trust.range_even", level=share, amount=page.amount(upper - middle))
    digits = min(numbers.digits_to_tell_apart(lower, upper), 5)
    low, usual, high = (level(page, each, digits) for each in (lower, middle, upper))
    return page.say("trust.range_around", level=share, middle=usual, low=low, high=high)


def missed_thresholds(page: Page, plain: bool = False) -> list[str]:
    """`plain` is for readers who do not know the metrics' names."""
    return [
        page.say(
            f"trust.missed_{missed.bound}",
            metric=page.say(f"plain_metric.{missed.metric}")
            if plain
            else page.metric(missed.metric),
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
