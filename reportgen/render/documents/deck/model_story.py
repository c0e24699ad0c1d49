"""The slides of a model's report: the answer, what goes with the target, and whether to trust it."""

from collections.abc import Iterator, Sequence
from typing import get_args

from reportgen.core.focus import Focus, LevelMean
from reportgen.core.headline import Answer
from reportgen.render.blocks.figures import FigureBlock
from reportgen.render.blocks.text import Advice, Tiles
from reportgen.render.documents.deck.slides import Point, Slide, Story, chosen, details_of, points
from reportgen.render.figures import data, drivers, errors, models
from reportgen.render.figures import focus as focus_figures
from reportgen.render.figures.subject import FEWEST_BARS
from reportgen.render.page import Page
from reportgen.render.sections.changes import changes
from reportgen.render.sections.models import chosen_model
from reportgen.render.sections.outline import ReportSection
from reportgen.render.sections.scenarios import scenarios
from reportgen.render.sections.summary import SummaryView, summary
from reportgen.render.wording import numbers, subject
from reportgen.render.wording.findings import for_readers
from reportgen.render.wording.focus import signed

SHORT_LIST = 3


def model_story(page: Page, sections: Sequence[ReportSection]) -> Story:
    view, is_faulty = summary(page), bool(page.conclusions.critical)
    trust = _trust(page, view, details_of("checks", sections))
    accuracy, basis = _accuracy(page, view), _basis(page, view)
    ranking = _ranking(page, view, details_of("drivers", sections))
    # Page one's figures that have no slide of their own.
    told = {each.title for each in (ranking, accuracy, basis) if each}
    figures = view.figures[1:] if page.conclusions.lead == "focus" else view.figures
    shown = [_figure(page, view, each) for each in figures if each.title not in told]
    findings: list[Slide | None] = [_changes(page, view)]
    if not is_faulty:  # no effect of a faulty run is worth a slide
        findings += _focus(page, page.result.focus) if page.result.focus else []
    leads_with_ranking = page.conclusions.lead == "drivers"
    findings += [ranking, *shown] if leads_with_ranking else shown[:1]
    findings += [] if is_faulty else [_scenarios(page)]
    findings += [] if leads_with_ranking else [ranking, *shown[1:]]
    findings += [accuracy, _models(page), basis]
    body = [trust, *findings] if is_faulty else [*findings, trust]
    slides = chosen([_answer(page, view, trust), *body], sections)
    return Story(slides, page.say("slides.caution") if is_faulty else "")


def _told(advice: Advice) -> Point:
    tone = "critical" if advice.severity == "critical" else "warning"
    return Point(f"{advice.title}. {advice.text}", tone)


def _answer(page: Page, view: SummaryView, trust: Slide) -> Slide:
    lines = [*map(_told, view.critical), *points(view.answer, view.equation)]
    if not view.critical:
        lines.insert(0, Point(f"{trust.title}.", view.tone))
    others = [] if view.answer else view.drivers[view.opens_with_driver :][:1]
    lines += points(*(each for each in view.changes[:1] if each != view.verdict), *others)
    footnote = f"{view.basis} {view.caveat if others or view.opens_with_driver else ''}"
    details = [*view.drivers, *view.changes, view.model, view.trust]
    return Slide(view.verdict, Tiles(view.tiles), lines, footnote, details)


def _trust(page: Page, view: SummaryView, details: list[str]) -> Slide:
    concluded, say = page.conclusions, page.say
    cautions = [*concluded.critical, *concluded.cautions]
    lines = [_told(for_readers(page, finding)) for finding in cautions]
    if concluded.critical:
        return Slide(say("slides.trust.critical"), None, lines, details=details)
    clauses = []
    for answer in get_args(Answer):
        aspects = [
            a for a in concluded.verdicts.reasons if getattr(concluded.verdicts, a) == answer
        ]
        if aspects:
            named = say.listing(say(f"slides.aspect.{each}") for each in aspects)
            clauses.append(say(f"slides.trust.{answer}", aspects=named))
    title = say("slides.trust.separator").join(clauses)
    lines[:0] = [Point(each.text, each.tone) for each in view.assessments]
    return Slide(title[:1].upper() + title[1:], None, lines, details=details)


