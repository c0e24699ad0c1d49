"""Whether a model can take this target, these weights and this exposure."""

from collections.abc import Iterator

import numpy as np

from reportgen.core.table import Dataset
from reportgen.features.response import TRANSFORMS
from reportgen.models.catalogue import model_type
from reportgen.models.family import Family

Problems = Iterator[tuple[tuple[str, ...], str]]


def unsuitable(family: Family, dataset: Dataset, is_binary: bool) -> Problems:
    setup, y = family.setup, dataset.y
    response, entry, lowest = setup.response, model_type(setup.type), y.min()
    where = f"row {dataset.table.row_numbers[np.argmin(y)]:,} holds {lowest:g}"
    left = setup.recipe.formula and setup.recipe.formula.transform
    transform_key = ("formula",) if left else ("target_transform",)
    if is_binary and (entry.target_needs or response.quantile):
        remedy = "Use logistic, or set `target_kind: count`."
        yield ("type",), f"{setup.type} does not suit a target of two values. {remedy}"
    elif response.link == "logit" and response.transform:
        yield transform_key, "a target of two values takes no transform. Remove it."
    elif response.link and response.transform:
        yield transform_key, f"{setup.type} fits the log of the mean already. Remove the transform."
    elif lowest < 0 if entry.target_needs == "0 or more" else entry.target_needs and lowest <= 0:
        remedy = "Use poisson." if lowest == 0 else "Use linear, or leave such rows out by `where`."
        yield ("type",), f"needs a target that is {entry.target_needs}, but {where}. {remedy}"
    elif not np.isfinite(response.scale.forward(lowest)):
        remedy = "Use log1p or sqrt." if lowest == 0 else "Remove the transform."
        needs = TRANSFORMS[response.transform].needs
        yield transform_key, f"needs a target that is {needs}, but {where}. {remedy}"
    if response.exposure and response.quantile:
        remedy = "Make the rate a column with `derive`, and name it as the target."
        yield ("type",), f"a quantile does not grow in step with an exposure. {remedy}"
    if not family.takes_weights:
        for key in ("weights", "exposure"):
            if getattr(response, key):
                problem = f"{setup.type} cannot weight its rows, as `{key}` needs."
                yield ("type",), f"{problem} Use another model, or remove that key."
