"""Columns that a faulty config names and its table lacks, to be told with its other mistakes."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from reportgen.config.document import Mistake, noting
from reportgen.config.references import column_mistakes
from reportgen.config.sound_part import SoundPart
from reportgen.core.errors import ReportgenError
from reportgen.data.sources.peek import peek_names
from reportgen.data.steps.binding import bind_steps, stand_ins

if TYPE_CHECKING:
    import pandas as pd


def name_mistakes(
    values: dict[str, Any], sound: SoundPart, frame: "pd.DataFrame | None" = None
) -> list[Mistake]:
    """Nothing where the table's names are not cheap to learn."""
    names = _names(sound, frame)
    if not names:
        return []
    mistakes = column_mistakes(values, names)
    derive = values.get("derive")
    if isinstance(derive, dict):  # a faulty expression still names a column
        names += [str(name) for name in derive if name not in sound.config.derive]
    with noting(mistakes):
        bind_steps(sound.config, names)
    return mistakes


def _names(sound: SoundPart, frame: "pd.DataFrame | None") -> list[str] | None:
    with suppress(ReportgenError):
        if frame is not None:
            from reportgen.data.sources.dataframe import read_frame  # which loads Arrow

            return list(read_frame(frame).names())
        # Even an unknown key may have been meant to say where the header is.
        is_told = any(place[:1] == ("data",) for place, _ in sound.mistakes)
        if not (is_told or sound.faults.touch("data")):
            config = sound.config
            return peek_names(config.data, stand_ins(config)[0], config.language == "ko")
    return None
