"""New rows, each through its own segment's model."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from reportgen.config.schema import Config
from reportgen.config.source import Source
from reportgen.core.errors import DataError, ReportgenError
from reportgen.core.reading import ColumnReading
from reportgen.core.segments import Overview, SegmentEntry
from reportgen.core.table import Columns
from reportgen.data.cells.labels import KnownLevels, without_unused_levels
from reportgen.data.private.hashes import on_known_hashes
from reportgen.data.segments import segments_of
from reportgen.models.predictor import Predictor
from reportgen.store.folder import OutputFolder
from reportgen.store.model import load_model
from reportgen.store.names import RESULTS
from reportgen.workflows.predict import predict_to_file, write_predictions
from reportgen.workflows.segments.stored import folder_for

UNKNOWN = "no prediction: this segment was not in the table"
MOST_LISTED = 10


@dataclass(frozen=True)
class Route:
    model: Predictor | None
    caution: str = ""  # for all its rows


def route_to(model: Predictor, accepted: Collection[str], caution: str = "") -> Route:
    if open_findings := [code for code in dict.fromkeys(model.critical) if code not in accepted]:
        codes = ", ".join(open_findings)
        return Route(None, f"no prediction: this segment's model has a critical finding ({codes})")
    return Route(model, caution)


@dataclass(frozen=True)
class Router:
    """Stands in for one model, so that rows are read once and written in their own order."""

    overview: Overview
    routes: dict[str, Route]  # by value
    unserved: Counter[str] = field(default_factory=Counter)  # rows left without a prediction
    # Each segment has its own levels, so they are matched only once the rows are routed.
    levels: dict[str, list[str]] = field(default_factory=dict)
    hashed_levels: dict[str, list[str]] = field(default_factory=dict)

    def as_model(self) -> Predictor:
        if not any(route.model for route in self.routes.values()):
            reasons = dict.fromkeys(route.caution for route in self.routes.values())
            raise DataError(
                f"No segment of run {self.overview.run_id} has a model that can be used "
                f"({'; '.join(reasons)}). Mend the cause, pick another run with --run, or list "
                "the findings in gate.accept."
            )
        return cast(Predictor, self)

    @property
    def target(self) -> str:
        return self.overview.data.target

    @property
    def readings(self) -> list[ColumnReading]:
        """As the whole table was read, where the overview has that."""
        models = [route.model for route in self.routes.values() if route.model]
        own = {each.name: each for model in models for each in model.readings}
        whole = {each.name: each.reading for each in self.overview.data.columns}
        return [self.overview.by, *(whole.get(name, each) for name, each in own.items())]

    def predict(self, columns: Columns, count: int) -> dict[str, NDArray[Any]]:
        added: dict[str, NDArray[Any]] = {
            name: np.full(count, np.nan) for name in ("prediction", "lower", "upper")
        }
        added["caution"] = np.full(count, "", object)
        labels = KnownLevels(list(self.routes)).match(segments_of(columns[self.overview.by.name]))
        order = np.argsort(labels.values, kind="stable")
        groups = np.split(order, np.cumsum(labels.level_counts()[1:]))
        for value, rows in zip(labels.levels, groups, strict=False):
            if not len(rows):
                continue
            route = self.routes.get(value, Route(None, UNKNOWN))
            if route.model and not route.model.can_read(columns):
                route = Route(None, "no prediction: this segment's model read other columns")
            if route.model:
                own = {each.name: columns[each.name].take(rows) for each in route.model.readings}
                for name, values in _through(route.model, own, len(rows)).items():
                    added[name][rows] = values
            else:
                self.unserved[value] += len(rows)
            if route.caution:
                notes = added["caution"][rows]
                joined = notes + f"; {route.caution}"
                added["caution"][rows] = np.where(notes == "", route.caution, joined)
        return added


def _through(model: Predictor, columns: Columns, count: int) -> dict[str, NDArray[Any]]:
    own = {name: without_unused_levels(column) for name, column in columns.items()}
    for name, known in model.levels.items():
        if own[name].kind == "category":
            own[name] = KnownLevels(known).match(own[name])
    for name, known in model.hashed_levels.items():
        assert model.key
        own[name] = on_known_hashes(own[name], known, model.key)
    return model.predict(own, count)


def predict_any(
    config: Config,
    source: Source,
    output: Path,
    run_id: str | None,
    scratch: Path | None,
    inverse: bool = False,
) -> list[str]:
    """Returns lines for the terminal."""
    run = OutputFolder.of(config).run(run_id)
    if not run.is_overview:
        return predict_to_file(config, source, output, run_id, scratch, inverse)
    overview = run.record(RESULTS, Overview)
    router = Router(overview, dict(_stored_routes(config, overview)))
    origin = f"the segments' models of run {run.run_id}"
    lines = write_predictions(config, router.as_model(), origin, source, output, scratch)
    if router.unserved:
        most = router.unserved.most_common(MOST_LISTED)
        listed = ", ".join(f"'{value}' ({rows:,})" for value, rows in most)
        more = " ..." if len(router.unserved) > MOST_LISTED else "."
        lines.append(
            f"{router.unserved.total():,} of them are blank, since their segment has no model "
            f"that can be used: {listed}{more}"
        )
    return lines


def _stored_routes(config: Config, overview: Overview) -> Iterator[tuple[str, Route]]:
    for entry in overview.segments:
        try:
            yield entry.value, _stored_route(config, entry, overview)
        except ReportgenError as error:
            yield entry.value, Route(None, f"no prediction: {error}")


def _stored_route(config: Config, entry: SegmentEntry, overview: Overview) -> Route:
    """As without segments, a run that failed leaves the model before it in use."""
    folder, until = folder_for(config, overview.by.name, entry.value), overview.run_id
    if entry.run_id:
        run, caution = folder.run(entry.run_id), ""
    elif older := next((each for each in folder.runs() if each.run_id <= until), None):
        run, caution = older, f"this segment's model is from the earlier run {older.run_id}"
    else:
        return _without_model(entry)
    accepted = [*config.gate.accept, *(["bad_load"] if run.is_released else [])]
    return route_to(load_model(run), accepted, caution)


def live_router(config: Config, overview: Overview, models: dict[str, Predictor]) -> Router:
    """For models that are still in memory, by value."""
    routes = {entry.value: _without_model(entry) for entry in overview.segments}
    routes |= {value: route_to(model, config.gate.accept) for value, model in models.items()}
    return Router(overview, routes)


def _without_model(entry: SegmentEntry) -> Route:
    return Route(
        None, f"no prediction: this segment has no model ({entry.status.replace('_', ' ')})"
    )
