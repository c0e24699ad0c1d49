"""Tables as a paper has them: the models side by side, and the analysis of variance."""

import math
from collections import Counter
from collections.abc import Sequence

from reportgen.core.inference import Inference, TermEstimate
from reportgen.render.blocks.figures import FigureBlock
from reportgen.render.blocks.tables import (
    Cell,
    TableBlock,
    TableColumn,
    counts,
    like_numbers,
    texts,
    unlike_numbers,
)
from reportgen.render.figures.estimates import estimates
from reportgen.render.page import Page
from reportgen.render.sections.families import left_side
from reportgen.render.wording import numbers
from reportgen.render.wording.censoring import open_mark

TERMS, TESTS = 25, 12
STARS = (0.05, 0.01, 0.001)
FIT = ("r2", "adj_r2", "aic")


def regressions(page: Page) -> list[Inference]:
    """In the config's order. A run of format 1 has no robust p-values to give stars by."""
    tables = (each for each in page.result.inference if each.type != "curve")
    return [each for each in tables if any(math.isfinite(t.robust_p_value) for t in each.terms)]


def compared_tables(page: Page) -> list[Inference]:
    """Those that the analyst set against each other; `auto`'s own are no such comparison."""
    tables = regressions(page)
    is_asked = any(
        not each.added and not page.result.model(each.model).automatic for each in tables
    )
    return tables if is_asked and len(tables) > 1 else []


def told_in_full(page: Page, ranked: list[Inference], compared: list[Inference]) -> list[Inference]:
    """Of the tables that stand side by side: the first of each kind, and any with a caution."""
    kinds: dict[object, Inference] = {}
    for table in ranked:
        has_more = table.separation or table.collinear_terms or table.lack_of_fit
        is_alone = page.whole or has_more or table not in compared
        kinds.setdefault(table.model if is_alone else (table.type, table.is_overdispersed), table)
    return list(kinds.values())


def plot(page: Page, ranked: list[Inference], compared: list[Inference]) -> FigureBlock | None:
    """Only where the config asks about coefficients."""
    lead = next((table for table in ranked if table in regressions(page)), None)
    if lead is None or not (compared or lead.formula or page.result.focus):
        return None
    return estimates(page, lead, compared or [lead])


def side_by_side(page: Page, tables: Sequence[Inference], whole: bool = False) -> TableBlock:
    """A page has each error beside its estimate. Whole, it has every term, and errors below."""
    say, whole = page.say, whole or page.whole
    names = list(dict.fromkeys(term.name for table in tables for term in table.terms))
    kept, left_out = (names, "") if whole else page.top(_by_interest(page, tables, names), TERMS)
    names = [name for name in names if name in kept]
    fixed = list(dict.fromkeys(column for table in tables for column in table.absorbed))
    fit = [key for key in FIT if any(math.isfinite(getattr(table, key)) for table in tables)]
    if len({(t.target_transform, bool(t.link and t.exposure)) for t in tables}) > 1:
        fit = [key for key in fit if key != "aic"]  # it cannot be compared across scales
    labels = [label for name in names for label in (page.term(name), "")[: 1 + whole]]
    labels += [say("paper.fixed", column=page.label(column)) for column in fixed]
    labels += [say("paper.rows"), *(say(f"statistic.{key}") for key in fit)]
    outcomes = [left_side(page, table) for table in tables]
    columns = [texts(say("heading.term"), labels)]
    for table, outcome in zip(tables, outcomes, strict=True):
        terms = {term.name: term for term in table.terms}
        cells = [cell for name in names for cell in _estimate(terms.get(name), whole)]
        cells += [Cell(say("paper.yes" if c in table.absorbed else "paper.no")) for c in fixed]
        cells.append(Cell(f"{table.rows:,}", table.rows))
        cells += [_fit(key, getattr(table, key)) for key in fit]
        heading = page.model(table.model)
        heading += f": {outcome}" if len(set(outcomes)) > 1 else ""
        columns.append(TableColumn(heading, cells, is_number=True))
    notes = [f"{say('paper.outcome')}: {outcomes[0]}." if len(set(outcomes)) == 1 else ""]
    notes.append(say("paper.note", errors=say(f"robust.{tables[0].robust}")))
    notes.append(_references(page, tables))
    if len(tables) > 1:
        is_alike = len({table.rows for table in tables}) == 1
        notes.append(say("paper.same_rows" if is_alike else "paper.other_rows"))
    notes += _methods(page, tables)
    if any(term.open_side for table in tables for term in table.terms):
        notes.append(say("limits.open_terms"))
    if any(table.link or table.quantile for table in tables):
        notes.append(say("paper.link_r2"))
    return TableBlock(say("paper.title"), columns, " ".join(filter(None, [*notes, left_out])))


