"""New rows through a stored model, or through each segment's."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.config.schema import Config
from reportgen.config.source import Source
from reportgen.core.errors import ConfigError, DataError, ReportgenError
from reportgen.core.scratch import drafts_beside
from reportgen.data.output.table import Piece, check_clash, write_table
from reportgen.store.files import writing
from reportgen.store.folder import OutputFolder
from reportgen.store.model import load_model
from reportgen.workflows.acceptance import accepted_for, require_sound
from reportgen.workflows.new_rows import OneModel, RowModel, predictions
from reportgen.workflows.segments.predict import stored_router, unserved_lines

if TYPE_CHECKING:
    import pandas as pd

REASONS, MOST_REASONS = 3, 100


def reasons_asked(explain: bool | int, inverse: bool) -> int:
    """How many each row gets."""
    if explain and inverse:
        raise ConfigError(
            "An inverse prediction is read off one measurement, so it has no reasons to tell "
            "apart. Ask for the inverse or for the explanation, not both."
        )
    if not isinstance(explain, int) or not 0 <= explain <= MOST_REASONS:
        raise ConfigError(f"explain: give True, or a number of reasons from 1 to {MOST_REASONS}.")
    return REASONS if explain is True else int(explain)


def answered_frame(
    model: RowModel, source: "Source | pd.DataFrame", reasons: int = 0
) -> "pd.DataFrame":
    import pandas as pd

    frames = []
    for batch, added in predictions(model, source, reasons=reasons):
        check_clash(batch, added)
        frames.append(batch.to_pandas().assign(**added))
    return frames[0] if len(frames) == 1 else pd.concat(frames, ignore_index=True)


def predict_to_file(
    config: Config,
    source: Source,
    output: Path,
    run_id: str | None,
    scratch: Path | None,
    inverse: bool = False,
    reasons: int = 0,
) -> list[str]:
    """Returns lines for the terminal."""
    run = OutputFolder.of(config).run(run_id)
    if run.is_overview:
        router = stored_router(config, run, inverse)
        origin = f"the segments' models of run {run.run_id}"
        lines = _write(config, router, origin, source, output, scratch, reasons)
        return lines + unserved_lines(router)
    model = load_model(run)
    require_sound(model, accepted_for(config, run), run.run_id)
    origin = f"'{model.name}' of run {run.run_id}"
    return _write(config, OneModel.of(model, inverse), origin, source, output, scratch, reasons)


def _write(
    config: Config,
    model: RowModel,
    origin: str,
    source: Source,
    output: Path,
    scratch: Path | None,
    reasons: int,
) -> list[str]:
    if any(path and path.resolve() == output.resolve() for path in (source.path, config.data.path)):
        raise DataError(f"{output}: is an input. Give the predictions a file of their own.")
    rows = cautioned = 0

    def counted() -> Iterator[Piece]:
        nonlocal rows, cautioned
        for batch, added in predictions(model, source, config.compute.jobs, reasons):
            rows += len(batch)
            cautioned += int((added["caution"] != "").sum())
            yield batch, added

    _write_by_way_of_drafts(output, counted(), scratch)
    lines = [f"Wrote {rows:,} predictions of {model.subject} to {output}, from {origin}."]
    if reasons:
        lines.append("`typical_prediction` and the `_effect` columns add up to each prediction.")
    if cautioned:
        lines.append(f"{cautioned:,} of them need care; the `caution` column says why.")
    return lines


def _write_by_way_of_drafts(output: Path, pieces: Iterator[Piece], scratch: Path | None) -> None:
    """Half a file is a copy of the user's rows too, so it lies where a sweep finds it."""
    if scratch is None:
        write_table(output, pieces)
        return
    draft = drafts_beside(output, scratch) / output.name
    try:
        write_table(draft, pieces)
    except ReportgenError as error:
        raise type(error)(str(error).replace(str(draft), str(output))) from None
    with writing(output):
        draft.replace(output)
