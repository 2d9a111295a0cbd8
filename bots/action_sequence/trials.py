"""Spreads the measuring of fitness over worker processes on this machine."""

import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from sparring.bots.action_sequence.fitness import Examiner, Trial
from sparring.core import EngineError, Fault, InputError
from sparring.core.pool.host import CLOSING_SECONDS, Job, start_host
from sparring.core.pool.process.child import Died

Measure = Callable[[Sequence[Trial]], list[float]]
"""Gives the fitness that each trial finds."""


class TrialWorker:
    """A child process that measures trials, and holds the opponent to an event's limits."""

    def __init__(self, job: Job) -> None:
        self._opponent = job.event.entrants[1]
        self._child = start_host(job, self._opponent.label, Examiner)

    def prepare(self) -> None:
        """The first trial compiles what is needed."""

    def play(self, trials: Sequence[Trial]) -> list[float]:
        """The fitness that each trial finds."""
        try:
            return [float(self._child.ask("fitness", trial)) for trial in trials]
        except (Died, Fault) as failure:
            if isinstance(failure, Died) and failure.seat is None and not self._opponent.own_code:
                raise EngineError(f"A worker died. {failure}") from None
            raise InputError(
                f"The opponent {self._opponent.bot} failed ({failure.ending}):\n{failure.detail}"
            ) from None

    def cancel(self) -> None:
        """End the process. A call of `play` that waits for it then raises."""
        self._child.kill()

    def close(self, patience: float = 0) -> None:
        """Let the worker stop its engine, if it is free to, and then end it."""
        self._child.close(patience)


@contextmanager
def measuring_here(job: Job, workers: int) -> Iterator[Measure]:
    """Workers, each of which takes the next trial as soon as it is free."""
    idle: queue.LifoQueue[TrialWorker] = queue.LifoQueue()

    def measure_one(trial: Trial) -> float:
        worker = idle.get()
        try:
            return worker.play([trial])[0]
        finally:
            idle.put(worker)

    with ExitStack() as stack:
        crew = []
        for _ in range(workers):
            crew.append(TrialWorker(job))
            stack.callback(crew[-1].close, CLOSING_SECONDS)
        threads = stack.enter_context(ThreadPoolExecutor(workers))
        for worker in crew:
            idle.put(worker)
        compiled = False

        def measure(trials: Sequence[Trial]) -> list[float]:
            nonlocal compiled
            # The very first goes alone, and fills the compiler's cache for the other workers.
            alone = [] if compiled else list(threads.map(measure_one, trials[:1]))
            compiled = True
            return alone + list(threads.map(measure_one, trials[len(alone) :]))

        try:
            yield measure
        except BaseException:
            for worker in crew:  # or an interrupt would wait for the trials under way
                worker.cancel()
            raise
