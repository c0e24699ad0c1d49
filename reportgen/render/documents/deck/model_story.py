"""The slides of a model's report: the answer, the evidence, and whether to trust it."""

from collections.abc import Sequence
from typing import get_args

from reportgen.core.headline import Answer, Aspect
from reportgen.render.blocks.figures import FigureBlock
from reportgen.render.blocks.text import Advice, Tile, Tiles
from reportgen.render.documents.deck.focus_slides import focus_slides
from reportgen.render.documents.deck.slides import (
    ONLY_IF_SHORT,
    Point,
    Slide,
    Story,
    capitalised,
    checks_passed,
    chosen,
    details_of,
    points,
    sentences,
)
from reportgen.render.figures import data, drivers, errors, models
from reportgen.render.figures.subject import FEWEST_BARS
from reportgen.render.page import Page
from reportgen.render.sections.changes import changes
from reportgen.render.sections.models import chosen_model
from reportgen.render.sections.outline import ReportSection
from reportgen.render.sections.scenarios import scenarios
from reportgen.render.sections.summary import SummaryView, summary
from reportgen.render.sections.trust import TONES, how_well, reason_for, structure_sentences
from reportgen.render.wording import numbers, subject
from reportgen.render.wording.findings import for_readers

SHORT_LIST = 3


def model_story(page: Page, sections: Sequence[ReportSection]) -> Story:
    view, is_faulty = summary(page), bool(page.conclusions.critical)
    trust = _trust(page, details_of("checks", sections))
    accuracy, basis = _accuracy(page), _basis(page, view)
    ranking = _ranking(page, view, details_of("drivers", sections))
    # Page one's figures that have no slide of their own.
    exhibits = [each.exhibit for each in (ranking, accuracy, basis) if each]
    told = {each.title for each in exhibits if isinstance(each, FigureBlock)}
    figures = view.figures[1:] if page.conclusions.lead == "focus" else view.figures
    shown = [_figure(page, view, each) for each in figures if each.title not in told]
    findings: list[Slide | None] = [_changes(page, view)]
    if not is_faulty:  # no effect of a faulty run is worth a slide
        findings += focus_slides(page, page.result.focus) if page.result.focus else []
    leads_with_ranking = page.conclusions.lead in ("drivers", "focus")
    findings += [ranking, *shown] if leads_with_ranking else shown[:1]
    findings += [] if is_faulty else [_scenarios(page)]
    findings += [] if leads_with_ranking else [ranking, *shown[1:]]
    findings += [accuracy, _models(page), basis]
    body = [trust, *findings] if is_faulty else [*findings, trust]
    slides = chosen([_answer(page, view, trust), *body], sections)
    return Story(slides, page.say("slides.caution") if is_faulty else "")


def _told(advice: Advice) -> Point:
    text = f"{advice.title}. {advice.text}"
    return Point(text, "critical" if advice.severity == "critical" else "warning")


def _answer(page: Page, view: SummaryView, trust: Slide) -> Slide:
    lines = [*map(_told, view.critical), *points(view.answer, view.equation)]
    if not view.critical:
        answers = [getattr(page.conclusions.verdicts, each) for each in get_args(Aspect)]
        tone = TONES[max(answers, key=get_args(Answer).index)]
        why = "".join(f" {each.badge}: {each.title}." for each in view.warnings)
        lines.insert(0, Point(f"{trust.title}.{why}", tone))
    others = view.drivers[view.opens_with_driver :][: 1 if view.answer else 2]
    others = [] if view.critical or page.conclusions.lead == "focus" else others
    lines += points(*[each for each in view.changes if each != view.verdict][:1], *others)
    footnote = f"{view.basis} {view.caveat if others or view.opens_with_driver else ''}"
    details = [*view.drivers, *view.changes, view.model, view.trust]
    return Slide(view.verdict, Tiles(view.tiles), lines, footnote, details)


