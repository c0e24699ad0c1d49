"""The chosen model, refitted on all usable rows, with what new rows need."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.calibration import SavedInverse
from reportgen.core.hash_key import key_id
from reportgen.core.inference import Inference
from reportgen.core.model_format import Input, SavedInterval, SavedModel
from reportgen.core.reading import ColumnReading, Steps
from reportgen.core.record import FindingCode
from reportgen.core.result import Caution
from reportgen.core.table import Column, Columns, Floats, Rows
from reportgen.models.catalogue import load_fit
from reportgen.models.fit import Fit
from reportgen.models.interval import Interval

Flags = NDArray[np.bool_]

OUTSIDE_WHERE = "outside `where`, so unlike the rows that the model learnt from"
CAUTIONS = {
    "undefined": "the model has no value for this row",
    "at_limit": "the model passed the target's limit, which is given instead",
    "held": "held far above the training targets; it may be higher",
    "negative": "negative, although the target never was",
    "above": "the target was not measured above {:.10g}; it may be higher",
    "below": "the target was not measured below {:.10g}; it may be lower",
}


@dataclass(frozen=True)
class Predictor:
    name: str
    target: str
    inputs: list[Input]
    fit: Fit
    interval: Interval
    critical: list[FindingCode] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    key: bytes | None = field(default=None, repr=False)  # of the hashed levels; never saved
    steps: Steps | None = None
    inverse: SavedInverse | None = None

    def save(self) -> SavedModel:
        return SavedModel(
            name=self.name,
            target=self.target,
            inputs=self.inputs,
            fit=self.fit.save(),
            interval=SavedInterval(**dict(self.interval)),
            critical=self.critical,
            versions=self.versions,
            key_id=key_id(self.key) if self.key and self._needs_key else None,
            steps=self.steps,
            inverse=self.inverse,
        )

    @classmethod
    def load(cls, saved: SavedModel, attachment: Any) -> "Predictor":
        return cls(
            name=saved.name,
            target=saved.target,
            inputs=saved.inputs,
            fit=load_fit(saved.fit, attachment),
            interval=Interval(**dict(saved.interval)),
            critical=saved.critical,
            versions=saved.versions,
            steps=saved.steps,
            inverse=saved.inverse,
        )

    def with_lack_of_fit(self, tables: list[Inference]) -> "Predictor":
        tests = (each.lack_of_fit for each in tables if each.model == self.name)
        if self.inverse and any(test and test.significant for test in tests):
            return replace(self, inverse=self.inverse.model_copy(update={"lacks_fit": True}))
        return self

    @property
    def _needs_key(self) -> bool:
        tested = self.steps.readings if self.steps else []
        return bool(self.hashed_levels) or any(each.private for each in tested)

    @property
    def readings(self) -> list[ColumnReading]:
        return [each.reading for each in self.inputs]

    @property
    def levels(self) -> dict[str, list[str]]:
        public = (each for each in self.inputs if not each.reading.private)
        return {each.reading.name: each.levels for each in public if each.levels}

    @property
    def hashed_levels(self) -> dict[str, list[str]]:
        return {each.reading.name: each.levels for each in self.inputs if each.reading.private}

    def predict(
        self, columns: Columns, count: int, more: dict[str, Flags] | None = None
    ) -> dict[str, NDArray[Any]]:
        """`more` are the caller's own cautions."""
        numbers, doubts = self.answers(columns, count)
        cautions = {f"{why}: {name}": rows for why, name, rows in self.cautions(columns)}
        cautions |= {CAUTIONS[each.code].format(each.limit): rows for each, rows in doubts}
        for text, rows in (more or {}).items():  # a column may be an input and a source too
            cautions[text] = cautions.get(text, False) | rows
        return {**numbers, "caution": joined_cautions(cautions, count)}

    def answers(
        self, columns: Columns, count: int
    ) -> tuple[dict[str, Floats], list[tuple[Caution, Flags]]]:
        """The predictions with their ranges, and the rows that each caution on them is for."""
        with np.errstate(all="ignore"):
            fitted = self.fit.predict(columns, count)
            prediction = self.interval.within_limits(fitted)
            lower, upper = self.interval.bounds(prediction, columns, slice(0, count))
        undefined = ~np.isfinite(fitted)
        doubts = [
            (Caution(code="undefined"), undefined),
            (Caution(code="at_limit"), (prediction != fitted) & ~undefined),
        ]
        if (ceiling := self.fit.response.upper) not in (None, self.interval.upper):
            doubts.append((Caution(code="held"), fitted >= ceiling))
        if self.interval.lower == 0:
            doubts.append((Caution(code="negative"), prediction < 0))
        if (limit := self.interval.unmeasured_above) is not None:
            doubts.append((Caution(code="above", limit=limit), upper >= limit))
        if (limit := self.interval.unmeasured_below) is not None:
            doubts.append((Caution(code="below", limit=limit), lower <= limit))
        numbers = {"prediction": prediction, "lower": lower, "upper": upper}
        return {name: np.where(undefined, np.nan, each) for name, each in numbers.items()}, doubts

    def cautions(self, columns: Columns) -> list[tuple[str, str, Flags]]:
        found = []
        for each in self.inputs:
            column = columns[each.reading.name]
            if column.kind == "category":
                found.append(("unseen level", column.name, _unseen(each, column)))
            elif not each.may_be_blank:
                found.append(("missing or unreadable", column.name, column.missing()))
            if each.bounds:
                outside = (column.values < each.bounds[0]) | (column.values > each.bounds[1])
                found.append(("outside the training range", column.name, outside))
        found += [("unseen level", *each) for each in self.fit.unseen_values(columns)]
        return [caution for caution in found if caution[2].any()]

    def can_read(self, columns: Columns) -> bool:
        kinds = {name: column.kind for name, column in columns.items()}
        return all(kinds.get(each.name) == each.kind for each in self.readings)

    def unseen_levels(self, columns: Columns, rows: Rows) -> dict[str, Flags]:
        categories = {each.reading.name: each for each in self.inputs if each.levels}
        found = {name: _unseen(each, columns[name]) for name, each in categories.items()}
        found |= self.fit.unseen_values(columns)
        return {name: unseen[rows] for name, unseen in found.items()}

    def typical_row(self) -> Columns:
        def column(each: Input) -> Column:
            if isinstance(each.typical, float):
                return Column(each.reading, np.array([each.typical]))
            return Column(each.reading, np.zeros(1, np.int32), (str(each.typical),))

        return {each.reading.name: column(each) for each in self.inputs}


def _unseen(known: Input, column: Column) -> Flags:
    levels = set(known.levels)
    by_code = [level not in levels for level in column.levels]
    return np.array([*by_code, not known.may_be_blank])[column.values]


def joined_cautions(cautions: dict[str, Flags], count: int) -> NDArray[np.object_]:
    notes = np.full(count, "", object)
    for text, flags in cautions.items():
        rows = np.flatnonzero(flags)
        notes[rows] = np.where(notes[rows] == "", text, notes[rows] + f"; {text}")
    return notes
