"""A seat whose bot has a process to itself, as real time needs: neither bot can delay the other."""

import gc
import importlib
import os
import pickle
import random
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from sparring.core.bot import Outcome, Round
from sparring.core.errors import SetupError
from sparring.core.names import load_file
from sparring.core.processes import parent_channel, start_python, stop_process
from sparring.core.seat import LOADING_SECONDS, Fault, Seat

WATCH_SECONDS = 0.05


class ProcessSeat(Seat):
    """Stands in for a seat for one game. Its calls block only the thread that makes them."""

    def __init__(self, seat: Seat) -> None:
        """The process starts now; `load` waits for it."""
        super().__init__(seat.index, seat.label, seat.player, seat.seed)
        self.think_times, self.call_seconds = seat.think_times, seat.call_seconds
        self._original = seat
        self._process, self._channel = start_python(__name__, None)
        self._handle = psutil.Process(self._process.pid)
        self._one_call = threading.Lock()
        self._running: tuple[object, float] | None = None
        self._memory_cap = float("inf")
        self._verdict: Fault | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def load(self, prepare: Callable[[Any], None], rules: Any, view: Any) -> None:
        """Off the clock: run the game's `prepare(view)` there, then import and warm up the bot."""
        self._ask(LOADING_SECONDS, "prepare", prepare, view)
        self._memory_cap = self._memory_used() + (self._original.memory_mb << 20)
        module = sys.modules[self.player.bot.__module__]
        seat = pickle.dumps((self.index, self.label, self.player, self.seed))
        self._ask(LOADING_SECONDS, "load", module.__name__, module.__file__, seat, rules, view)

    def start(self, rules: Any) -> None:
        """`Seat.start`, there."""
        self._ask(self.call_seconds, "start", rules, self.call_seconds)

    def act(self, view: Any) -> Any:
        """`Seat.act`, there."""
        began = time.perf_counter_ns()
        try:
            return self._ask(self.call_seconds, "act", view)
        finally:
            self.think_times.append(time.perf_counter_ns() - began)

    def end_round(self, result: Round) -> None:
        """`Seat.end_round`, there."""
        self._ask(self.call_seconds, "end_round", result)

    def finish(self, outcome: Outcome) -> None:
        """`Seat.finish`, there."""
        self._ask(self.call_seconds, "finish", outcome)

    def close(self) -> None:
        """End the process, and pass the missed steps on to the seat that this stood in for."""
        self._original.missed = self.missed
        stop_process(self._process)
        with self._one_call:
            self._channel.close()

    def _ask(self, seconds: float, *request: Any) -> Any:
        with self._one_call:
            self._running = object(), seconds
            try:
                self._channel.send(request)
                answer = self._channel.receive()
            except (OSError, EOFError, ValueError):  # the last, once the channel is closed
                raise self._cause_of_death() from None
            finally:
                self._running = None
        if isinstance(answer, Fault | SetupError):
            raise answer
        return answer

    def _watch(self) -> None:
        last, waited = None, 0.0
        while self._verdict is None and self._process.poll() is None:
            time.sleep(WATCH_SECONDS)
            # Counted in ticks, so that a suspended machine makes nobody late.
            running = self._running
            last, waited = running, waited + WATCH_SECONDS if running is last else 0.0
            if running and waited > running[1]:
                self._verdict = Fault(
                    self.index, "timeout", f"One call took over {running[1]:g} s."
                )
            elif self._memory_used() > self._memory_cap:
                limit = self._original.memory_mb
                self._verdict = Fault(self.index, "memory", f"It took more than {limit} MB.")
        stop_process(self._process)

    def _memory_used(self) -> int:
        with suppress(psutil.Error):
            return self._handle.memory_info().rss
        return 0

    def _cause_of_death(self) -> Fault:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        status = stop_process(self._process)
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return self._verdict or Fault(self.index, "crash", f"Its process ended: {how}.")


class _Host:
    """The requests that the process answers, each by the method of its name."""

    def prepare(self, prepare: Callable[[Any], None], view: Any) -> None:
        prepare(view)

    def load(self, module: str, file: str, seat: bytes, rules: Any, view: Any) -> None:
        try:
            importlib.import_module(module)
        except ModuleNotFoundError:  # a bot's own file, which is imported under a made-up name
            load_file(Path(file))
        self._seat = Seat(*pickle.loads(seat))
        self._seat.warm_up(rules, view)
        random.seed(self._seat.seed)
        np.random.seed(self._seat.seed % 2**32)
        settle_heap()

    def start(self, rules: Any, call_seconds: float) -> None:
        self._seat.call_seconds = call_seconds
        self._seat.start(rules)

    def act(self, view: Any) -> Any:
        answer = self._seat.act(view)
        try:
            pickle.dumps(answer)
        except Exception:
            raise self._seat.illegal(answer, "it is no answer of this game") from None
        return answer

    def end_round(self, result: Round) -> None:
        self._seat.end_round(result)

    def finish(self, outcome: Outcome) -> None:
        self._seat.finish(outcome)


def settle_heap() -> None:
    """Hide what is loaded from the collector, whose pass over numba's objects lasts for frames."""
    gc.collect()
    gc.freeze()


def main() -> None:
    """Answer requests until the parent hangs up."""
    channel, host = parent_channel(), _Host()
    with suppress(EOFError):
        while request := channel.receive():
            try:
                channel.send(getattr(host, request[0])(*request[1:]))
            except (Fault, SetupError) as failure:
                channel.send(failure)
    os._exit(0)


if __name__ == "__main__":
    main()
