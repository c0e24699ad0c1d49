"""A run's model on disk. Loading one never runs code: it is JSON, plus skops for an estimator."""

from typing import Any

from reportgen.core.errors import SetupError
from reportgen.models.estimator_fit import EstimatorFit
from reportgen.models.predictor import Predictor
from reportgen.store.names import ESTIMATOR, MODEL
from reportgen.store.run import StoredRun

# Beyond what skops trusts by itself: scikit-learn's containers of plain numbers.
_TRUSTED_MODULES = (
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
    files = {MODEL: predictor.model_dump_json().encode()}
    if not isinstance(predictor.fit, EstimatorFit):
        return files, []
    import skops.io

    try:
        files[ESTIMATOR] = skops.io.dumps(predictor.fit.estimator)
    except Exception as error:  # the caller's own estimator may hold anything
        return files, [f"Model '{predictor.name}' cannot be stored for `predict`: {error}"]
    return files, []


def load_model(run: StoredRun) -> Predictor:
    predictor = run.record(MODEL, Predictor)
    if not isinstance(predictor.fit, EstimatorFit):
        return predictor
    fit = predictor.fit.model_copy(update={"estimator": _load_estimator(run, predictor)})
    return predictor.model_copy(update={"fit": fit})


def _load_estimator(run: StoredRun, predictor: Predictor) -> Any:
    import sklearn
    import skops.io

    content, stored = run.read(ESTIMATOR), predictor.versions.get("scikit-learn", "")
    place = f"{run.path / ESTIMATOR}: model '{predictor.name}'"
    # Its internals may change between releases, and would then give wrong numbers in silence.
    if stored.split(".")[:2] != sklearn.__version__.split(".")[:2]:
        raise SetupError(
            f"{place} was stored with scikit-learn {stored}, and this is {sklearn.__version__}. "
            f"Run the config again, or install scikit-learn=={stored}."
        )
    try:
        unknown = skops.io.get_untrusted_types(data=content)
        foreign = [name for name in unknown if not name.startswith(_TRUSTED_MODULES)]
        estimator = None if foreign else skops.io.loads(content, trusted=unknown)
    except Exception as error:
        raise SetupError(
            f"{place} cannot be loaded ({type(error).__name__}); it was stored with skops "
            f"{predictor.versions.get('skops')}. Run the config again."
        ) from None
    if foreign:
        raise SetupError(
            f"{place} holds {', '.join(foreign)}, and loading that could run code. Predict from "
            "the object that reportgen.run returns, or use scikit-learn's own regressors."
        )
    return estimator
