"""Refusing a table of too many features before all its columns have been read."""

from collections.abc import Iterable

import numpy as np

from reportgen.config.schema import Config
from reportgen.core.errors import DataError
from reportgen.core.table import Column
from reportgen.data.cells.together import ColumnOrError
from reportgen.data.roles.given import has_only_formulas
from reportgen.data.roles.set_aside import reason_to_set_aside


class FeatureCount:
    """Counts the number columns that will be features, each of which makes a term."""

    def __init__(self, config: Config, target: Column, most: int, source_name: str) -> None:
        self.rows = np.flatnonzero(~target.missing())
        self.most, self.source_name = most, source_name
        self.others = {*config.exclude, config.target, config.split.column}
        self.count = 0

    def add(self, columns: Iterable[ColumnOrError]) -> None:
        self.count += sum(map(self._is_feature, columns))
        if self.count > self.most:
            raise DataError(
                f"{self.source_name}: its columns make more terms than the limit of "
                f"{self.most:,}. Choose columns with `features` or `exclude`."
            )

    def _is_feature(self, found: ColumnOrError) -> bool:
        if not isinstance(found, Column) or found.kind != "number" or found.name in self.others:
            return False
        column = found.take(self.rows)
        return reason_to_set_aside(column, int(column.missing().sum())) is None


def can_be_counted(config: Config) -> bool:
    """Whether a column's own cells, in the rows that have a target, decide if it is a feature."""
    picks_rows = config.where or config.by or config.weights or config.exposure
    picks_columns = config.features or config.forecast or has_only_formulas(config)
    return not (picks_rows or picks_columns or config.target in config.derive)
