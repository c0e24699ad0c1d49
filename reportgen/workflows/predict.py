"""New rows through a stored model."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.config.schema import Config
from reportgen.config.source import Source
from reportgen.core.errors import DataError, ReportgenError
from reportgen.core.reading import ColumnReading
from reportgen.core.scratch import drafts_beside
from reportgen.data.output.table import Piece, check_clash, write_table
from reportgen.models.inverse import Inverse
from reportgen.models.predictor import Predictor
from reportgen.store.files import writing
from reportgen.store.folder import OutputFolder
from reportgen.store.model import load_model
from reportgen.workflows.new_rows import new_rows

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
    model: Predictor,
    source: "Source | pd.DataFrame",
    jobs: int | None = None,
    inverse: bool = False,
) -> Iterator[Piece]:
    if not inverse:
        for batch, columns, cautions in new_rows(model, model.readings, source, jobs):
            yield batch, model.predict(columns, len(batch), cautions)
        return
    backwards = Inverse(model)
    for batch, columns, cautions in new_rows(model, [_measured(model)], source, jobs):
        yield batch, backwards.predict(columns[model.target].values, cautions)


def _measured(model: Predictor) -> ColumnReading:
    """The target's reading, where the model can be read backwards."""
    if model.inverse:
        return model.inverse.target
    names = [each.name for each in model.readings]
    if len(names) > 1:
        problem = f"has {len(names)} inputs. Name one, as in features: [{names[0]}], and run again."
    elif not names:
        problem = "uses no input, since no other model did better than the mean."
    elif model.readings[0].kind != "number":
        problem = f"has the {model.readings[0].kind} '{names[0]}' as its input."
    elif model.fit.response.link:
        problem = "predicts a chance or a rate, of which one row is no measurement."
    else:
        problem = "was stored without what that needs. Run the config again."
    raise DataError(
        f"An inverse prediction needs a model with one number as its input, but '{model.name}' "
        f"{problem}"
    )


def predict_to_frame(
    model: Predictor, source: "Source | pd.DataFrame", inverse: bool = False
) -> "pd.DataFrame":
    import pandas as pd

    frames = []
    for batch, added in predictions(model, source, inverse=inverse):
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
) -> list[str]:
    """Returns lines for the terminal."""
    run = OutputFolder.of(config).run(run_id)
    model = load_model(run)
    accepted_by_release = ["bad_load"] if run.is_released else []
    require_sound(model, [*config.gate.accept, *accepted_by_release], run.run_id)
    origin = f"'{model.name}' of run {run.run_id}"
    return write_predictions(config, model, origin, source, output, scratch, inverse)


def write_predictions(
    config: Config,
    model: Predictor,
    origin: str,
    source: Source,
    output: Path,
    scratch: Path | None,
    inverse: bool = False,
) -> list[str]:
    if any(path and path.resolve() == output.resolve() for path in (source.path, config.data.path)):
        raise DataError(f"{output}: is an input. Give the predictions a file of their own.")
    rows = cautioned = 0

    def counted() -> Iterator[Piece]:
        nonlocal rows, cautioned
        for batch, added in predictions(model, source, config.compute.jobs, inverse):
            rows += len(batch)
            cautioned += int((added["caution"] != "").sum())
            yield batch, added

    _write_by_way_of_drafts(output, counted(), scratch)
    share = model.fit.response.quantile
    found = f"the {share:g} quantile of {model.target}" if share else model.target
    if inverse:
        found = f"{Inverse(model).column} from {model.target}"
    lines = [f"Wrote {rows:,} predictions of {found} to {output}, from {origin}."]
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
