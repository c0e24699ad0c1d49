"""How long a search will take, told at its start and as it goes, where that is minutes."""

import math
import threading
import time
from collections.abc import Callable, Iterable
from statistics import fmean
from typing import Any, NamedTuple

from reportgen.core.parallel import thread_budget, using_threads
from reportgen.features.sample import Fold
from reportgen.models.family import Family
from reportgen.models.plan import Plan
from reportgen.search.folds import Task, run_task

LONG_SECONDS, SECONDS_BETWEEN_LINES = 60, 20
FEWEST_ROWS_TO_REHEARSE = 16_000
SHRINKING = 16  # a rehearsal has this many times fewer rows than a fold, and then half of that
CLOCK_TICK, MEASURABLE_SECONDS = 0.001, 0.05
FINAL_FITS, FINAL_GROWTH = 2, 1.4  # on the training rows and on all: so many times a fold's rows


class Cost(NamedTuple):
    """In seconds of one core."""

    in_a_fold: float
    final: float  # of the fits that would follow, were this batch to be the model's best


UNREHEARSED = Cost(1.0, FINAL_FITS * FINAL_GROWTH)


class Progress:
    def __init__(self, tell: Callable[[str], None] = lambda line: None) -> None:
        self._tell, self._cores = tell, thread_budget()
        self._rehearsed: dict[Family, dict[Any, Cost]] = {}  # by batch
        self._started, self._last_told = time.monotonic(), -math.inf
        self._lock = threading.Lock()
        self._fits = self._fits_done = 0
        self._work = self._work_done = 0.0
        self._final: dict[Family, float] = {}
        self._about = "about"

    def announce(self, plan: Plan) -> None:
        """From a rehearsal of the slow models on a few rows."""
        folds, seconds = plan.partition.folds, {}
        for family, grid in plan.grids:
            if family.is_quick or len(family.learnt_in(folds[-1])) < FEWEST_ROWS_TO_REHEARSE:
                continue
            for batch in family.batches(grid):
                task = Task(family, [grid[at] for at in batch], 0, family.metric(plan.metric))
                self._rehearsed.setdefault(family, {})[_batch(task)] = _rehearse(task, folds[-1])
        for family, costs in self._rehearsed.items():
            searching = sum(each.in_a_fold for each in costs.values()) * len(folds) / self._cores
            seconds[family.setup.name] = searching + _typical(costs.values()).final
        self._started = time.monotonic()
        self._about = _how_sure(self._rehearsed)
        if (total := sum(seconds.values())) >= LONG_SECONDS:
            slowest = max(seconds, key=lambda name: seconds[name])
            self._say(
                f"This search will take {self._about} {duration(total)}, mostly for {slowest}."
            )

    def expect(self, tasks: list[Task]) -> None:
        for task in (each for each in tasks if not each.family.is_quick):
            self._fits += 1
            self._work += self._cost(task).in_a_fold
            final = _typical(self._costs(task.family).values()).final
            self._final[task.family] = final * task.family.growth(task.candidates)

    def note_done(self, task: Task) -> None:
        if task.family.is_quick:
            return
        with self._lock:
            self._fits_done += 1
            self._work_done += self._cost(task).in_a_fold
            now = time.monotonic()
            spent = now - self._started
            work = self._work - self._work_done + self._cores * sum(self._final.values())
            left = spent / self._work_done * work
            is_due = min(spent, now - self._last_told) >= SECONDS_BETWEEN_LINES
            if is_due and spent + left >= LONG_SECONDS:
                self._say(
                    f"Fit {self._fits_done} of {self._fits}, {self._about} {duration(left)} left"
                )

    def _costs(self, family: Family) -> dict[Any, Cost]:
        return self._rehearsed.get(family, {None: UNREHEARSED})

    def _cost(self, task: Task) -> Cost:
        costs = self._costs(task.family)
        cost = costs.get(_batch(task)) or _typical(costs.values())
        added = max(task.family.growth(task.candidates) / 2, 1)  # a round doubles what has grown
        return cost._replace(in_a_fold=cost.in_a_fold * added)

    def _say(self, line: str) -> None:
        self._last_told = time.monotonic()
        self._tell(line)


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def _how_sure(families: Iterable[Family]) -> str:
    """Nobody knows for how many rounds more trees will help."""
    may_grow = any(each.grows and not each.is_given("n_estimators") for each in families)
    return "at least" if may_grow else "about"


def _batch(task: Task) -> Any:
    return task.family.shared_work(task.candidates[0])


def _typical(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(fmean, zip(*costs, strict=True)))


def _rehearse(task: Task, fold: Fold) -> Cost:
    """At two sizes, which show the power of the rows that the time grows with."""
    rows = len(task.family.learnt_in(fold))

    def seconds(shrinking: int) -> float:
        held = fold.held.thinned(max(len(fold.held) // shrinking, 1))
        started = time.thread_time()
        run_task([Fold(fold.train.thinned(rows // shrinking), held)], task)
        return max(time.thread_time() - started, CLOCK_TICK)

    with using_threads(1):
        shorter, longer = seconds(2 * SHRINKING), seconds(SHRINKING)
    power = min(max(math.log2(longer / shorter), 1), 2) if longer > MEASURABLE_SECONDS else 1
    in_a_fold = longer * SHRINKING**power
    return Cost(in_a_fold, FINAL_FITS * in_a_fold * FINAL_GROWTH**power)
