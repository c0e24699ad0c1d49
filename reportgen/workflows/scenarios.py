"""The config's what-if inputs: read as the table's cells were, then predicted."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.config.document import Mistake
from reportgen.config.schema import Config
from reportgen.core.names import suggest
from reportgen.core.result import Scenario
from reportgen.core.table import Column, Columns, Dataset
from reportgen.data.batches import typed_cells
from reportgen.models.predictor import Predictor


def read_scenarios(config: Config, dataset: Dataset) -> dict[str, Columns]:
    """Raises before any fitting where a value cannot be used."""

    def cell(name: str, text: str) -> Column:
        column = dataset.columns[name]
        found = typed_cells(column.reading, [text], list(column.plain_levels or column.levels))
        return replace(found, levels=column.levels)

    def mistakes() -> Iterator[Mistake]:
        for title, inputs in config.scenarios.items():
            for name, text in inputs.items():
                place = ("scenarios", title, name)
                if name not in dataset.features and name != config.exposure:
                    yield place, f"is not one of the features. {suggest(name, dataset.features)}"
                elif name == config.exposure and not cell(name, text).values[0] > 0:
                    yield place, "an exposure must be a number above 0."
                elif cell(name, text).has_gaps:
                    column = dataset.columns[name]
                    if column.reading.private:
                        yield place, "is not a value of this private column. Check its spelling."
                        continue
                    hint = (
                        suggest(text, column.levels) if column.levels else f"Give a {column.kind}."
                    )
                    yield place, f"'{text}' is not a value of this column. {hint}"

    if found := list(mistakes()):
        raise config.document.error(found)
    return {
        title: {name: cell(name, text) for name, text in inputs.items()}
        for title, inputs in config.scenarios.items()
    }


def predict_scenarios(
    config: Config, given: dict[str, Columns], model: Predictor
) -> list[Scenario]:
    scenarios = []
    for title, columns in given.items():
        row = model.typical_row() | columns
        predicted, inputs = model.predict(row, 1), config.scenarios[title]
        if config.exposure and config.exposure not in inputs:  # the count means nothing without it
            inputs = inputs | {config.exposure: f"{row[config.exposure].values[0]:g}"}
        scenarios.append(
            Scenario(
                name=title,
                inputs=inputs,
                ignored=[
                    name for name in columns if not model.fit.uses(name) and name != config.exposure
                ],
                outside_range=[name for _, name, _ in model.cautions(row)],
                **{key: predicted[key][0] for key in ("prediction", "lower", "upper")},
            )
        )
    return scenarios
