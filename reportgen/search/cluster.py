"""The same fold tasks, on a Dask cluster."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from reportgen import __version__
from reportgen.core.errors import SetupError
from reportgen.core.parallel import using_threads
from reportgen.features.sample import Fold, Sample
from reportgen.models.tuned import FoldResult
from reportgen.search.folds import RunTasks, Task, run_locally, run_task
from reportgen.search.progress import Progress

CONNECT_SECONDS = 5
POLL_SECONDS = 2
NO_WORKER_POLLS = 15


@contextmanager
def task_runner(
    scheduler: str | None, progress: Progress | None = None, train: Sample | None = None
) -> Iterator[RunTasks]:
    """For one set of folds, which are those of `train`."""
    progress = progress or Progress()
    if scheduler is None:
        yield partial(_run_here, progress, train)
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
        plugin_name, shipped = f"reportgen-{uuid.uuid4().hex}", False

        def run(folds: list[Fold], tasks: list[Task]) -> list[list[FoldResult]]:
            nonlocal shipped
            if not shipped:
                _ship(client, folds, plugin_name)
                shipped = True
            return _run_remotely(client, scheduler, plugin_name, tasks, progress)

        try:
            yield run
        finally:
            if shipped:
                with suppress(OSError):
                    client.unregister_worker_plugin(plugin_name)


def _run_here(
    progress: Progress, train: Sample | None, folds: list[Fold], tasks: list[Task]
) -> list[list[FoldResult]]:
    progress.expect(tasks)
    return run_locally(folds, tasks, progress.note_done, train)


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


def _run_on_worker(plugin_name: str, task: "_Opaque") -> list[FoldResult]:
    from distributed import get_worker

    plugin: Any = get_worker().plugins[plugin_name]
    with using_threads(1):
        return run_task(plugin.folds, task.value)


class _Opaque:
    """Keeps Dask from reading our lists and records as parts of its own graph."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _ship(client: Any, folds: list[Fold], name: str) -> None:
    """As a plugin, which every worker keeps: Dask would drop all but one of scattered copies."""
    from distributed import WorkerPlugin

    class Folds(WorkerPlugin):
        def __init__(self, folds: list[Fold]) -> None:
            self.folds = folds

    client.register_plugin(Folds(folds), name=name)


def _run_remotely(
    client: Any, scheduler: str, plugin_name: str, tasks: list[Task], progress: Progress
) -> list[list[FoldResult]]:
    from distributed import CancelledError, KilledWorker, wait

    futures = [
        client.submit(_run_on_worker, plugin_name, _Opaque(task), pure=False) for task in tasks
    ]
    progress.expect(tasks)
    for future, task in zip(futures, tasks, strict=True):
        future.add_done_callback(lambda _, task=task: progress.note_done(task))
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
