"""The numbers of a run: table → plan → search → analysis → findings → result."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from reportgen.analysis.analyse import Analysis, analyse
from reportgen.analysis.changes import Earlier
from reportgen.analysis.withholding import withheld_charts, withheld_result
from reportgen.checks.card import judge
from reportgen.checks.conclusions import conclude
from reportgen.checks.forecast import conclude_forecast
from reportgen.config.document import Mistake, noting
from reportgen.config.private import without_private_values
from reportgen.config.schema import Config
from reportgen.core.charts import Charts
from reportgen.core.conclusions import Conclusions
from reportgen.core.errors import DataError, SetupError
from reportgen.core.hash_key import new_key
from reportgen.core.parallel import core_count, using_threads
from reportgen.core.result import Result
from reportgen.core.table import Columns, Dataset
from reportgen.data.private.hashes import with_hashes
from reportgen.models.plan import Plan
from reportgen.models.predictor import Predictor
from reportgen.models.tuned import Comparison
from reportgen.search.choose import Incumbent, choose
from reportgen.search.cluster import task_runner
from reportgen.search.date_terms import settle_date_terms
from reportgen.search.plan import make_plan
from reportgen.search.progress import Progress
from reportgen.search.refits import refit
from reportgen.search.retests import with_a_second_chance
from reportgen.search.screen import screen
from reportgen.search.target import settle_target_noting
from reportgen.search.tune import tune
from reportgen.workflows.journal import Journal
from reportgen.workflows.libraries import lightgbm_problem
from reportgen.workflows.scenarios import predict_scenarios, read_scenarios
from reportgen.workflows.since_last_run import changes_since


@dataclass(frozen=True)
class Prepared:
    config: Config  # with columns spelled as the table spells them
    dataset: Dataset
    plan: Plan
    scenarios: dict[str, Columns]
    key: bytes = field(repr=False)  # under which the dataset's private columns are hashed


@dataclass(frozen=True)
class Study:
    result: Result
    analysis: Analysis
    predictor: Predictor


@contextmanager
def cores(config: Config) -> Iterator[None]:
    with using_threads(core_count(config.compute.jobs)):
        yield


def prepare(
    config: Config,
    dataset: Dataset,
    journal: Journal,
    estimators: Sequence[tuple[str, Any]] = (),
    earlier: Earlier | None = None,
    key: bytes | None = None,
) -> Prepared:
    """Everything that can be refused without fitting a model.

    From here on, private columns hold hashes. Without `key`, no later run can repeat them.
    """
    key = key or new_key()
    dataset = with_hashes(dataset, key)
    with journal.stage("Planning"), cores(config):
        mistakes: list[Mistake] = []
        if config.data.max_age and dataset.newest_date is None:
            problem = "needs a date column. Add one to the table, or set its `kind: date`."
            mistakes.append((("data", "max_age"), problem))
        with noting(mistakes):
            scenarios = read_scenarios(config, dataset)
        config = without_private_values(config, dataset.private, dataset.table.source.steps)
        former_event = earlier.result.structure.event if earlier else None
        dataset, structure = settle_target_noting(config, dataset, former_event, mistakes)
        try:
            with noting(mistakes):
                plan = make_plan(config, dataset, structure, estimators)
        except SetupError:
            if not mistakes:  # else a missing library would hide them
                raise
        if mistakes:
            raise config.document.error(mistakes)
        return Prepared(config, dataset, plan, scenarios, key)


def rehearse(config: Config, dataset: Dataset) -> Prepared | None:
    """For `reportgen check`. None where all that is wrong is a library, which it tells apart."""
    try:
        return prepare(config, dataset, Journal())
    except SetupError as error:
        if str(error) != lightgbm_problem(config):
            raise
    return None


def study(
    prepared: Prepared, stamp: dict[str, Any], earlier: Earlier | None, journal: Journal
) -> Study:
    config, dataset = prepared.config, prepared.dataset
    incumbent = None
    if earlier and earlier.result.data.target == dataset.target:
        incumbent = Incumbent.of(earlier.result)
    with cores(config):
        scheduler, progress = config.compute.scheduler, Progress(journal.tell)
        train = prepared.plan.partition.train
        with journal.stage("Tuning the models"), task_runner(scheduler, progress, train) as runner:
            plan = screen(settle_date_terms(prepared.plan, dataset))
            if scheduler is None:  # a rehearsal here says nothing of a cluster
                progress.announce(plan)
            comparison = choose(tune(plan, runner, incumbent), plan, incumbent)
            _require_one_fit(comparison, config)
            comparison = with_a_second_chance(comparison, plan)
            refits = refit(plan, comparison, dataset.arrangement)
        with journal.stage("Analysing"):
            analysis = analyse(dataset, plan, comparison, refits, config.intervals, stamp)
            additions = {
                "scenarios": predict_scenarios(
                    config, prepared.scenarios, analysis.predictor, analysis.probe
                ),
                "changes": earlier
                and changes_since(earlier, analysis.result, dataset, plan, config),
            }
            result = judge(
                analysis.result.model_copy(update=additions), analysis.measurements, config
            )
    result = withheld_result(result, dataset.private)
    charts = withheld_charts(analysis.charts, dataset.private)
    analysis = replace(analysis, charts=charts)
    critical = [finding.code for finding in result.findings if finding.severity == "critical"]
    predictor = replace(
        analysis.predictor, critical=critical, versions=result.versions, key=prepared.key
    )
    return Study(result, analysis, predictor)


def conclusions_of(result: Result, charts: Charts) -> Conclusions:
    return conclude_forecast(result) if result.forecast else conclude(result, charts.learning)


def _require_one_fit(comparison: Comparison, config: Config) -> None:
    failed = [f"  {model.name}: {model.error}" for model in comparison.contenders if model.error]
    if len(failed) == len(comparison.contenders):
        heading = f"{config.document.path or 'config'}: every model failed."
        raise DataError("\n".join([heading, *failed]))
