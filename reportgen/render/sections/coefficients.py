"""Coefficient tables on all rows, and each model's coefficients from the training rows."""

import math
from dataclasses import dataclass, replace

from reportgen.core.inference import Inference, TermEstimate
from reportgen.core.result import ModelResult
from reportgen.core.terms import GROUP_MEAN, INTERCEPT
from reportgen.render.blocks.figures import FigureBlock, gallery
from reportgen.render.blocks.tables import (
    TableBlock,
    fixed_numbers,
    like_numbers,
    texts,
    unlike_numbers,
)
from reportgen.render.blocks.text import (
    Heading,
    Paragraph,
    Statistics,
)
from reportgen.render.blocks.view import Composition, View
from reportgen.render.figures import models as figures
from reportgen.render.page import Page
from reportgen.render.sections import paper
from reportgen.render.sections.equations import ranks_of, table_equation, training_equations
from reportgen.render.sections.families import family_notes, separations
from reportgen.render.wording import numbers, ties
from reportgen.render.wording.calibration import lack_of_fit_sentences
from reportgen.render.wording.censoring import censoring_notes, open_mark
from reportgen.render.wording.phrases import Wording

TERMS = 25
COMPARED_TERMS = 15
COMPARED_MODELS = 5
LISTED_TERMS = 12
HUGE_T = 1e5
HUGE_VIF = 1000
STATISTICS = (
    "r2",
    "adj_r2",
    "f",
    "f_p_value",
    "aic",
    "bic",
    "durbin_watson",
    "jarque_bera",
    "jarque_bera_p_value",
    "condition_number",
    "residual_std",
    "dispersion",
    "overdispersion",
)


@dataclass(frozen=True)
class InferenceView:
    """One model, fitted on all rows."""

    model: str
    notes: list[str]
    equation: str
    table: TableBlock
    statistics: list[tuple[str, str]]
    anova: TableBlock | None = None
    in_full: bool = True  # else its column of the side-by-side table is enough


@dataclass(frozen=True)
class CoefficientsView(View):
    tables: list[InferenceView]
    without_table: list[str]  # why a model has none
    train_rows: int
    equations: list[tuple[str, str]]  # a model, and its equation from the training rows
    compared: TableBlock | None
    figures: list[FigureBlock | None]
    side_by_side: TableBlock | None = None
    in_full_elsewhere: str = ""  # which models have only their column of that
    plot: FigureBlock | None = None

    def compose(self, say: Wording) -> Composition:
        yield self.side_by_side
        if self.in_full_elsewhere:
            yield Paragraph(self.in_full_elsewhere, "note")
        for each in (table for table in self.tables if table.in_full):
            yield Heading(say("coefficients.all_rows", model=each.model))
            yield Paragraph(" ".join(each.notes))
            yield Paragraph(each.equation, "equation")
            yield each.table
            yield Statistics(each.statistics)
            yield each.anova
        yield gallery(self.plot)
        yield from map(Paragraph, self.without_table)
        if not self.tables and not self.without_table:
            yield Paragraph(say("coefficients.no_table"))
        if self.equations or self.compared:
            yield from self._training_rows(say)

    def _training_rows(self, say: Wording) -> Composition:
        yield Heading(say("coefficients.training_rows"))
        for model, equation in self.equations:
            yield Paragraph(say("coefficients.training_note", rows=self.train_rows, model=model))
            yield Paragraph(equation, "equation")
        yield self.compared
        yield gallery(*self.figures)


