"""What `reportgen check` tries where the config has `by`."""

from reportgen.config.schema import Config
from reportgen.core.errors import DataError, ReportgenError, SetupError
from reportgen.core.table import Dataset
from reportgen.data.load import load_typed
from reportgen.workflows.forecast_plan import forecast_plan
from reportgen.workflows.libraries import lightgbm_problem
from reportgen.workflows.segments.division import Division, divide
from reportgen.workflows.segments.readers import Readers
from reportgen.workflows.segments.troubles import grouped
from reportgen.workflows.study import rehearse

LEVELS_SET = 100  # of each column, to find characters that no font has


class SegmentChecks:
    def __init__(self, config: Config, texts: list[str]) -> None:
        """What the documents will show is added to `texts`."""
        self._config, self._texts = config, texts
        self._division: Division | None = None

    def data(self) -> str:
        division = self._division = divide(*load_typed(self._config))
        self._texts.extend(division.rows)
        fits, failures = 0, []
        for value in division.large_enough:
            try:
                segment = division.segment(value)
                segment.folder.check()
                fits += self._rehearse(*segment.ready())
            except ReportgenError as error:
                failures.append((value, f"would fail. {error}"))
        sizes = division.rows.values()
        small = division.rows.keys() - set(division.large_enough)
        work = "a forecast for each" if self._config.forecast else f"{fits:,} fits"
        if lightgbm_problem(self._config):
            work = "the plan waits for the models' libraries"
        lines = [
            f"{division.typed.source.name}: {len(division.typed):,} rows read",
            f"{len(sizes):,} segments by {division.by.column}, the smallest of "
            f"{min(sizes):,} rows and the largest of {max(sizes):,}; {work}",
            *grouped((value, f"too small. {division.shortfall(value)}") for value in sorted(small)),
            *grouped(failures),
        ]
        if failures:
            raise DataError("\n".join(lines))
        return "\n".join(lines)

    def _rehearse(self, config: Config, dataset: Dataset) -> int:
        """The number of fits that it would take."""
        if config.forecast:
            forecast_plan(config, dataset, self._texts)
            return 0
        prepared = rehearse(config, dataset)
        if prepared is None:
            return 0
        for column in prepared.dataset.modelled:
            self._texts.extend((column.name, *column.levels[:LEVELS_SET]))
        return prepared.plan.fit_count

    def readers(self) -> str:
        readers, division = Readers.of(self._config), self._division
        if division and (lines := readers.mismatches(division.rows, division.large_enough)):
            raise SetupError("\n".join(lines))
        count = sum(map(bool, readers.addresses.values()))
        return f"email.to_by names readers for {count:,} values"
