"""Everything that could make tonight's run fail, tried now."""

from collections.abc import Callable, Iterator
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.core.errors import ReportgenError, SetupError
from reportgen.core.reading import ColumnReading
from reportgen.core.table import Dataset
from reportgen.data.load import load_dataset
from reportgen.models.plan import Plan
from reportgen.render.processes import RenderProcesses
from reportgen.render.rehearsal import try_rendering
from reportgen.render.wording.own_phrases import review_own_phrases
from reportgen.search.cluster import task_runner
from reportgen.search.plan import MAX_ENCODED_TERMS
from reportgen.store.folder import OutputFolder
from reportgen.workflows.journal import Journal
from reportgen.workflows.libraries import lightgbm_problem, may_use_lightgbm
from reportgen.workflows.study import rehearse

MAX_LISTED = 20

Topic = tuple[str, Callable[[], str]]


def check_all(
    config: Config, processes: RenderProcesses, env_file: Path | None, send_test: bool
) -> Iterator[tuple[str, bool, str]]:
    """Each topic, whether it is sound, and what was found. One failure does not hide the next."""
    texts = [config.title or "", *(f"{o.label} {o.unit}" for o in config.columns.values())]

    def data() -> str:
        bound, dataset = load_dataset(config, most_terms=MAX_ENCODED_TERMS)
        if config.forecast:
            from reportgen.workflows.forecast_plan import forecast_plan

            return forecast_plan(bound, dataset, texts)
        prepared = rehearse(bound, dataset)
        if prepared is None:
            return "\n".join([*_table(dataset), "the plan waits for the models' libraries"])
        for column in prepared.dataset.modelled:
            texts.extend((column.name, *column.levels[:100]))
        return "\n".join([*_table(prepared.dataset), *_plan(prepared.plan)])

    def documents() -> str:
        notes = review_own_phrases(config.language, config.report.templates)
        if problems := try_rendering(config, " ".join(texts), processes):
            raise SetupError("\n".join(problems))
        ready = f"{', '.join(config.output.formats)}: templates, fonts and libraries are ready"
        return "\n".join([ready, *notes])

    def output() -> str:
        OutputFolder.of(config).check()
        return f"{config.output_dir} can be written"

    topics: list[Topic] = [("data", data), ("documents", documents), ("output", output)]
    if config.by:
        from reportgen.workflows.segments.check import SegmentChecks

        segments = SegmentChecks(config, texts)
        topics[0] = ("data", segments.data)
        if config.email and config.email.to_by is not None:
            topics.append(("readers", segments.readers))
    if may_use_lightgbm(config):
        topics.insert(1, ("models", lambda: _lightgbm(config)))
    if config.compute.scheduler:
        topics.append(("cluster", lambda: _cluster(config)))
    if config.has_channels:
        topics += _channels(config)
    if send_test:
        topics.append(("test", lambda: _send_test(config)))
    if config.schedule:
        topics.append(("schedule", lambda: _schedule(config, env_file)))
    yield "config", True, str(config.document.path)
    for topic, attempt in topics:
        try:
            with Journal().stage(topic):  # which keeps libraries' warnings off the terminal
                found = attempt()
        except ReportgenError as error:
            yield topic, False, str(error)
        else:
            yield topic, True, found


def _table(dataset: Dataset) -> list[str]:
    aside = [use for use in dataset.uses if use.role not in ("target", "feature", "not_listed")]
    lines = [
        f"{dataset.table.source.name}: {dataset.rows_read:,} rows read, {len(dataset.y):,} used, "
        f"features: {len(dataset.features):,}"
    ]
    if (steps := dataset.table.source.steps) and steps.where:
        lines.append(f"`where` kept {steps.rows_kept:,} of the source's {steps.rows_before:,} rows")
    if aside:
        names = [f"{use.reading.name} ({use.role.replace('_', ' ')})" for use in aside]
        lines.append(f"set aside: {_listed(names)}")
    if dataset.private:
        lines.append(f"kept private: {_listed(dataset.private)}")
    if coded := [use.reading for use in dataset.uses if use.reading.codes]:
        lines.append(f"read as missing: {_listed(list(map(_codes, coded)))}")
    return lines


def _plan(plan: Plan) -> list[str]:
    split = plan.partition.summary
    by_column = f" by {split.column}" if split.column else ""
    return [
        f"{split.method} split{by_column}: {split.train_rows:,} training rows, "
        f"{split.test_rows:,} test rows, {split.folds} folds",
        f"{plan.fit_count:,} fits of {', '.join(family.setup.name for family, _ in plan.grids)}",
    ]


def _lightgbm(config: Config) -> str:
    if problem := lightgbm_problem(config):
        raise SetupError(problem)
    return "LightGBM's libraries are ready"


def _codes(reading: ColumnReading) -> str:
    codes = " and ".join(f"{code:.15g}" for code in reading.codes)
    return f"{codes} in {reading.name}"


def _listed(names: list[str]) -> str:
    return ", ".join(names[:MAX_LISTED]) + (" ..." if len(names) > MAX_LISTED else "")


def _cluster(config: Config) -> str:
    with task_runner(config.compute.scheduler):
        return f"{config.compute.scheduler} has workers"


def _channels(config: Config) -> list[Topic]:
    from reportgen.delivery.audience import NOBODY_ALERTED, Audience

    audience = Audience.of(config)
    topics: list[Topic] = [(channel.topic, channel.check) for channel in audience.channels]
    if not audience.recipients("alert"):
        note = f"none: a failed or held run shows only in its exit code. {NOBODY_ALERTED}"
        topics.append(("alerts", lambda: note))
    return topics


def _send_test(config: Config) -> str:
    from reportgen.delivery.alerts import send_alert
    from reportgen.delivery.audience import NOBODY_ALERTED, Audience

    audience = Audience.of(config)
    if not audience.recipients("alert"):
        raise SetupError(
            f"a test goes to whoever gets the alerts, never to readers. {NOBODY_ALERTED}"
        )
    text = "`reportgen check --send-test` sent this. Alerts about this config will arrive here."
    sent = send_alert(config, audience, "Test", text)
    if sent.failures:
        raise SetupError("\n".join(sent.lines))
    return "\n".join(sent.lines)


def _schedule(config: Config, env_file: Path | None) -> str:
    from reportgen.delivery.environment import read_env_file, shell_only_note
    from reportgen.delivery.schedule import next_times

    assert config.schedule is not None
    times = ", ".join(f"{time:%Y-%m-%d %H:%M %Z}" for time in next_times(config.schedule, 3))
    note = shell_only_note(read_env_file(env_file))
    return "\n".join(filter(None, [f"next runs: {times}", note]))