def coefficients(page: Page) -> CoefficientsView:
    result = page.result
    every = [m for m in result.leaderboard if m.coefficients and m is not page.result.baseline]
    fitted = ties.tabled(page, every)
    leaders = [result.focus and result.focus.model, result.best]
    ranked = sorted(result.inference, key=lambda table: [table.model != each for each in leaders])
    compared = paper.compared_tables(page)
    shown = paper.told_in_full(page, ranked, compared)
    others = [table.model for table in ranked if table not in shown]
    plot = paper.plot(page, ranked, compared)
    # The training rows' fits of the same models would only repeat the side-by-side table.
    is_told = {model.name for model in fitted} <= {table.model for table in compared}
    # Nor is what a tie leaves of `auto` worth them, unless the winner has no other table.
    if len(every) > len(fitted) and all(model.automatic for model in fitted):
        is_told |= result.winner not in fitted or any(t.model == result.best for t in ranked)
    if is_told:
        fitted = []
    has_penalised = any(model.name not in {t.model for t in ranked} for model in fitted)
    return CoefficientsView(
        side_by_side=paper.side_by_side(page, compared) if compared else None,
        in_full_elsewhere=page.say("paper.in_full", models=page.models(others)) if others else "",
        plot=plot,
        tables=[_inference(page, t, t is ranked[0] or page.whole, t in shown) for t in ranked],
        without_table=_without_table(page),
        train_rows=result.split.train_rows,
        equations=training_equations(page, fitted[0]) if fitted else [],
        compared=_compared(page, [model for model in fitted if model.type != "curve"]),
        figures=[
            figures.side_by_side(page) if fitted and (has_penalised or not plot) else None,
            figures.paths(page) if fitted else None,
        ],
    )


def _without_table(page: Page) -> list[str]:
    tabled, lines = {table.model for table in page.result.inference}, []
    for model in page.result.contenders:
        name = page.model(model.name)
        if model.separation and model.name not in tabled:
            reasons = separations(page, model.separation)
            lines.append(page.say("family.separated_table", model=name, reasons=reasons))
        elif model.fixed_effects and not model.coefficients:
            lines.append(page.say("family.only_fixed_effects", model=name))
        elif model.link and model.coefficients and not model.converged and model.name not in tabled:
            lines.append(page.say("family.unsettled_table", model=name))
    return lines


def _inference(page: Page, table: Inference, with_anova: bool, in_full: bool) -> InferenceView:
    say = page.say
    used = page.result.data.rows_used
    key = (
        "family.missing_separated" if table.separation else f"coefficients.missing_{table.missing}"
    )
    notes = [say(key, rows=table.rows, used=used, lost=used - table.rows)]
    if table.entangled:
        notes.append(say("coefficients.entangled", columns=page.labels(table.entangled)))
    if table.added:
        notes.append(say("coefficients.added"))
    if table.target_transform:
        notes.append(
            say("coefficients.transformed", transform=table.target_transform, target=page.target)
        )
    notes += family_notes(page, table)
    if table.censoring:
        notes += [*censoring_notes(page, table.censoring), say("censoring.table")]
    for column, levels in table.absorbed.items():
        notes.append(say("coefficients.absorbed", column=page.label(column), count=levels))
    groups = page.result.structure.groups
    if groups and any(term.name.endswith(f"[{GROUP_MEAN}]") for term in table.terms):
        notes.append(say("coefficients.group_means", column=page.label(groups)))
    if not (table.has_intercept or table.type == "curve" or table.absorbed or table.link):
        notes.append(say("coefficients.no_intercept"))
    for key in ("constant_terms", "collinear_terms"):
        if names := getattr(table, key):
            terms = say.listing(map(page.term, names), LISTED_TERMS)
            notes.append(say(f"coefficients.{key}", terms=terms))
    notes += lack_of_fit_sentences(page, table.lack_of_fit)
    return InferenceView(
        model=page.model(table.model),
        notes=notes,
        equation=table_equation(page, table),
        table=_estimates(page, table),
        in_full=in_full,
        anova=paper.anova(page, table) if with_anova else None,
        statistics=[
            (say(f"statistic.{name}"), _statistic(name, value))
            for name in STATISTICS
            if math.isfinite(value := getattr(table, name))
        ],
    )


def _statistic(name: str, value: float) -> str:
    if name.endswith("p_value"):
        return numbers.p_value(value)
    return numbers.r_squared(value) if name.endswith("r2") else numbers.significant(value)


def _t_statistic(t: float) -> str:
    return numbers.fixed(t, decimals=1) if abs(t) < HUGE_T else numbers.significant(t, digits=2)


def _vif(vif: float) -> str:
    return numbers.fixed(vif, decimals=1 if vif < HUGE_VIF else 0)


