"""Every candidate in every fold, then each model's best on the training rows."""

from dataclasses import replace

import numpy as np

from reportgen.core.parallel import parallel_map
from reportgen.features.sample import Sample
from reportgen.models.failure import FitError
from reportgen.models.family import Candidate, Family
from reportgen.models.fit import predict_together, work_groups
from reportgen.models.plan import Plan
from reportgen.models.tuned import Tuned
from reportgen.search.blending import blend_of
from reportgen.search.choose import Incumbent
from reportgen.search.folds import RunTasks
from reportgen.search.rounds import Tried, try_in_rounds

ROWS_THAT_SHARE_THE_CORES = 20_000


def tune(plan: Plan, run_tasks: RunTasks, incumbent: Incumbent | None) -> list[Tuned]:
    split = plan.partition
    tried = try_in_rounds(plan.grids, split.train, split.folds, plan.metric, run_tasks, incumbent)
    # On a large table each fit spreads over the cores by itself.
    if len(split.train) >= ROWS_THAT_SHARE_THE_CORES:
        models = [_refit(model, split.train) for model in tried]
    else:
        models = parallel_map(lambda model: _refit(model, split.train), tried)
    _predict_every_row([model for model in models if model.fit], split.everything)
    blend = blend_of(models, plan)
    return [*models, blend] if blend else models


def _predict_every_row(models: list[Tuned], everything: Sample) -> None:
    """A model that cannot give a number for every row has failed."""
    for positions in work_groups([model.fitted() for model in models]):
        _predict_group([models[at] for at in positions], everything)


def _predict_group(models: list[Tuned], everything: Sample) -> None:
    fits = [model.fitted() for model in models]
    try:
        predicted = predict_together(fits, everything.columns, len(everything))
    except FitError as error:
        if len(models) == 1:
            models[0].outcome = error
        else:  # one of them cannot predict, and must not take the others with it
            for model in models:
                _predict_group([model], everything)
        return
    for model, values in zip(models, predicted, strict=True):
        model.predicted = values
        if undefined := np.count_nonzero(~np.isfinite(values)):
            message = f"It has no finite prediction for {undefined:,} of the rows."
            model.outcome = FitError("undefined", message)


def _refit(tried: Tried, train: Sample) -> Tuned:
    family, grid, chosen = tried.family, tried.candidates, tried.chosen
    parameter, line = _tuning_line(family, grid, chosen)
    together = line if family.is_quick and line else [chosen]
    outcomes = family.fit(train, [grid[at] for at in together])
    path = [None if isinstance(each, FitError) else each for each in outcomes]
    return Tuned(
        family=family,
        candidates=grid,
        results=tried.results,
        chosen=chosen,
        outcome=outcomes[together.index(chosen)],
        parameter=parameter,
        line=line,
        path=path if family.is_quick else [],
    )


def _tuning_line(
    family: Family, grid: list[Candidate], chosen: int
) -> tuple[str | None, list[int]]:
    """The numeric parameter with the most values, and the grid points along it, in order."""

    def line_along(name: str) -> list[int]:
        def rest(candidate: Candidate) -> Candidate:
            return replace(candidate, params=family.other_params(candidate.params, name))

        others = rest(grid[chosen])
        numeric = [
            at for at, each in enumerate(grid) if type(each.params.get(name)) in (int, float)
        ]
        alike = [at for at in numeric if rest(grid[at]) == others]
        return sorted(alike, key=lambda at: grid[at].params[name])

    lines = {name: line_along(name) for name in grid[chosen].params}
    usable = [name for name, line in lines.items() if len(line) > 1 and chosen in line]
    if not usable:
        return None, []
    longest = max(usable, key=lambda name: len(lines[name]))
    return longest, lines[longest]
