"""`predict` with `by`: which model serves each segment."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from reportgen.config.schema import Config
from reportgen.core.errors import DataError, ReportgenError
from reportgen.core.reading import Steps
from reportgen.core.segments import Overview, SegmentEntry
from reportgen.models.predictor import Predictor
from reportgen.store.key import key_of_run
from reportgen.store.model import load_model, no_model_in
from reportgen.store.names import RESULTS
from reportgen.store.run import StoredRun
from reportgen.workflows.acceptance import accepted_for, unaccepted
from reportgen.workflows.new_rows import OneModel
from reportgen.workflows.segments.router import OTHER_COLUMNS, Route, Router
from reportgen.workflows.segments.stored import folder_for

if TYPE_CHECKING:
    from reportgen.workflows.segments.run import FinishedSegments

MOST_LISTED = 10


def stored_router(config: Config, run: StoredRun, inverse: bool) -> Router:
    overview = run.record(RESULTS, Overview)
    routes = {each.value: _stored(config, each, overview, inverse) for each in overview.segments}
    return _router(run, overview, routes)


def unserved_lines(router: Router) -> list[str]:
    """For the terminal, once all rows are answered."""
    if not router.unserved:
        return []
    most = router.unserved.most_common(MOST_LISTED)
    listed = ", ".join(f"'{value}' ({rows:,})" for value, rows in most)
    more = " ..." if len(router.unserved) > MOST_LISTED else "."
    return [
        f"{router.unserved.total():,} of them are blank, since their segment has no model "
        f"that can be used: {listed}{more}"
    ]


def live_router(config: Config, finished: "FinishedSegments", inverse: bool) -> Router:
    """For models that are still in memory."""
    routes = {entry.value: _without_model(entry) for entry in finished.result.segments}
    for value, outcome in finished.outcomes.items():
        if model := outcome.finished and outcome.finished.predictor:
            routes[value] = _route_to(model, config.gate.accept, inverse)
    return _router(finished.run, finished.result, routes)


def _router(run: StoredRun, overview: Overview, routes: dict[str, Route]) -> Router:
    if overview.forecast:
        raise no_model_in(run)
    if not any(route.model for route in routes.values()):
        reasons = dict.fromkeys(route.caution.rstrip(".") for route in routes.values())
        raise DataError(
            f"No segment of run {run.run_id} has a model that can be used "
            f"({'; '.join(reasons)}). Mend the cause, pick another run with --run, or list "
            "any findings in gate.accept."
        )
    return Router(overview, routes, key_of_run(run, overview.key_id) if overview.key_id else None)


def _stored(config: Config, entry: SegmentEntry, overview: Overview, inverse: bool) -> Route:
    """As without segments, a run that failed leaves the model before it in use."""
    folder, until = folder_for(config, overview.by.name, entry.value), overview.run_id
    try:
        if entry.run_id:
            run, caution = folder.run(entry.run_id), ""
        elif older := next((each for each in folder.runs() if each.run_id <= until), None):
            run, caution = older, f"this segment's model is from the earlier run {older.run_id}"
        else:
            return _without_model(entry)
        model = load_model(run)
    except ReportgenError as error:
        return Route(None, f"no prediction: {error}")
    names = [model.target, *(each.name for each in model.readings)]
    if _definitions(model.steps, names) != _definitions(overview.data.source.steps, names):
        return Route(None, OTHER_COLUMNS)
    return _route_to(model, accepted_for(config, run), inverse, caution)


def _definitions(steps: Steps | None, names: list[str]) -> dict[str, str]:
    if steps is None:
        return {}
    return {
        name: step.digest for name, step in steps.derived.items() if name in steps.behind(names)
    }


def _route_to(model: Predictor, accepted: Collection[str], inverse: bool, note: str = "") -> Route:
    if codes := unaccepted(model, accepted):
        return Route(None, f"no prediction: this segment's model has a critical finding ({codes})")
    try:
        return Route(OneModel.of(model, inverse), note)
    except DataError as error:
        return Route(None, f"no prediction: {error}")


def _without_model(entry: SegmentEntry) -> Route:
    status = entry.status.replace("_", " ")
    return Route(None, f"no prediction: this segment has no model ({status})")