def _changes(page: Page, view: SummaryView) -> Slide | None:
    news, found = [line for line in view.changes if line != view.verdict], changes(page)
    if not (found and news and page.conclusions.news):
        return None
    since = page.say("changes.since", date=found.since)
    return Slide(news[0], found.history, points(*news[1:]), since, section="changes")


def _ranking(page: Page, view: SummaryView, details: list[str]) -> Slide | None:
    """With one input, its curve has the sentence beside it."""
    if not view.drivers or page.charts.fitted:
        return None
    figure = drivers.importance(page, plain=True)
    if figure and len(page.drawings[figure.images[0].src].y.categories) >= FEWEST_BARS:
        return Slide(figure.title, figure, points(*view.drivers), view.caveat, details)
    title = page.say(
        "slides.drivers",
        target=page.target,
        columns=page.labels(
            [each.column for each in page.conclusions.headline_drivers], SHORT_LIST
        ),
    )
    return Slide(title, None, points(*view.drivers), view.caveat, details)


def _figure(page: Page, view: SummaryView, figure: FigureBlock) -> Slide:
    if page.charts.fitted and figure is view.figures[0]:
        return Slide(figure.title, figure, points(*view.drivers, view.equation), view.caveat)
    return Slide(figure.title, figure, details=[view.caveat, view.basis])


def _focus(page: Page, focus: Focus) -> Iterator[Slide]:
    raw, adjusted = focus.headline.raw, focus.headline.adjusted
    kind = "adjusted" if focus.allowed_for else "plain"
    title = page.say(
        f"slides.focus.{kind}" if focus.is_clear else "slides.focus.uncertain",
        raw=signed(page, raw, raw.effect),
        adjusted=signed(page, adjusted, adjusted.effect),
        low=signed(page, adjusted, adjusted.low),
        high=signed(page, adjusted, adjusted.high),
    )
    yield Slide(title, focus_figures.answers(page, focus), section="focus")
    if figure := focus_figures.means(page, focus):
        lowest, *_, highest = sorted(focus.means, key=lambda each: each.adjusted)
        digits = min(numbers.digits_to_tell_apart(lowest.adjusted, highest.adjusted), 5)

        def told(mean: LevelMean) -> str:
            value = subject.level(page, mean.adjusted, digits)
            level = page.level(mean.level, focus.column)
            return page.say("slides.focus.level", value=value, level=level)

        key, target = f"slides.focus.means_{kind}", page.subject
        title = page.say(key, target=target, low=told(lowest), high=told(highest))
        doubt = "" if focus.is_clear else page.say("overview.verdict.chance")
        yield Slide(title[:1].upper() + title[1:], figure, points(doubt), section="focus")


def _scenarios(page: Page) -> Slide | None:
    if (view := scenarios(page)) is None:
        return None
    found = page.result.scenarios
    ends = min(each.lower for each in found), max(each.upper for each in found)
    if not all(map(numbers.is_defined, ends)):
        return None
    digits = min(numbers.digits_to_tell_apart(*ends), 5)
    low, high = (subject.level(page, each, digits) for each in ends)
    key = "slides.scenarios" if len(found) > 1 else "slides.scenario"
    return Slide(page.say(key, low=low, high=high), view.table, section="scenarios")


def _accuracy(page: Page, view: SummaryView) -> Slide:
    figure = errors.against_outcomes(page)
    return Slide(figure.title, figure, points(view.model), section="accuracy")


def _models(page: Page) -> Slide:
    figure = models.comparison(page, page.result.leaderboard)
    choice = points(chosen_model(page))
    title = figure.title if figure else choice.pop().text
    return Slide(title, figure, choice, section="models", is_background=True)


def _basis(page: Page, view: SummaryView) -> Slide:
    figure, found = data.target_distribution(page), page.result.data
    rows = page.say("slides.rows", rows=found.rows_used, source=found.source.name)
    lines = points(rows, view.basis)
    title = figure.title if figure else lines.pop(0).text
    return Slide(title, figure, lines, section="data", is_background=True)
