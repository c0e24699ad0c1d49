"""All that the overview shows of a segment's result, apart from its effects."""

import math

from reportgen.analysis.segment_mean import segment_mean
from reportgen.checks.limits import limits_hide_scores
from reportgen.checks.verdicts import BEAR_ON_A_VERDICT
from reportgen.config.schema import Config
from reportgen.core.change_form import scale_of
from reportgen.core.forecast import Forecast, Scale
from reportgen.core.segments import Coming, Concern, SegmentFigures, SegmentForecast
from reportgen.core.table import Dataset
from reportgen.search.target import settle_target
from reportgen.workflows.job import Finished

# These two fault the model. Any other critical finding faults the data, and so every figure.
OF_THE_MODEL = ("no_skill", "narrow_range")


def figures_of(finished: Finished, config: Config, dataset: Dataset) -> SegmentFigures:
    result = finished.result
    assert result.verdict
    if result.structure.event:
        dataset, _ = settle_target(config, dataset)
    return SegmentFigures(
        **segment_mean(dataset, config.weights, config.exposure)._asdict(),
        **result.tested.model_dump(include={"mae", "r2", "auc"}),
        best=result.best,
        pinball=result.winner.quantile.loss if result.winner.quantile else math.nan,
        verdict=result.verdict,
        forecast=result.forecast and _forecast(result.forecast, scale_of(result)),
        focus=result.focus and result.focus.headline,
        is_sound=all(code in OF_THE_MODEL for code in result.gate.critical),
        missed_threshold=bool(result.gate.missed),
        limits_hide_scores=limits_hide_scores(result),
        concerns=[
            Concern(
                code=finding.code,
                variant=finding.variant,
                is_critical=finding.severity == "critical",
                bears=finding.severity == "critical" or finding.code in BEAR_ON_A_VERDICT,
                title=told.title,
            )
            for finding, told in zip(result.findings, finished.advice, strict=True)
            if finding.severity != "info"
        ],
    )


def _forecast(forecast: Forecast, scale: Scale) -> SegmentForecast:
    review = forecast.review
    actual, predicted = review.overall(forecast.combine) if review else (math.nan, math.nan)
    return SegmentForecast(
        coming=Coming(**forecast.model_dump(include=set(Coming.model_fields))),
        total=forecast.total,
        last_gap=actual / predicted - 1 if predicted > 0 else math.nan,
        last_difference=actual - predicted,
        guessed_limit=forecast.guessed_limit,
        has_a_row_a_period=not forecast.handling.shared_periods,
        scale=scale,
        per=forecast.per,
        series=[each.model_copy(update={"past": []}) for each in forecast.series],
    )
