"""New rows through a stored model."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.config.schema import Config
from reportgen.config.source import Source
from reportgen.core.errors import DataError, ReportgenError
from reportgen.core.scratch import drafts_beside
from reportgen.core.table import Columns
from reportgen.data.batches import read_batches
from reportgen.data.output.table import Piece, check_clash, write_table
from reportgen.data.private.hashes import on_known_hashes
from reportgen.models.predictor import Predictor
from reportgen.store.files import writing
from reportgen.store.folder import OutputFolder
from reportgen.store.model import load_model

if TYPE_CHECKING:
    import pandas as pd


def require_sound(model: Predictor, accepted: Collection[str], run_id: str) -> None:
    if open_findings := [code for code in dict.fromkeys(model.critical) if code not in accepted]:
        codes = ", ".join(open_findings)
        raise DataError(
            f"The model of run {run_id} has a critical finding ({codes}), so its predictions "
            f"cannot be trusted. Mend the cause, pick another run with --run, or accept it in the "
            f"config with `gate: {{accept: [{codes}]}}`."
        )


def predictions(
    model: Predictor, source: "Source | pd.DataFrame", jobs: int | None = None
) -> Iterator[Piece]:
    for batch in read_batches(source, model.readings, model.levels, jobs):
        yield batch, model.predict(with_known_hashes(model, batch.columns), len(batch))


def with_known_hashes(model: Predictor, given: Columns) -> Columns:
    columns = dict(given)
    for name, known in model.hashed_levels.items():
        assert model.key  # a model that has hashes is not loaded without it
        columns[name] = on_known_hashes(columns[name], known, model.key)
    return columns


def predict_to_frame(model: Predictor, source: "Source | pd.DataFrame") -> "pd.DataFrame":
    import pandas as pd

    frames = []
    for batch, added in predictions(model, source):
        check_clash(batch, added)
        frames.append(batch.to_pandas().assign(**added))
    return frames[0] if len(frames) == 1 else pd.concat(frames, ignore_index=True)


def predict_to_file(
    config: Config, source: Source, output: Path, run_id: str | None, scratch: Path | None
) -> list[str]:
    """Returns lines for the terminal."""
    run = OutputFolder.of(config).run(run_id)
    model = load_model(run)
    accepted_by_release = ["bad_load"] if run.is_released else []
    require_sound(model, [*config.gate.accept, *accepted_by_release], run.run_id)
    origin = f"'{model.name}' of run {run.run_id}"
    return write_predictions(config, model, origin, source, output, scratch)


def write_predictions(
    config: Config,
    model: Predictor,
    origin: str,
    source: Source,
    output: Path,
    scratch: Path | None,
) -> list[str]:
    if any(path and path.resolve() == output.resolve() for path in (source.path, config.data.path)):
        raise DataError(f"{output}: is an input. Give the predictions a file of their own.")
    rows = cautioned = 0

    def counted() -> Iterator[Piece]:
        nonlocal rows, cautioned
        for batch, added in predictions(model, source, config.compute.jobs):
            rows += len(batch)
            cautioned += int((added["caution"] != "").sum())
            yield batch, added

    _write_by_way_of_drafts(output, counted(), scratch)
    lines = [f"Wrote {rows:,} predictions of {model.target} to {output}, from {origin}."]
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
