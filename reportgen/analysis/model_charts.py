"""Lines and samples for the figures that show the models."""

import numpy as np
from scipy import special

from reportgen.analysis.importance import is_additive
from reportgen.analysis.sampling import central_range, largest, spread_out
from reportgen.core.charts import (
    CoefficientPath,
    Fitted,
    LearningCurve,
    Line,
    Points,
    Surface,
    Timeline,
)
from reportgen.core.parallel import parallel_map
from reportgen.core.record import MetricName
from reportgen.core.table import Column, Dataset, Floats
from reportgen.features.sample import Fold, Partition, Sample
from reportgen.models.catalogue import BASELINE
from reportgen.models.fit import Fit, LinearFit
from reportgen.models.scoring import needs_rows, score_fits
from reportgen.models.tuned import Tuned

TERMS_DRAWN = 12
PATH_LINES = 8
CURVE_POINTS = 120
SURFACE_POINTS = 20
TIMELINE_POINTS = 400
QUANTILES = 200
LEARNING_STEPS = 5
CELLS_FOR_EVERY_FOLD = 100_000


def _standardised(fit: LinearFit, train: Sample) -> Floats:
    spread = train.summary(fit.design, fit.transform).spread
    return fit.weights * spread[: len(fit.weights)] / (spread[-1] or np.nan)


def standardised_coefficients(models: list[Tuned], train: Sample) -> dict[str, dict[str, float]]:
    """The same largest terms for every additive model, in standard deviations of the target."""
    by_model = {
        model.name: dict(
            zip((t.name for t in fit.design.terms), _standardised(fit, train), strict=False)
        )
        for model in models
        if isinstance(fit := model.fit, LinearFit) and is_additive(fit) and len(fit.weights)
    }
    sizes: dict[str, list[float]] = {}
    for weights in by_model.values():
        for name, weight in weights.items():
            sizes.setdefault(name, []).append(abs(weight))
    ranked = sorted(sizes, key=lambda name: -sum(sizes[name]))[:TERMS_DRAWN]
    return {
        model: {name: weights[name] for name in ranked if name in weights}
        for model, weights in by_model.items()
    }


def coefficient_paths(models: list[Tuned], train: Sample) -> list[CoefficientPath]:
    paths = []
    for model in models:
        fits = [fit for fit in model.path if isinstance(fit, LinearFit)]
        if model.parameter == "alpha" and fits and len(fits) == len(model.line):
            weights = np.array([_standardised(fit, train) for fit in fits])
            top = largest(np.nan_to_num(np.abs(weights).mean(axis=0)), PATH_LINES)
            paths.append(
                CoefficientPath(
                    model=model.name,
                    alphas=[model.candidates[at]["alpha"] for at in model.line],
                    chosen=model.params["alpha"],
                    lines={fits[0].design.terms[at].name: weights[:, at].tolist() for at in top},
                    terms=weights.shape[1],
                )
            )
    return paths


def loss_curves(models: list[Tuned]) -> list[Line]:
    return [
        Line(name=model.name, x=[epoch for epoch, _ in losses], y=[loss for _, loss in losses])
        for model in models
        if (losses := model.fit.losses)
    ]


def normal_quantiles(residuals: Floats) -> Points:
    ordered = np.sort(residuals[np.isfinite(residuals)])
    if len(ordered) < 2:
        return Points(x=[], y=[])
    reach = special.ndtri(0.5 / len(ordered))
    picks = np.unique(
        (special.ndtr(np.linspace(reach, -reach, QUANTILES)) * len(ordered)).astype(int)
    )
    standardised = (ordered[picks] - ordered.mean()) / (ordered.std() or 1)
    return Points(x=special.ndtri((picks + 0.5) / len(ordered)).tolist(), y=standardised.tolist())


