"""A run's model on disk. Loading one never runs code: it is JSON, plus skops for an estimator."""

import sys
import warnings
from dataclasses import replace
from typing import Any

from reportgen.core.errors import SetupError
from reportgen.core.model_format import SavedEstimator, SavedModel
from reportgen.models.failure import FitError, models_own
from reportgen.models.predictor import Predictor
from reportgen.store.key import key_of_run
from reportgen.store.names import ESTIMATOR, FORECAST, MODEL
from reportgen.store.run import StoredRun

# Beyond what skops trusts by itself: scikit-learn's containers of plain numbers.
_TRUSTED_MODULES = (
    "_loss.Cy",
    "sklearn._loss.",
    "sklearn.ensemble._hist_gradient_boosting.",
    "sklearn.gaussian_process.kernels.",
    "sklearn.metrics._dist_metrics.",
    "sklearn.neighbors._ball_tree.",
    "sklearn.neighbors._kd_tree.",
    "sklearn.neural_network._stochastic_optimizers.",
    "sklearn.tree._tree.",
)


def model_files(predictor: Predictor) -> tuple[dict[str, bytes], list[str]]:
    """The files, and a warning where `predict` will not be able to use them."""
    files = {MODEL: predictor.save().model_dump_json().encode()}
    attachment = predictor.fit.attachment()
    if attachment is None:
        return files, []
    import skops.io

    try:
        files[ESTIMATOR] = skops.io.dumps(attachment)
    except Exception as error:  # the caller's own estimator may hold anything
        return files, [f"Model '{predictor.name}' cannot be stored for `predict`: {error}"]
    return files, []


def load_model(run: StoredRun) -> Predictor:
    if run.has(FORECAST):
        raise no_model_in(run)
    saved = run.record(MODEL, SavedModel)
    key = key_of_run(run, saved.key_id) if saved.key_id else None
    return replace(_loaded(run, saved), key=key)


def no_model_in(run: StoredRun) -> SetupError:
    return SetupError(
        f"Run {run.run_id} is a forecast, which predicts no other rows: see {run.path / FORECAST}. "
        "To try other inputs, put them in rows with a blank target, and run again."
    )


def _loaded(run: StoredRun, saved: SavedModel) -> Predictor:
    if saved.fit.kind != "estimator":
        return Predictor.load(saved, None)
    place = f"{run.path / ESTIMATOR}: model '{saved.name}'"
    stored = saved.versions.get("scikit-learn", "")
    try:
        _require_evidence(saved.fit, stored)
        return Predictor.load(saved, _load_estimator(run.read(ESTIMATOR), place))
    except FitError as error:
        raise SetupError(
            f"{place} cannot be used. {error} Run the config again, or install "
            f"scikit-learn=={stored}, which stored it."
        ) from None


def _require_evidence(fit: SavedEstimator, stored_version: str) -> None:
    """With no predictions to repeat, only the release that fitted it can be trusted."""
    import sklearn

    is_same_release = stored_version.split(".")[:2] == sklearn.__version__.split(".")[:2]
    if fit.probe is None and not is_same_release:
        problem = f"No predictions were stored to test it with scikit-learn {sklearn.__version__}."
        raise FitError("error", problem)


def _load_estimator(content: bytes, place: str) -> Any:
    import skops.io
    from sklearn._loss import _loss

    sys.modules.setdefault("_loss", _loss)  # the name that scikit-learn gave it before 1.9
    # scikit-learn warns of any other release; the stored predictions are the real test.
    with models_own(Exception), warnings.catch_warnings(action="ignore"):
        unknown = skops.io.get_untrusted_types(data=content)
        foreign = [name for name in unknown if not name.startswith(_TRUSTED_MODULES)]
        if not foreign:
            return skops.io.loads(content, trusted=unknown)
    raise SetupError(
        f"{place} holds {', '.join(foreign)}, and loading that could run code. Predict from "
        "the object that reportgen.run returns, or use scikit-learn's own regressors."
    )
