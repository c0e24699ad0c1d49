import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest

from reportgen.core.errors import SetupError
from tests.models.tables import made_up
from tests.support import linear_table, result_of

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    def start(*arguments):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]
        command += ["--dashboard-address", "127.0.0.1:0"]
        process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)
        return process

    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:
        start("scheduler", "--port", "0", "--scheduler-file", file)
        workers = [
            start("worker", "--scheduler-file", file, "--no-nanny", "--nthreads", "1")
            for _ in range(2)
        ]
        client = stack.enter_context(
            distributed.Client(scheduler_file=file, timeout=60, set_as_default=False)
        )
        client.wait_for_workers(2, timeout=60)
        yield json.loads(file.read_text())["address"], client, workers


def numbers_of(result):
    return result.model_dump_json(exclude={"created"})


def test_a_cluster_gives_the_same_numbers_and_survives_a_lost_worker(cluster):
    address, client, workers = cluster
    grid = {"max_depth": [2, 4, 6], "n_estimators": [10, 30]}
    diverging = {"type": "gradient_descent", "params": {"learning_rate": 9}}
    models = ["lasso", "polynomial", diverging, {"type": "random_forest", "grid": grid}]
    frame, busy_at_kill = linear_table(rows=1500), []

    def kill_one_mid_run():
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and not busy_at_kill:
            if all(waiting := list(client.processing().values())):
                workers[0].kill()
                busy_at_kill.append(waiting)

    killer = threading.Thread(target=kill_one_mid_run)
    killer.start()
    remote = result_of(frame, models=models, compute={"scheduler": address})
    killer.join()
    assert busy_at_kill
    local = result_of(frame, models=models)
    assert numbers_of(remote) == numbers_of(local)


def test_every_family_travels_to_the_workers(cluster):
    def with_formula(*kinds):
        return [{"type": kind, "formula": "~ ns(x, 3) * g + z | firm"} for kind in kinds]

    quantile = {"type": "quantile", "formula": "~ x + g", "params": {"quantile": 0.8}}
    jobs = {
        "claims": {
            "models": with_formula("lasso", "poisson", "negative_binomial"),
            "exposure": "e",
        },
        "amount": {"models": ["auto", quantile, *with_formula("gamma", "linear")]},
        "event": {"models": with_formula("logistic")},
    }
    shared = {"features": ["x", "z", "g", "firm"], "weights": "w", "cv": {"folds": 2}}
    fitted = set()
    for target, job in jobs.items():
        config = {"target": target, **shared, **job}
        remote = result_of(made_up(), compute={"scheduler": cluster[0]}, **config)
        local = result_of(made_up(), **config)
        assert numbers_of(remote) == numbers_of(local)
        fitted |= {model.type for model in remote.models if not model.failure}
    assert fitted >= {"additive", "kernel", "lightgbm", "blend", "gamma", "quantile", "logistic"}


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr("reportgen.search.cluster.CONNECT_SECONDS", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(SetupError, match="no Dask scheduler answers"):
            result_of(linear_table(), compute={"scheduler": address})