def _estimates(page: Page, table: Inference) -> TableBlock:
    say, statistic = page.say, "z" if table.link or table.censoring else "t"
    # A run of format 1 stored p-values for the classical errors only.
    is_robust = any(math.isfinite(term.robust_p_value) for term in table.terms)
    own, other = ("robust_", "") if is_robust else ("", "robust_")

    def t_of(term: TermEstimate) -> float:
        if term.open_side and math.isnan(term.p_value):
            return math.nan
        return term.estimate / (getattr(term, f"{own}std_error") or math.nan)

    strongest = sorted(
        table.terms,
        key=lambda term: (term.name != INTERCEPT, -abs(t) if math.isfinite(t := t_of(term)) else 0),
    )
    kept, left_out = page.top(strongest, TERMS)
    terms = kept if left_out else table.terms

    def of(name: str) -> list[float]:
        return [getattr(term, name) for term in terms]

    estimates = unlike_numbers(say("heading.estimate"), of("estimate"))
    marked = [
        replace(cell, text=open_mark(term) + cell.text, value=None) if term.open_side else cell
        for term, cell in zip(terms, estimates.cells, strict=True)
    ]
    other_heading = say("heading.classical" if is_robust else "heading.robust")
    columns = [
        texts(say("heading.term"), [page.term(term.name) for term in terms]),
        replace(estimates, cells=marked),
        unlike_numbers(say("heading.std_error"), of(f"{own}std_error"), digits=3),
        like_numbers(statistic, list(map(t_of, terms)), _t_statistic),
        like_numbers("p", of(f"{own}p_value"), numbers.p_value),
        unlike_numbers(say("heading.from"), of(f"{own}ci_low"), digits=3),
        unlike_numbers(say("heading.to"), of(f"{own}ci_high"), digits=3),
        unlike_numbers(other_heading, of(f"{other}std_error"), digits=3),
    ]
    if page.whole and is_robust:
        columns.append(like_numbers(say("heading.classical_p"), of("p_value"), numbers.p_value))
    if (table.has_intercept or table.absorbed) and not (
        table.link or table.quantile or table.censoring
    ):
        columns += [
            fixed_numbers(say("heading.standardised"), of("standardised"), decimals=2),
            like_numbers("VIF", of("vif"), _vif),
        ]
    note = say(
        "table.estimates.robust_note" if is_robust else "table.estimates.note",
        level=numbers.percent(table.confidence),
        errors=say(f"robust.{table.robust}"),
    )
    if any(term.open_side for term in terms):
        note += " " + say("limits.open_terms")
    if left_out:
        note += f" {say('table.estimates.ordered')} {left_out}"
    return TableBlock(
        say("table.estimates.title", model=page.model(table.model), rows=table.rows),
        columns,
        note,
        short_title=say("sheet.estimates", model=page.model(table.model)),
    )


def _compared(page: Page, ranked: list[ModelResult]) -> TableBlock | None:
    if not ranked:
        return None
    models, _ = page.top(ranked, COMPARED_MODELS)
    values = [model.all_coefficients for model in models]
    names = list(dict.fromkeys(name for each in values for name in each))
    if len(names) > COMPARED_TERMS and not page.whole:
        rank = ranks_of(page)
        names.sort(key=lambda name: rank.get(name, len(rank)))
    shown, left_out = page.top(names, COMPARED_TERMS)
    columns = [texts(page.say("heading.term"), [page.term(name) for name in shown])]
    for model, each in zip(models, values, strict=True):
        heading = page.model(model.name)
        if model.target_transform:
            heading += f" ({model.target_transform})"
        if model.link:
            heading += f" ({model.link})"
        columns.append(unlike_numbers(heading, [each.get(name) for name in shown]))
    note = f"{page.say('table.compared.note')} {left_out}"
    if any("alpha" in model.params for model in models):
        note += " " + page.say("table.compared.penalised")
    if others := [model.name for model in ranked[len(models) :]]:
        note += " " + page.say("table.compared.others", models=page.models(others))
    return TableBlock(
        page.say("table.compared.title", rows=page.result.split.train_rows),
        columns,
        note,
        short_title=page.say("sheet.compared"),
    )
