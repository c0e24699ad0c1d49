"""What `where` and `derive` did, in words."""

from reportgen.core.reading import Step, Steps
from reportgen.render.page import Page

LONGEST = 300  # characters of an expression


def where_sentences(page: Page, steps: Steps, where: Step) -> list[str]:
    if not where.shown:
        return [page.say("steps.where_withheld")]
    counts = {"kept": steps.rows_kept, "before": steps.rows_before}
    lines = [page.say("steps.where", expression=shortened(where), **counts)]
    if where.blank_rows:
        lines.append(page.say("steps.undecided", count=where.blank_rows))
    return lines + _unmatched(page, where)


def derived_sentences(page: Page, steps: Steps) -> list[str]:
    say, sentences = page.say, []
    for name, step in steps.derived.items():
        key = "steps.derived" if step.shown else "steps.derived_withheld"
        lines = [say(key, column=page.label(name), expression=shortened(step))]
        if step.blank_rows:
            lines.append(say("steps.blank", count=step.blank_rows))
        if step.undefined_rows:
            lines.append(say("steps.undefined", count=step.undefined_rows))
        sentences.append(" ".join(lines + _unmatched(page, step)))
    return sentences


def shortened(step: Step) -> str:
    return step.shown if len(step.shown) <= LONGEST else f"{step.shown[:LONGEST]}…"


def _unmatched(page: Page, step: Step) -> list[str]:
    values = page.say.listing(f"“{each}”" for each in step.unmatched)
    return [page.say("steps.unmatched", values=values)] if values else []
