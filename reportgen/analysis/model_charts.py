"""Lines and samples for the figures that show the models."""

import math

import numpy as np
from scipy import special

from reportgen.analysis.importance import straight_weights
from reportgen.analysis.sampling import central_range, largest, spread_out
from reportgen.core.charts import CoefficientPath, Fitted, Line, Points, Surface, Timeline
from reportgen.core.table import Column, Dataset, Floats
from reportgen.features.sample import Sample
from reportgen.models.fit import Fit
from reportgen.models.tuned import Tuned

TERMS_DRAWN = 12
PATH_LINES = 8
CURVE_POINTS = 120
SURFACE_POINTS = 20
TIMELINE_POINTS = 400
QUANTILES = 200
FEWEST_DILUTIONS, CROWDED = 5, 0.1


def standardised_coefficients(models: list[Tuned], train: Sample) -> dict[str, dict[str, float]]:
    """The first linear model's largest terms in each, in standard deviations of the target."""
    by_model = {}
    for model in models:
        fit = model.fit and straight_weights(model.fit)
        # Weights on another scale are not comparable, unless the user asked to see them.
        if fit and len(fit.weights) and not (fit.response.link or model.family.setup.transforms):
            names = (term.name for term in fit.design.terms)
            by_model[model.name] = dict(zip(names, fit.standardised(train), strict=False))
    sizes: dict[str, list[float]] = {}
    for weights in by_model.values():
        for name, weight in weights.items():
            sizes.setdefault(name, []).append(abs(weight))
    first = next(iter(by_model.values()), {})
    ranked = sorted(sizes, key=lambda name: (-abs(first.get(name, 0)), -sum(sizes[name])))
    ranked = ranked[:TERMS_DRAWN]
    return {
        model: {name: weights[name] for name in ranked if name in weights}
        for model, weights in by_model.items()
    }


def coefficient_paths(models: list[Tuned], train: Sample) -> list[CoefficientPath]:
    paths = []
    for model in models:
        sums = (fit.weighted_sum() for fit in model.path if fit)
        fits = [each for each in sums if each]
        if model.parameter == "alpha" and fits and len(fits) == len(model.line):
            weights = np.array([fit.standardised(train) for fit in fits])
            top = largest(np.nan_to_num(np.abs(weights).mean(axis=0)), PATH_LINES)
            paths.append(
                CoefficientPath(
                    model=model.name,
                    alphas=[model.candidates[at].params["alpha"] for at in model.line],
                    chosen=model.candidate.params["alpha"],
                    lines={fits[0].design.terms[at].name: weights[:, at].tolist() for at in top},
                    terms=weights.shape[1],
                )
            )
    return paths


def loss_curves(models: list[Tuned]) -> list[Line]:
    return [
        Line(name=model.name, x=[epoch for epoch, _ in losses], y=[loss for _, loss in losses])
        for model in models
        if (losses := model.outcome.losses)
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


def timeline(times: Floats, actual: Floats, predicted: Floats) -> Timeline:
    dated = np.isfinite(times)
    times = times[dated]
    stamps, slots = np.unique(times, return_inverse=True)
    if len(stamps) > TIMELINE_POINTS:
        slots = slots // math.ceil(len(stamps) / TIMELINE_POINTS)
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
    if any(each.key == "exposure" for each in dataset.weighting):
        return []  # the points are counts, and the lines would be rates
    return columns if len(columns) == count and all(c.kind == "number" for c in columns) else []


def fitted_curves(models: list[Tuned], dataset: Dataset) -> Fitted | None:
    if not (columns := _number_features(dataset, 1)):
        return None
    (column,) = columns
    ends = np.nanmin(column.values), np.nanmax(column.values)
    # A straight line must look straight, so only a named curve gets a log axis.
    is_a_curve = any(model.family.setup.form for model in models)
    is_geometric = is_a_curve and bool(ends[0] > 0) and _is_geometric(column.values)
    grid = np.geomspace(*ends, CURVE_POINTS) if is_geometric else np.linspace(*ends, CURVE_POINTS)

    def line(name: str, fit: Fit) -> Line:
        predicted = fit.predict({column.name: Column(column.reading, grid)}, len(grid))
        return Line(name=name, x=grid.tolist(), y=predicted.tolist())

    by_degree = next((model for model in models if model.parameter == "degree"), None)
    degrees = zip(by_degree.line, by_degree.path, strict=False) if by_degree else ()
    drawn = spread_out(len(dataset.y))
    return Fitted(
        column=column.name,
        points=Points(x=column.values[drawn].tolist(), y=dataset.y[drawn].tolist()),
        models=[line(model.name, model.fit) for model in models if model.fit],
        degrees=[
            line(str(by_degree.candidates[at].params["degree"]), fit)
            for at, fit in degrees
            if by_degree and fit
        ],
        is_geometric=is_geometric,
    )


def _is_geometric(values: Floats) -> bool:
    """On a plain axis, half of its different values would crowd into the first tenth."""
    distinct = np.unique(values[values > 0])
    if len(distinct) < FEWEST_DILUTIONS:
        return False
    return bool(np.median(distinct) - distinct[0] < CROWDED * np.ptp(distinct))


def fitted_surface(model: Tuned, dataset: Dataset) -> Surface | None:
    if not (columns := _number_features(dataset, 2)) or model.fit is None:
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
