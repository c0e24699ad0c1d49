"""Quantile models, each against its own baseline."""

from reportgen.core.result import QuantileScores
from reportgen.render.blocks.tables import TableBlock, like_numbers, texts
from reportgen.render.blocks.text import Tile
from reportgen.render.page import Page
from reportgen.render.wording import numbers


def quantile_table(page: Page) -> TableBlock | None:
    say, result = page.say, page.result
    models = [m for m in (*result.contenders, *result.apart) if m.quantile]
    scores = [model.quantile for model in models if model.quantile]
    if not models:
        return None
    columns = [
        texts(say("heading.model"), [page.model(model.name) for model in models]),
        texts(say("quantile.aim"), [page.share(each.quantile) for each in scores]),
        like_numbers(say("quantile.below"), [each.share_below for each in scores], numbers.percent),
        like_numbers(page.metric("pinball"), [each.loss for each in scores]),
        like_numbers(say("quantile.baseline"), [each.baseline_loss for each in scores]),
        like_numbers(say("quantile.gain"), list(map(_gain, scores)), numbers.percent),
    ]
    notes = [say("quantile.note", target=page.target), say(f"quantile.on_{result.accuracy.basis}")]
    if result.apart:
        notes.append(say("quantile.apart", models=page.models([m.name for m in result.apart])))
    return TableBlock(say("quantile.title"), columns, " ".join(notes))


def quantile_verdict(page: Page, scores: QuantileScores) -> str:
    return page.say(
        "quantile.verdict" if _gain(scores) > 0 else "quantile.verdict_without_gain",
        target=page.target,
        aim=page.share(scores.quantile),
        share=numbers.percent(scores.share_below),
        rows=page.result.accuracy.rows,
        gain=numbers.percent(_gain(scores)),
    )


def quantile_tiles(page: Page, scores: QuantileScores) -> list[Tile]:
    say, rows = page.say, page.result.accuracy.rows
    below = say("quantile.tile_below", aim=page.share(scores.quantile), rows=rows)
    return [
        Tile(say("quantile.below"), numbers.percent(scores.share_below), below),
        Tile(
            say("quantile.tile_gain"),
            numbers.percent(max(_gain(scores), 0)),
            say("quantile.tile_gain_detail"),
        ),
    ]


def _gain(scores: QuantileScores) -> float:
    return 1 - scores.loss / (scores.baseline_loss or float("nan"))
