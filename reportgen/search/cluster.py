"""The same fold tasks, on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from reportgen import __version__
from reportgen.core.errors import SetupError
from reportgen.core.parallel import using_threads
from reportgen.features.sample import Fold
from reportgen.models.tuned import FoldResult
from reportgen.search.folds import RunTasks, Task, run_locally, run_task

CONNECT_SECONDS = 5
POLL_SECONDS = 2
NO_WORKER_POLLS = 15


@contextmanager
def task_runner(scheduler: str | None) -> Iterator[RunTasks]:
    if scheduler is None:
        yield run_locally
        return
    try:
        from distributed import Client
    except ImportError:
        raise SetupError("compute.scheduler needs Dask. Install the `cluster` extra.") from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise SetupError(
            f"compute.scheduler: no Dask scheduler answers at {scheduler}. Start it, correct the "
            "address, or remove the key to run on this machine."
        ) from None
    with client, client.as_current():
        _require_same_version(client, scheduler)
        yield lambda folds, tasks: _run_remotely(client, scheduler, folds, tasks)


def _installed_version() -> str:
    return __version__


def _require_same_version(client: Any, scheduler: str) -> None:
    try:
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        versions = set(client.run(_installed_version).values())
    except TimeoutError:
        raise _no_workers(scheduler) from None
    except ImportError:
        versions = set()
    if versions != {__version__}:
        raise SetupError(f"compute.scheduler: install reportgen {__version__} on every worker.")


def _no_workers(scheduler: str) -> SetupError:
    return SetupError(f"compute.scheduler: {scheduler} has no workers. Start one: dask worker")


def _run_on_worker(folds: "_Opaque", task: "_Opaque") -> list[FoldResult]:
    with using_threads(1):
        return run_task(folds.value, task.value)


class _Opaque:
    """Keeps Dask from reading our lists and records as parts of its own graph."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _run_remotely(
    client: Any, scheduler: str, folds: list[Fold], tasks: list[Task]
) -> list[list[FoldResult]]:
    from distributed import CancelledError, KilledWorker, wait

    # Every worker holds a copy, so losing one loses nothing that cannot be computed again.
    (table,) = client.scatter([_Opaque(folds)], broadcast=True, hash=False)
    futures = [client.submit(_run_on_worker, table, _Opaque(task), pure=False) for task in tasks]
    idle_polls = 0
    try:
        while idle_polls < NO_WORKER_POLLS:
            try:
                wait(futures, timeout=POLL_SECONDS)
                return client.gather(futures)
            except TimeoutError:
                idle_polls = 0 if client.nthreads() else idle_polls + 1
    except (KilledWorker, CancelledError, OSError) as error:
        raise SetupError(
            f"compute.scheduler: the cluster at {scheduler} lost the work "
            f"({type(error).__name__}). See its workers' logs, and run again."
        ) from error
    raise _no_workers(scheduler)
