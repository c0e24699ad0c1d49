"""Writing the user's rows with added columns."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from reportgen.data.batches import Batch


def write_table(path: Path, pieces: Iterable[tuple[Batch, dict[str, Any]]]) -> None:
    import pandas as pd

    frame = pd.concat(batch.to_pandas().assign(**added) for batch, added in pieces)
    (frame.to_parquet if path.suffix == ".parquet" else frame.to_csv)(path, index=False)