def _methods(page: Page, tables: Sequence[Inference]) -> list[str]:
    """Of the tables that were not fitted as their model's name suggests."""
    named = {
        "censoring.models": [each.model for each in tables if each.censoring],
        "paper.conditional": [each.model for each in tables if each.conditioned_on],
        "paper.in_place_of_logistic": [each.model for each in tables if each.in_place_of_logistic],
    }
    return [page.say(key, models=page.models(names)) for key, names in named.items() if names]


def _references(page: Page, tables: Sequence[Inference]) -> str:
    """With the models' names, where they differ on a column."""
    models: dict[tuple[str, str], list[str]] = {}
    for table in tables:
        for pair in table.references.items():
            models.setdefault(pair, []).append(table.model)
    levels_of = Counter(column for column, _ in models)
    told = [
        f"{page.label(column)} = {page.level(level, column)}"
        + (f" ({page.models(names)})" if levels_of[column] > 1 else "")
        for (column, level), names in models.items()
    ]
    return page.say("paper.references", levels="; ".join(told)) if told else ""


def _by_interest(page: Page, tables: Sequence[Inference], names: list[str]) -> list[str]:
    """The focus, then terms that are no level of a category, then the clearest."""
    focus = page.result.focus and page.result.focus.column
    built = {term.name: term for term in page.result.terms}
    least: dict[str, float] = {}
    for term in (term for table in tables for term in table.terms):
        least[term.name] = min(least.get(term.name, 1.0), term.robust_p_value)

    def interest(name: str) -> tuple[bool, bool, float]:
        term = built.get(name)
        column = term.column if term else name
        return column != focus or not focus, bool(term and term.kind == "level"), least[name]

    return sorted(names, key=interest)


def _estimate(term: TermEstimate | None, is_stacked: bool) -> list[Cell]:
    if term is None:
        return [Cell("")] * (1 + is_stacked)
    stars = "*" * sum(term.robust_p_value < limit for limit in STARS)
    estimate, error = numbers.significant(term.estimate), term.robust_std_error
    value = None if term.open_side else term.estimate  # a workbook would show the number alone
    cells = [
        Cell(open_mark(term) + estimate + stars, value),
        Cell(f"({numbers.significant(error, 3)})", error),
    ]
    return cells if is_stacked else [Cell(" ".join(each.text for each in cells), value)]


def _fit(key: str, value: float) -> Cell:
    return Cell(numbers.fixed(value, 1) if key == "aic" else numbers.r_squared(value), value)


def anova(page: Page, table: Inference) -> TableBlock | None:
    """Only where it says more than the coefficients' own tests do."""
    say = page.say
    if not any(row.df > 1 or "*" in row.term for row in table.anova):
        return None
    kept, left_out = page.top(sorted(table.anova, key=lambda r: (r.df == 1, r.p_value)), TESTS)
    rows = kept if left_out else table.anova
    names = [
        " × ".join(map(page.term, [row.term] if row.term in page.columns else row.term.split("*")))
        for row in rows
    ]
    columns = [
        texts(say("heading.term"), names),
        counts(say("anova.df"), [row.df for row in rows]),
        unlike_numbers("F", [row.f for row in rows]),
        like_numbers(say("anova.classical"), [row.p_value for row in rows], numbers.p_value),
        like_numbers(say("anova.robust"), [row.robust_p_value for row in rows], numbers.p_value),
    ]
    notes = [say("anova.note", errors=say(f"robust.{table.robust}"))]
    notes += [say("anova.wald") if table.link or table.censoring else "", left_out]
    title = say("anova.title", model=page.model(table.model))
    short = say("sheet.anova", model=page.model(table.model))
    return TableBlock(title, columns, " ".join(filter(None, notes)), short_title=short)
