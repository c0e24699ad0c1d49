"""The comparison of the models."""

import math
from dataclasses import dataclass
from typing import Any

from reportgen.core.result import ModelResult
from reportgen.render.blocks.figures import FigureBlock, gallery
from reportgen.render.blocks.tables import (
    TableBlock,
    TableColumn,
    counts,
    like_numbers,
    texts,
    unlike_numbers,
)
from reportgen.render.blocks.text import (
    Paragraph,
    bullets,
)
from reportgen.render.blocks.view import Composition, View
from reportgen.render.figures import models as figures
from reportgen.render.page import Page
from reportgen.render.sections.families import overdispersion, separations
from reportgen.render.sections.quantiles import quantile_table
from reportgen.render.wording import numbers, ties
from reportgen.render.wording.findings import reason
from reportgen.render.wording.phrases import Wording

FOLDS_SHOWN = 20
SCORES = ("mse", "rmse", "mae", "mape", "msle", "r2", "adj_r2")
BINARY_SCORES = ("log_loss", "brier", "auc", "rmse", "r2")
SUMS = ("total_sum_of_squares", "explained_sum_of_squares", "residual_sum_of_squares")


@dataclass(frozen=True)
class ModelsView(View):
    choice: str
    leaderboard: TableBlock
    quantiles: TableBlock | None
    failures: list[str]
    figures: list[FigureBlock | None]
    scores: TableBlock
    folds: TableBlock
    sums: TableBlock | None

    def compose(self, say: Wording) -> Composition:
        yield Paragraph(self.choice)
        yield self.leaderboard
        yield self.quantiles
        yield bullets(self.failures)
        yield gallery(*self.figures)
        yield self.scores
        yield self.folds
        yield self.sums


def models(page: Page) -> ModelsView:
    ranked = page.result.leaderboard
    told = ties.tabled(page, ranked)
    summed = ranked if page.whole else ranked[:1]
    usual = BINARY_SCORES if page.is_binary else SCORES
    return ModelsView(
        choice=f"{chosen_model(page)} {ties.ties_line(page)}".strip(),
        leaderboard=_leaderboard(page, ranked),
        quantiles=quantile_table(page),
        failures=_remarks(page) + _failures(page, [*ranked, *page.result.apart]),
        figures=[
            figures.comparison(page, ranked),
            figures.learning(page),
            figures.tuning(page),
            figures.losses(page),
        ],
        scores=_scores(
            page, told, ("pinball",) if page.quantile else usual, "scores", _score_notes(page)
        ),
        folds=_folds(page, told),
        sums=None
        if page.quantile
        else _scores(page, summed, SUMS, "sums", page.say("table.sums.note")),
    )


def chosen_model(page: Page) -> str:
    winner, say, why = page.result.winner, page.say, page.conclusions.choice_reason
    if why == "baseline":
        return say("choice.baseline")
    keys = [f"model_kind.{winner.type}", "model_kind.other"]
    if winner.formula and winner.shape == "curved":
        keys.insert(0, f"model_kind.{winner.type}_formula")
    kind = say(say.first_of(*keys), type=winner.type)
    chosen = say("choice.model", model=page.model(winner.name), kind=kind)
    tied = page.models(page.result.choice.tied)
    sentences = [chosen]
    if passed_over := page.result.choice.passed_over:
        sentences.append(say("choice.passed_over", others=page.models(passed_over)))
    else:
        sentences.append(say(f"choice.{why}", count=len(page.result.contenders), others=tied))
    if page.conclusions.bends_to_advantage:
        gain = numbers.percent(page.conclusions.gains[winner.name])
        sentences.append(say("choice.gain", gain=gain, plain=_plain_model(page)))
    return " ".join(sentences)


def _remarks(page: Page) -> list[str]:
    choice, lines = page.result.choice, []
    for model in page.result.leaderboard:
        if model.interactions and not ties.is_left_out(page, model.name):
            pairs = (" × ".join(map(page.label, pair)) for pair in model.interactions)
            name, listed = page.model(model.name), page.say.listing(pairs)
            lines.append(page.say("models.interactions", model=name, pairs=listed))
        if model.separation:
            name, reasons = page.model(model.name), separations(page, model.separation)
            lines.append(page.say("family.separated", model=name, reasons=reasons))
    for table in page.result.inference:
        if table.is_overdispersed:
            name, text = page.model(table.model), overdispersion(page, table)
            lines.append(page.say("family.remark", model=name, text=text))
    if choice.screened_out:
        names = page.models(choice.screened_out)
        lines.append(page.say("models.screened_out", models=names, rows=choice.screening_rows))
    for name, rows in choice.fold_rows.items():
        lines.append(page.say("models.fold_rows", model=page.model(name), rows=rows))
    return lines


