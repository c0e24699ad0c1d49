"""Segments sharing the cores.

Each lane is a process that takes one segment after another, so it imports its libraries and
starts its painter and typesetter once. The first lane is the caller's own process.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

from reportgen.render.processes import RenderProcesses, Worker
from reportgen.search.progress import duration
from reportgen.workflows.journal import Journal
from reportgen.workflows.segments import one
from reportgen.workflows.segments.one import Outcome, Task, failure_of, run_segment

SEGMENTS_FOR_A_LANE = 3  # starting one costs about as much as two small segments
MOST_LANES = 16  # each takes half a gigabyte; further cores go to their threads


def lane_count(segments: int, cores: int) -> int:
    return max(1, min(cores, segments // SEGMENTS_FOR_A_LANE, MOST_LANES))


def run_in_lanes(
    values: Sequence[str],
    task_of: Callable[[str], Task],
    lanes: int,
    processes: RenderProcesses,
    journal: Journal,
) -> dict[str, Outcome]:
    waiting, progress = deque(values), _Progress(len(values), journal)

    def work(run: Callable[[Task], Outcome]) -> None:
        while True:
            try:
                value = waiting.popleft()
            except IndexError:
                return
            progress.note(run(task_of(value)))

    with ThreadPoolExecutor(lanes) as pool, ExitStack() as cleanup:
        others = [_Lane() for _ in range(lanes - 1)]
        for lane in others:
            cleanup.callback(lane.close)
        cleanup.callback(waiting.clear)  # first, so that after Ctrl-C no lane starts another
        running = [pool.submit(work, lane.run) for lane in others]
        work(partial(run_segment, processes=processes))
        for each in running:
            each.result()
    return progress.outcomes


class _Lane:
    def __init__(self) -> None:
        self._worker = Worker("segment", one.__name__)
        self._is_closed = False

    def run(self, task: Task) -> Outcome:
        """A process that is killed, as for want of memory, takes only its segment with it."""
        try:
            if not (self._worker.is_alive or self._is_closed):
                self._worker.close()
                self._worker = Worker("segment", one.__name__)
            return self._worker.call(run_segment.__name__, task)
        except Exception as error:
            if self._is_closed:
                raise
            return failure_of(task, error)

    def close(self) -> None:
        self._is_closed = True
        self._worker.close()


class _Progress:
    def __init__(self, total: int, journal: Journal) -> None:
        self.outcomes: dict[str, Outcome] = {}
        self._total, self._journal = total, journal
        self._started, self._lock = time.monotonic(), threading.Lock()

    def note(self, outcome: Outcome) -> None:
        with self._lock:
            entry = outcome.entry
            self.outcomes[entry.value] = outcome
            count = len(self.outcomes)
            line = f"Segment {count} of {self._total}, {entry.value!r}: {entry.status}"
            if count < self._total:
                left = (time.monotonic() - self._started) / count * (self._total - count)
                line += f", about {duration(left)} left"
            self._journal.done(line, outcome.seconds)
