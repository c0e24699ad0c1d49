"""Whether a model's critical findings bar it from predicting."""

from collections.abc import Collection

from reportgen.config.schema import Config
from reportgen.core.errors import DataError
from reportgen.models.predictor import Predictor
from reportgen.store.run import StoredRun


def unaccepted(model: Predictor, accepted: Collection[str]) -> str:
    """The critical findings that stand against a model, listed."""
    return ", ".join(code for code in dict.fromkeys(model.critical) if code not in accepted)


def accepted_for(config: Config, run: StoredRun) -> list[str]:
    return [*config.gate.accept, *(["bad_load"] if run.is_released else [])]


def require_sound(model: Predictor, accepted: Collection[str], run_id: str) -> None:
    if codes := unaccepted(model, accepted):
        raise DataError(
            f"The model of run {run_id} has a critical finding ({codes}), so its predictions "
            f"cannot be trusted. Mend the cause, pick another run with --run, or accept it in the "
            f"config with `gate: {{accept: [{codes}]}}`."
        )