def _failures(page: Page, ranked: list[ModelResult]) -> list[str]:
    lines = []
    for model in ranked:
        if failure := model.failure or model.cv.failure:
            key = "models.failed" if model.failure else "models.fold_failed"
            lines.append(page.say(key, model=page.model(model.name), reason=reason(page, failure)))
    return lines


def _score_column(heading: str, metric: str, values: list[Any]) -> TableColumn:
    if metric in ("r2", "adj_r2", "auc"):
        return like_numbers(heading, values, lambda r2: numbers.r_squared(r2, decimals=4))
    return like_numbers(heading, values)


def _leaderboard(page: Page, ranked: list[ModelResult]) -> TableBlock:
    say, metric = page.say, page.result.choice.metric

    def verdict(model: ModelResult) -> str:
        if model.failure:
            return say("fit.failed")
        parts = [say(f"fit.{model.verdict}")] if model.verdict else []
        if not model.converged:
            parts.append(say("fit.not_converged"))
        return ", ".join(parts) or numbers.UNDEFINED

    columns = [
        texts(say("heading.model"), [page.model(model.name) for model in ranked]),
        texts(say("heading.settings"), [page.settings(model) for model in ranked]),
        _score_column(
            say("heading.cv", metric=page.metric(metric)), metric, [m.cv.mean for m in ranked]
        ),
        unlike_numbers(say("heading.spread"), [model.cv.std for model in ranked], digits=2),
    ]
    if gains := page.conclusions.gains:
        shares = [gains[model.name] for model in ranked]
        columns.append(
            like_numbers(say("heading.gain", plain=_plain_model(page)), shares, numbers.percent)
        )
    if page.result.split.test_rows:
        usual = ("brier", "auc") if page.is_binary else ("rmse", "r2")
        for name in ("pinball",) if page.quantile else usual:
            heading = say("heading.test", metric=page.metric(name))
            values = [getattr(model.test, name, None) for model in ranked]
            columns.append(_score_column(heading, name, values))
    columns += [
        counts(say("heading.terms"), [model.all_nonzero_terms for model in ranked]),
        texts(say("heading.verdict"), [verdict(model) for model in ranked]),
    ]
    note = say("table.leaderboard.note", folds=page.result.split.folds)
    if gains:
        note += " " + say("table.leaderboard.gain", plain=_plain_model(page))
    return TableBlock(say("table.leaderboard.title"), columns, note, marked=[0])


def _plain_model(page: Page) -> str:
    return page.say("choice.plain_logistic" if page.is_binary else "choice.plain_linear")


def _scores(
    page: Page, ranked: list[ModelResult], names: tuple[str, ...], key: str, note: str
) -> TableBlock:
    rows = [
        (m, part, scores)
        for m in ranked
        for part in ("train", "test")
        if (scores := getattr(m, part))
    ]
    columns = [
        texts(page.say("heading.model"), [page.model(model.name) for model, _, _ in rows]),
        texts(page.say("heading.rows"), [page.say(f"part.{part}") for _, part, _ in rows]),
        *(
            _score_column(page.metric(name), name, [getattr(s, name) for _, _, s in rows])
            for name in names
        ),
    ]
    marked = [at for at, (model, _, _) in enumerate(rows) if model.name == page.result.best]
    return TableBlock(
        page.say(f"table.{key}.title"), columns, note, marked if key == "scores" else []
    )


def _score_notes(page: Page) -> str:
    data, winner = page.result.data, page.result.winner
    notes = [page.say("table.scores.note")]
    if page.weights:
        notes.append(page.say("weighting.scores", column=page.label(page.weights)))
    if page.is_binary or page.quantile:
        return " ".join(notes)
    if data.zero_targets:
        notes.append(page.say("table.scores.zeros", rows=data.zero_targets))
    if winner.train and math.isnan(winner.train.msle):
        notes.append(page.say("table.scores.negative_target"))
    elif negative := sum(each.negative_predictions for each in (winner.train, winner.test) if each):
        notes.append(page.say("table.scores.negative_predictions", rows=negative))
    return " ".join(notes)


def _folds(page: Page, ranked: list[ModelResult]) -> TableBlock:
    metric = page.result.choice.metric
    count = page.result.split.folds
    folds, left_out = page.top(range(count), FOLDS_SHOWN)
    columns = [
        texts(page.say("heading.model"), [page.model(model.name) for model in ranked]),
        *(
            _score_column(
                page.say("heading.fold", number=at + 1), metric, [m.cv.scores[at] for m in ranked]
            )
            for at in folds
        ),
    ]
    return TableBlock(
        page.say("table.folds.title", metric=page.metric(metric)), columns, left_out, marked=[0]
    )
