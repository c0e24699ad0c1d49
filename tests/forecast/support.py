"""Made-up series, and a forecast's numbers without its documents."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd

from reportgen.config.load import load_config
from reportgen.data.load import load_dataset
from reportgen.workflows.forecast_plan import prepare_forecast
from reportgen.workflows.forecasting import study_forecast
from reportgen.workflows.journal import Journal
from tests.support import OWN_FOLDER

LATER = datetime(2031, 1, 1, tzinfo=UTC)
IN_DOLLARS = {"y": {"unit": "$"}}  # so that it adds up


def sales(shops=4, periods=60, every="MS", season=12, noise=0.03, seed=0, start="2019-01-01"):
    random = np.random.default_rng(seed)
    dates, steps = pd.date_range(start, periods=periods, freq=every), np.arange(periods)
    shape = (1 + 0.25 * np.sin(2 * np.pi * steps / season)) * (1 + 0.2 * steps / periods)
    frames = [
        pd.DataFrame({"shop": f"shop {at}", "date": dates, "y": 1000 * (at + 1) * shape})
        for at in range(shops)
    ]
    frame = pd.concat(frames, ignore_index=True)
    return frame.assign(y=frame.y * np.exp(noise * random.normal(size=len(frame))))


def split(frame, horizon):
    is_late = frame.date >= np.sort(frame.date.unique())[-horizon]
    return frame[~is_late], frame[is_late]


def prepared_for(frame, ahead, now=LATER, **config):
    values = {"target": "y", "forecast": ahead, "columns": IN_DOLLARS if "y" in frame else {}}
    loaded = load_config(values | config, needs=(), out=OWN_FOLDER)
    return prepare_forecast(*load_dataset(loaded, frame), now, Journal())


def study_of(frame, ahead, earlier=None, now=LATER, **config):
    stamp = {"run_id": "test", "created": now, "versions": {}}
    return study_forecast(prepared_for(frame, ahead, now, **config), stamp, earlier, Journal())


def result_of(frame, earlier=None, **ahead):
    return study_of(frame, {"horizon": 3, **ahead}, earlier)[0]


def predictions(result):
    """Series × steps, in the order of the series' names."""
    return np.array(
        [each.prediction for each in sorted(result.forecast.series, key=lambda s: s.key)]
    )


def share_missed(result, future):
    actual = future.y.to_numpy().reshape(len(result.forecast.series), -1)
    return np.abs(predictions(result) - actual).sum() / actual.sum()