def learning_curve(model: Tuned, split: Partition, metric: MetricName) -> LearningCurve | None:
    """The chosen settings, refitted on ever more of a fold's training rows."""
    if not isinstance(model.fit, Fit):
        return None
    cheap = model.family.light and len(split.train) * model.fit.design.width < CELLS_FOR_EVERY_FOLD
    places = range(len(split.folds))[-5 if cheap and split.times is None else -1 :]
    full = min(len(split.folds[at].train) for at in places)
    smallest = max(4, min(3 * ((model.fit.term_count() or 0) + 1), full // 2), full // 200)
    sizes = np.unique(np.geomspace(smallest, full, LEARNING_STEPS + 1)[:-1].astype(int))
    sizes = sizes[sizes < full]

    def scores(job: tuple[Fold, int]) -> list[float]:
        fold, size = job
        part = fold.train.of(fold.train.rows[-size:])  # under a time split, the latest
        (fit,) = model.family.fit(part, [model.params])
        if not isinstance(fit, Fit):
            return [np.nan, np.nan]
        seen = part.thinned(5000) if needs_rows(fit, metric) else part
        try:
            return [score_fits([fit], sample, metric)[0][0] for sample in (seen, fold.held)]
        except ValueError:  # an estimator that needs more rows to predict, as neighbours do
            return [np.nan, np.nan]

    if len(sizes) < 2:
        return None
    jobs = [(split.folds[at], int(size)) for size in sizes for at in places]
    measured = np.array(parallel_map(scores, jobs)).reshape(len(sizes), len(places), 2).mean(axis=1)
    attempts = [model.attempts[model.chosen][at] for at in places]
    return LearningCurve(
        folds=len(places),
        rows=[*sizes.tolist(), full],
        train=[*measured[:, 0], np.mean([attempt.train_score for attempt in attempts])],
        held=[*measured[:, 1], np.mean([attempt.score for attempt in attempts])],
    )


def timeline(times: Floats, actual: Floats, predicted: Floats) -> Timeline:
    dated = np.isfinite(times)
    times = times[dated]
    stamps, slots = np.unique(times, return_inverse=True)
    if len(stamps) > TIMELINE_POINTS:
        slots = slots // -(-len(stamps) // TIMELINE_POINTS)
    counts = np.bincount(slots)
    means = [
        np.bincount(slots, values) / counts for values in (times, actual[dated], predicted[dated])
    ]
    return Timeline(
        times=means[0].tolist(),
        actual=means[1].tolist(),
        predicted=means[2].tolist(),
        averaged=bool(counts.max() > 1),
    )


def _number_features(dataset: Dataset, count: int) -> list[Column]:
    columns = [dataset.columns[name] for name in dataset.features]
    return columns if len(columns) == count and all(c.kind == "number" for c in columns) else []


def fitted_curves(models: list[Tuned], dataset: Dataset) -> Fitted | None:
    if not (columns := _number_features(dataset, 1)):
        return None
    (column,) = columns
    grid = np.linspace(np.nanmin(column.values), np.nanmax(column.values), CURVE_POINTS)

    def line(name: str, fit: Fit) -> Line:
        predicted = fit.predict({column.name: Column(column.reading, grid)}, len(grid))
        return Line(name=name, x=grid.tolist(), y=predicted.tolist())

    by_degree = next((model for model in models if model.parameter == "degree"), None)
    degrees = zip(by_degree.line, by_degree.path, strict=False) if by_degree else ()
    drawn = spread_out(len(dataset.y))
    return Fitted(
        column=column.name,
        points=Points(x=column.values[drawn].tolist(), y=dataset.y[drawn].tolist()),
        models=[
            line(m.name, m.fit) for m in models if isinstance(m.fit, Fit) and m.name != BASELINE
        ],
        degrees=[
            line(str(by_degree.candidates[at]["degree"]), fit)
            for at, fit in degrees
            if by_degree and isinstance(fit, Fit)
        ],
    )


def fitted_surface(model: Tuned, dataset: Dataset) -> Surface | None:
    if not (columns := _number_features(dataset, 2)) or not isinstance(model.fit, Fit):
        return None
    axes = [np.linspace(*central_range(column.values), SURFACE_POINTS) for column in columns]
    mesh = {
        column.name: Column(column.reading, values.ravel())
        for column, values in zip(columns, np.meshgrid(*axes), strict=True)
    }
    drawn = spread_out(len(dataset.y), 400)
    points = np.column_stack([*(column.values[drawn] for column in columns), dataset.y[drawn]])
    for at, axis in enumerate(axes):
        points = points[(points[:, at] >= axis[0]) & (points[:, at] <= axis[-1])]
    return Surface(
        columns=(columns[0].name, columns[1].name),
        model=model.name,
        x=axes[0].tolist(),
        y=axes[1].tolist(),
        z=model.fit.predict(mesh, SURFACE_POINTS**2).reshape(SURFACE_POINTS, -1).tolist(),
        points=points.tolist(),
    )
