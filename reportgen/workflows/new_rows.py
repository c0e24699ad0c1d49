"""New rows as a stored model needs them: read, derived from, and on its levels."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Protocol, Self

from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.core.parallel import core_count, using_threads
from reportgen.core.reading import ColumnReading, Steps
from reportgen.core.table import Columns
from reportgen.data.batches import read_batches
from reportgen.data.cells.labels import KnownLevels
from reportgen.data.output.table import Piece
from reportgen.data.private.hashes import loose_hash, on_known_hashes
from reportgen.data.segments import as_labels
from reportgen.data.steps.new_columns import HashOf, doubtful_sources, outside_where, with_derived
from reportgen.features.response import Response
from reportgen.models.inverse import Inverse
from reportgen.models.predictor import OUTSIDE_WHERE, Flags, Predictor
from reportgen.models.reasons import Added, explained
from reportgen.workflows.limit_cells import limit_cautions, with_limits

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Needs:
    """What to read from new rows, and what to derive from that."""

    wanted: list[ColumnReading]
    inputs: list[str]  # of the model; read backwards, they are what new rows do not know
    levels: dict[str, list[str]]
    steps: Steps | None
    key: bytes | None  # of the private values that the steps quote
    inverse: bool = False


class RowModel(Protocol):
    """One model, or one for each segment."""

    @property
    def target(self) -> str: ...

    @property
    def subject(self) -> str:
        """What the predictions are of."""

    @property
    def needs(self) -> Needs: ...

    def answer(
        self, columns: Columns, count: int, cautions: dict[str, Flags], reasons: int = 0
    ) -> Added: ...


def predictions(
    model: RowModel, source: "Source | pd.DataFrame", jobs: int | None = None, reasons: int = 0
) -> Iterator[Piece]:
    needs = model.needs
    needed, optional = _source_columns(needs)
    hash_of = partial(loose_hash, key=needs.key) if needs.key else None
    for batch in read_batches(source, needed, needs.levels, jobs, optional):
        derive = partial(_derived, needs.steps, len(batch), hash_of)
        if needs.inverse:
            columns, cautions = with_limits(batch, model.target, derive)
        else:
            columns = derive(batch.columns)
            cautions = limit_cautions(batch, [each.name for each in needed])
        if steps := needs.steps:
            cautions |= doubtful_sources(steps, [each.name for each in needs.wanted], columns)
            cautions[OUTSIDE_WHERE] = outside_where(steps, columns, len(batch), hash_of)
        with using_threads(core_count(jobs)) if reasons else nullcontext():
            added = model.answer(columns, len(batch), cautions, reasons)
        yield batch, added


def _derived(steps: Steps | None, count: int, hash_of: HashOf, columns: Columns) -> Columns:
    return with_derived(steps, columns, count, hash_of) if steps else columns


def _source_columns(needs: Needs) -> tuple[list[ColumnReading], list[ColumnReading]]:
    """Those that new rows must have, and those that only `where` reads."""
    if (steps := needs.steps) is None:
        return needs.wanted, []
    readings = {each.name: each for each in (*steps.readings, *needs.wanted)}
    needed = steps.behind([each.name for each in needs.wanted])
    tested = steps.behind(steps.where.inputs) if steps.where else []
    skipped = {*needed, *steps.derived, *steps.behind(needs.inputs)}
    return (
        [readings[name] for name in needed if name not in steps.derived],
        [readings[name] for name in tested if name not in skipped],
    )


@dataclass(frozen=True)
class OneModel:
    model: Predictor
    inverse: bool
    needs: Needs

    @classmethod
    def of(cls, model: Predictor, inverse: bool = False) -> Self:
        """Refuses `inverse` for a model that cannot be read backwards."""
        steps = model.steps
        if steps and not all(step.expression for step in steps.in_order):
            steps = None  # a stored segment's, which only its overview spells out
        wanted = [_measured(model)] if inverse else model.readings
        inputs = [each.name for each in model.readings]
        return cls(model, inverse, Needs(wanted, inputs, model.levels, steps, model.key, inverse))

    @property
    def target(self) -> str:
        return self.model.target

    @property
    def subject(self) -> str:
        if self.inverse:
            return f"{self._backwards.column} from {self.target}"
        share = self.model.fit.response.quantile
        return f"the {share:g} quantile of {self.target}" if share else self.target

    @cached_property
    def _backwards(self) -> Inverse:
        return Inverse(self.model)

    def answer(
        self, columns: Columns, count: int, cautions: dict[str, Flags], reasons: int = 0
    ) -> Added:
        if self.inverse:
            return self._backwards.predict(columns[self.target].values, cautions)
        model, columns = self.model, dict(columns)
        labels = {each.name for each in model.readings if each.kind == "category"}
        for name, known in model.levels.items():
            # Derived and routed columns were not read on these levels. A key may be a number.
            if name in labels and columns[name].levels[: len(known)] != tuple(known):
                columns[name] = KnownLevels(known).match(as_labels(columns[name]))
        for name, known in model.hashed_levels.items():
            assert model.key  # a model that has hashes is not loaded without it
            columns[name] = on_known_hashes(columns[name], known, model.key)
        answer = model.predict(columns, count, cautions)
        return explained(model, columns, answer, reasons) if reasons else answer


def _measured(model: Predictor) -> ColumnReading:
    """The target's reading, where the model can be read backwards."""
    if model.inverse:
        return model.inverse.target
    names, response = [each.name for each in model.readings], model.fit.response
    if response.quantile or response.exposure or response.link:
        raise DataError(
            f"'{model.name}' cannot be read backwards: it {_unlike_a_reading(response)}. An "
            "inverse prediction needs a line or a curve through measurements, such as `linear`."
        )
    if len(names) > 1:
        problem = f"has {len(names)} inputs. Name one, as in features: [{names[0]}], and run again."
    elif not names:
        problem = "uses no input, since no other model did better than the mean."
    elif model.readings[0].kind != "number":
        problem = f"has the {model.readings[0].kind} '{names[0]}' as its input."
    elif (model.interval.lower, model.interval.upper) == (0, 1):
        problem = "predicts a chance, of which one row is no measurement."
    else:
        problem = "was stored without what that needs. Run the config again."
    raise DataError(
        f"An inverse prediction needs a model with one number as its input, but '{model.name}' "
        f"{problem}"
    )


def _unlike_a_reading(response: Response) -> str:
    if response.quantile:
        return "predicts a quantile, and says nothing of how single measurements scatter"
    if response.exposure:
        return "predicts a rate per unit of its `exposure`"
    return "predicts a chance" if response.link == "logit" else "is fitted under a log link"
