"""How long a search will take, told at its start and as it goes, where that is minutes."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from reportgen.core.parallel import thread_budget, using_threads
from reportgen.features.sample import Fold
from reportgen.models.family import Family
from reportgen.models.plan import Plan
from reportgen.search.folds import Task, run_task

LONG_SECONDS, SECONDS_BETWEEN_LINES = 60, 20
FEWEST_ROWS_TO_REHEARSE = 16_000
SHRINKING = 16  # a rehearsal has this many times fewer rows than a fold, and then half of that
MEASURABLE_SECONDS = 0.05
FINAL_FITS, FINAL_GROWTH = 2, 1.4  # on the training rows and on all: so many times a fold's rows


class Cost(NamedTuple):
    seconds: float  # of one batch in one fold, on one core
    power: float  # of the rows, that it grows with


class Progress:
    def __init__(self, tell: Callable[[str], None] = lambda line: None) -> None:
        self._tell, self._cores = tell, thread_budget()
        self._costs: dict[Family, Cost] = defaultdict(lambda: Cost(1.0, 1.0))
        self._started, self._last_told = time.monotonic(), -math.inf
        self._lock = threading.Lock()
        self._fits = self._fits_done = 0
        self._work = self._work_done = 0.0

    def announce(self, plan: Plan) -> None:
        """From a rehearsal of the slow models on a few rows."""
        folds, seconds = plan.partition.folds, {}
        for family, candidates in plan.grids:
            rows = len(family.learnt_in(folds[-1]))
            if family.is_quick or not candidates or rows < FEWEST_ROWS_TO_REHEARSE:
                continue
            batches = [[candidates[at] for at in each] for each in family.batches(candidates)]
            tasks = [Task(family, each, 0, family.metric(plan.metric)) for each in batches]
            cost = self._costs[family] = _rehearse(tasks, folds[-1], rows)
            searching = cost.seconds * len(tasks) * len(folds) / self._cores
            seconds[family.setup.name] = searching + _final_seconds(cost)
        self._started = time.monotonic()
        if (total := sum(seconds.values())) >= LONG_SECONDS:
            slowest = max(seconds, key=lambda name: seconds[name])
            self._say(f"This search will take about {duration(total)}, mostly for {slowest}.")

    def expect(self, tasks: list[Task]) -> None:
        slow = [task for task in tasks if not task.family.is_quick]
        self._fits += len(slow)
        self._work += sum(self._costs[task.family].seconds for task in slow)

    def note_done(self, task: Task) -> None:
        if task.family.is_quick:
            return
        with self._lock:
            self._fits_done += 1
            self._work_done += self._costs[task.family].seconds
            now = time.monotonic()
            spent = now - self._started
            final = self._cores * sum(map(_final_seconds, self._costs.values()))
            left = spent / self._work_done * (self._work - self._work_done + final)
            is_due = min(spent, now - self._last_told) >= SECONDS_BETWEEN_LINES
            if is_due and spent + left >= LONG_SECONDS:
                self._say(f"Fit {self._fits_done} of {self._fits}, about {duration(left)} left")

    def _say(self, line: str) -> None:
        self._last_told = time.monotonic()
        self._tell(line)


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def _rehearse(tasks: list[Task], fold: Fold, rows: int) -> Cost:
    def seconds(shrinking: int) -> float:
        held = fold.held.thinned(max(len(fold.held) // shrinking, 1))
        small = Fold(fold.train.thinned(rows // shrinking), held)
        started = time.thread_time()
        for task in tasks:
            run_task([small], task)
        return (time.thread_time() - started) / len(tasks)

    with using_threads(1):
        shorter, longer = seconds(2 * SHRINKING), seconds(SHRINKING)
    power = min(max(math.log2(longer / shorter), 1), 2) if longer > MEASURABLE_SECONDS else 1
    return Cost(longer * SHRINKING**power, power)


def _final_seconds(cost: Cost) -> float:
    return float(FINAL_FITS * cost.seconds * FINAL_GROWTH**cost.power)