def _trust(page: Page, details: list[str]) -> Slide:
    concluded, say = page.conclusions, page.say
    cautions = [*concluded.critical, *concluded.cautions]
    lines = [_told(for_readers(page, finding)) for finding in cautions]
    passed = checks_passed(page.result)
    key = "all_checks" if passed["count"] == passed["total"] else "checks"
    lines += points(say(f"slides.trust.{key}", **passed))
    if concluded.critical:
        return Slide(say("slides.trust.critical"), None, lines, details=details)
    clauses = []
    for answer in reversed(get_args(Answer)):  # the worst first
        aspects = [
            a for a in concluded.verdicts.reasons if getattr(concluded.verdicts, a) == answer
        ]
        if aspects:
            named = say.listing(say(f"slides.aspect.{each}") for each in aspects)
            clauses.append(say(f"slides.trust.{answer}", aspects=named))
    title = say("slides.trust.separator").join(clauses)
    tiles = [
        Tile(
            say(f"trust.{aspect}"),
            capitalised(say(f"trust.{getattr(concluded.verdicts, aspect)}")),
            reason_for(page, aspect, reason),
        )
        for aspect, reason in concluded.verdicts.reasons.items()
    ]

    return Slide(capitalised(title), Tiles(tiles), lines, details=details)


def _changes(page: Page, view: SummaryView) -> Slide | None:
    news, found = [line for line in view.changes if line != view.verdict], changes(page)
    if not (found and news and page.conclusions.news):
        return None
    history = found.history if "accuracy" in page.conclusions.news else None
    if history is None and len(news) == 1:  # the answer's slide says it
        return None
    title = news[0]
    if history and page.result.changes:  # the title must be about its chart
        title = page.say(f"changes.plain.{page.result.changes.accuracy}")
    since = page.say("changes.since", date=found.since)
    rest = [line for line in news if line != title]
    return Slide(title, history, points(*rest), since, section="changes")


def _ranking(page: Page, view: SummaryView, details: list[str]) -> Slide | None:
    """With one input, its curve has the sentence beside it."""
    if not view.drivers or page.charts.fitted:
        return None
    figure = drivers.importance(page, plain=True)
    if figure and len(page.drawings[figure.images[0].src].y.categories) >= FEWEST_BARS:
        return Slide(figure.title, figure, points(*view.drivers), view.caveat, details)
    title = page.say(
        "slides.other_drivers" if page.result.focus else "slides.drivers",
        focus=page.focus,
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


def _accuracy(page: Page) -> Slide:
    figure = errors.against_outcomes(page)
    lines, found = how_well(page), page.result.tested
    if found.basis == "repeated" and not (page.is_binary or page.quantile):  # two errors are named
        lines.insert(
            0, page.say("slides.few_tested", rows=found.rows, error=page.amount(found.mae))
        )
    # A quantile's figure has a title that states no finding.
    title = lines.pop(0) if page.quantile and lines else figure.title
    return Slide(title, figure, points(*lines), section="accuracy")


def _models(page: Page) -> Slide:
    figure = models.comparison(page, page.result.leaderboard)
    choice = points(*sentences(chosen_model(page)))
    title = figure.title if figure else choice.pop(0).text
    section = "models" if len(page.result.contenders) > 1 else ONLY_IF_SHORT
    return Slide(title, figure, choice, section=section, is_background=True)


def _basis(page: Page, view: SummaryView) -> Slide:
    figure, found = data.target_distribution(page), page.result.data
    rows = page.say("slides.rows", rows=found.rows_used, source=found.source.name)
    if figure is None or page.is_binary:  # two bars say no more than their title
        lines = points(figure.title if figure else "", view.basis, *structure_sentences(page))
        return Slide(rows, None, lines, section=ONLY_IF_SHORT)
    return Slide(
        figure.title, figure, (), f"{rows} {view.basis}", section="data", is_background=True
    )
