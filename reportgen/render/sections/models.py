"""The comparison of the models."""

import math
from typing import Any

from reportgen.core.result import ModelResult
from reportgen.render.blocks import Table, TableColumn, counts, numbers, texts
from reportgen.render.figures import models as figures
from reportgen.render.page import Page
from reportgen.render.sections.summary import chosen_model
from reportgen.render.wording import numbers as formats
from reportgen.render.wording.findings import reason

FOLDS_SHOWN = 20
SCORES = ("mse", "rmse", "mae", "mape", "msle", "r2", "adj_r2")
SUMS = ("total_sum_of_squares", "explained_sum_of_squares", "residual_sum_of_squares")


def models(page: Page) -> dict[str, Any]:
    ranked = page.result.leaderboard
    return {
        "choice": chosen_model(page),
        "leaderboard": _leaderboard(page, ranked),
        "failures": [
            page.say(
                "models.failed" if model.failure else "models.fold_failed",
                model=page.model(model.name),
                reason=reason(page, failure),
            )
            for model in ranked
            if (failure := model.failure or model.cv.failure)
        ],
        "figures": [
            figures.comparison(page, ranked),
            figures.learning(page),
            figures.tuning(page),
            figures.losses(page),
        ],
        "scores": _scores(page, ranked, SCORES, "scores", _score_notes(page)),
        "folds": _folds(page, ranked),
        "sums": _scores(
            page, ranked if page.whole else ranked[:1], SUMS, "sums", page.say("table.sums.note")
        ),
    }


def score_column(heading: str, metric: str, values: list[Any]) -> TableColumn:
    is_share = metric in ("r2", "adj_r2")
    return numbers(heading, values, (lambda r2: formats.r_squared(r2, 4)) if is_share else None)


def _leaderboard(page: Page, ranked: list[ModelResult]) -> Table:
    say, metric = page.say, page.result.choice.metric

    def verdict(model: ModelResult) -> str:
        if model.failure:
            return say("fit.failed")
        parts = [say(f"fit.{model.verdict}")] if model.verdict else []
        return (
            ", ".join(parts + [say("fit.not_converged")] * (not model.converged))
            or formats.UNDEFINED
        )

    columns = [
        texts(say("heading.model"), [page.model(model.name) for model in ranked]),
        texts(say("heading.settings"), [page.settings(model) for model in ranked]),
        score_column(
            say("heading.cv", metric=page.metric(metric)), metric, [m.cv.mean for m in ranked]
        ),
        numbers(
            say("heading.spread"), [m.cv.std for m in ranked], lambda v: formats.significant(v, 2)
        ),
    ]
    for name in ("rmse", "r2") if page.result.split.test_rows else ():
        values = [getattr(model.test, name, None) for model in ranked]
        columns.append(score_column(say("heading.test", metric=page.metric(name)), name, values))
    columns += [
        counts(say("heading.terms"), [model.nonzero_terms for model in ranked]),
        texts(say("heading.verdict"), [verdict(model) for model in ranked]),
    ]
    note = say("table.leaderboard.note", folds=page.result.split.folds)
    return Table(say("table.leaderboard.title"), columns, note, marked=[0])


def _scores(
    page: Page, ranked: list[ModelResult], names: tuple[str, ...], key: str, note: str
) -> Table:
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
            score_column(page.metric(name), name, [getattr(s, name) for _, _, s in rows])
            for name in names
        ),
    ]
    marked = [at for at, (model, _, _) in enumerate(rows) if model.name == page.result.best]
    return Table(page.say(f"table.{key}.title"), columns, note, marked if key == "scores" else [])


def _score_notes(page: Page) -> str:
    data, winner = page.result.data, page.result.winner
    notes = [page.say("table.scores.note")]
    if data.zero_targets:
        notes.append(page.say("table.scores.zeros", rows=data.zero_targets))
    if winner.train and math.isnan(winner.train.msle):
        notes.append(page.say("table.scores.negative_target"))
    elif negative := sum(each.negative_predictions for each in (winner.train, winner.test) if each):
        notes.append(page.say("table.scores.negative_predictions", rows=negative))
    return " ".join(notes)


def _folds(page: Page, ranked: list[ModelResult]) -> Table:
    metric = page.result.choice.metric
    count = page.result.split.folds
    folds, left_out = page.top(range(count), FOLDS_SHOWN)
    columns = [
        texts(page.say("heading.model"), [page.model(model.name) for model in ranked]),
        *(
            score_column(
                page.say("heading.fold", number=at + 1), metric, [m.cv.scores[at] for m in ranked]
            )
            for at in folds
        ),
    ]
    return Table(page.say("table.folds.title", metric=page.metric(metric)), columns, left_out, [0])
