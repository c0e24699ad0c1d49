"""The config's what-if inputs: read as the table's cells were, then predicted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis.contrasts import Probe
from reportgen.analysis.scenario_means import scenario_means
from reportgen.config.document import Mistake
from reportgen.config.schema import Config
from reportgen.core.inference import ScenarioMean
from reportgen.core.names import suggest
from reportgen.core.reading import Steps
from reportgen.core.result import Scenario
from reportgen.core.table import Column, Columns, Dataset
from reportgen.data.batches import typed_cells
from reportgen.data.cells.labels import KnownLevels
from reportgen.data.steps.new_columns import with_derived
from reportgen.models.predictor import Predictor


def read_scenarios(config: Config, dataset: Dataset) -> dict[str, Columns]:
    """Raises before any fitting where a value cannot be used."""
    given: dict[str, Columns] = {title: {} for title in config.scenarios}
    steps = dataset.table.source.steps
    inputs = [*dataset.features, *filter(None, [config.exposure])]
    inputs = steps.behind(inputs) if steps else inputs
    mistakes: list[Mistake] = []
    for title, texts in config.scenarios.items():
        for name, text in texts.items():
            place = ("scenarios", title, name)
            if name not in inputs:
                mistakes.append((place, f"is not one of the features. {suggest(name, inputs)}"))
            elif (cell := _cell(dataset, name, text)).has_gaps:
                mistakes.append((place, _no_value(cell, text)))
            elif name == config.exposure and not cell.values[0] > 0:
                mistakes.append((place, "an exposure must be a number above 0."))
            else:
                given[title][name] = cell
        if steps and len(given[title]) == len(texts):
            problems = _derive(given[title], _as_written(steps, config), dataset)
            mistakes += [(("scenarios", title), problem) for problem in problems]
    if mistakes:
        raise config.document.error(mistakes)
    return {
        title: {name: _on_table_levels(cell, dataset) for name, cell in row.items()}
        for title, row in given.items()
    }


def _cell(dataset: Dataset, name: str, text: str) -> Column:
    if column := dataset.columns.get(name):
        return typed_cells(column.reading, [text], list(column.plain_levels or column.levels))
    steps = dataset.table.source.steps  # it is no feature, but some are derived from it
    assert steps
    readings = [*steps.readings, *(step.reading for step in steps.derive)]
    reading = next(each for each in readings if each and each.name == name)
    return typed_cells(reading, [text], [text.strip()])


def _no_value(cell: Column, text: str) -> str:
    if cell.reading.private:
        return "is not a value of this private column. Check its spelling."
    hint = suggest(text, cell.levels) if cell.levels else f"Give a {cell.kind}."
    return f"'{text}' is not a value of this column. {hint}"


def _as_written(steps: Steps, config: Config) -> Steps:
    """With private values in place of their hashes."""
    derive = [
        step.model_copy(update={"expression": config.derive[name]})
        for name, step in steps.derived.items()
    ]
    return steps.model_copy(update={"derive": derive})


def _derive(row: Columns, steps: Steps, dataset: Dataset) -> Iterator[str]:
    """Adds the features that follow from the row's columns, and yields what prevents that."""
    following = {name for name in steps.derived if row.keys() & set(steps.behind([name])[1:])}
    for name in [name for name in dataset.features if name in following and name not in row]:
        others = [each for each in steps.behind([name]) if each not in row.keys() | following]
        typical = {
            each: _typical(dataset.columns[each]) for each in others if each in dataset.columns
        }
        known = with_derived(steps, typical | row, 1, None)
        if name not in known:
            lacking = next(each for each in others if each not in known)
            yield f"'{name}' is derived from '{lacking}' too, which is no feature. Give it a value."
        elif known[name].has_gaps:
            yield f"'{name}' has no value for these inputs. Check them against its expression."
        else:
            row[name] = known[name]


def _typical(column: Column) -> Column:
    if column.kind in ("category", "text"):
        commonest = np.array([column.level_counts().argmax() - 1], np.int32)
        return Column(column.reading, commonest, column.plain_levels or column.levels)
    is_day = column.kind == "date" and not column.reading.time_of_day
    return Column(
        column.reading, np.array([(np.nanmax if is_day else np.nanmedian)(column.values)])
    )


def _on_table_levels(cell: Column, dataset: Dataset) -> Column:
    """Which are hashes, in a private column."""
    column = dataset.columns.get(cell.name)
    if column is None or cell.kind != "category":
        return cell
    matched = KnownLevels(column.plain_levels or column.levels).match(cell)
    return replace(matched, levels=(*column.levels, *matched.levels[len(column.levels) :]))


def predict_scenarios(
    config: Config, given: dict[str, Columns], model: Predictor, probe: Probe | None = None
) -> list[Scenario]:
    used = [name for name in model.fit.inputs if model.fit.uses(name)]
    used += filter(None, [config.exposure])
    used = model.steps.behind(used) if model.steps else used
    scenarios = []
    rows = [model.typical_row() | columns for columns in given.values()]
    means = _means(probe, rows, {name for row in given.values() for name in row}, model)
    for title, row, mean in zip(given, rows, means, strict=True):
        (predicted, doubts), inputs = model.answers(row, 1), config.scenarios[title]
        if config.exposure and config.exposure not in inputs:  # the count means nothing without it
            inputs = inputs | {config.exposure: f"{row[config.exposure].values[0]:g}"}
        scenarios.append(
            Scenario(
                name=title,
                inputs=inputs,
                mean=mean,
                ignored=[name for name in config.scenarios[title] if name not in used],
                outside_range=[name for _, name, _ in model.cautions(row)],
                cautions=[caution for caution, flags in doubts if flags[0]],
                **{key: predicted[key][0] for key in ("prediction", "lower", "upper")},
            )
        )
    return scenarios


def _means(
    probe: Probe | None, rows: list[Columns], varied: set[str], model: Predictor
) -> Sequence[ScenarioMean | None]:
    """None where the regression does not see what the chosen model does."""
    if probe and rows and not probe.uncertainty.table.linearised.separation:
        needed, seen = varied & set(model.fit.inputs), set(probe.fit.inputs)
        if needed <= seen <= set(rows[0]) and not _has_lost_a_level(probe, rows):
            return scenario_means(probe, rows, model.interval.within_limits)
    return [None] * len(rows)


def _has_lost_a_level(probe: Probe, rows: list[Columns]) -> bool:
    """Whether a scenario has a level whose rows all left the regression with their gaps."""
    for name in (each for each in probe.fit.inputs if rows[0][each].kind == "category"):
        fitted = probe.fitted_part(name)
        lost = {fitted.levels[at] for at in np.flatnonzero(fitted.level_counts()[1:] == 0)}
        asked = (row[name] for row in rows if row[name].values[0] >= 0)
        if any(each.levels[each.values[0]] in lost for each in asked):
            return True
    return False
