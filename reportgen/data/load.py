"""From a config to the typed rows and columns that the models use."""

from typing import Any

import numpy as np

from reportgen.config.references import bind_columns
from reportgen.config.schema import Config
from reportgen.config.source import Source
from reportgen.core.reading import ColumnFate, ColumnReading, SourceReading
from reportgen.core.table import Column, Dataset, Table


def read_frame(source: Source) -> Any:
    import pandas as pd

    if source.path is None:
        from sklearn.datasets import load_diabetes

        return load_diabetes(as_frame=True, scaled=False).frame
    if source.path.suffix == ".parquet":
        return pd.read_parquet(source.path)
    return pd.read_csv(source.path, float_precision="round_trip")


def typed(name: str, cells: Any, kind: str | None) -> Column:
    import pandas as pd

    if kind == "number" or (kind is None and cells.dtype.kind in "fiub"):
        values = pd.to_numeric(cells, errors="coerce").to_numpy(float)
        return Column(ColumnReading(name=name, kind="number"), np.ascontiguousarray(values))
    dates = pd.to_datetime(cells, format="ISO8601", errors="coerce")
    if kind == "date" or (kind is None and dates.notna().mean() > 0.9):
        days = (dates - pd.Timestamp(0)) / pd.Timedelta(days=1)
        return Column(ColumnReading(name=name, kind="date"), days.to_numpy(float))
    codes, levels = pd.factorize(cells.astype("str"), sort=True)
    return Column(ColumnReading(name=name, kind="category"), codes.astype(np.int32), tuple(levels))


def load_dataset(config: Config, frame: Any = None) -> tuple[Config, Dataset]:
    frame = read_frame(config.data) if frame is None else frame
    config = bind_columns(config, list(frame.columns))
    rows = np.flatnonzero(frame[config.target].notna())
    columns, fates = {}, []
    for name in frame.columns:
        kind = config.columns[name].kind if name in config.columns else None
        column = typed(name, frame[name], kind).take(rows)
        role: Any = "feature" if name in (config.features or [name]) else "not_listed"
        role = "target" if name == config.target else "excluded" if name in config.exclude else role
        if name == config.split.column and config.split.method == "group":
            role = "split"
        if role in ("target", "feature") or name == config.split.column:
            columns[name] = column
        fates.append(ColumnFate(reading=column.reading, role=role, missing=column.missing().sum()))
    source = SourceReading(name=config.data.path.name if config.data.path else "data", format="text")
    features = [fate.reading.name for fate in fates if fate.role == "feature"]
    table = Table(columns, rows + 2, source)
    return config, Dataset(table, config.target, features, fates, len(frame))
