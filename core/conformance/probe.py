"""A process in which to call a plugin's code, so that a hang or crash is only a finding."""

import faulthandler
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

from sparring.core.conformance.findings import FIXES, NotChecked, Violation
from sparring.core.contracts.seat import Limits, LoadError
from sparring.core.errors import EngineError, InputError
from sparring.core.pool.process.child import Child, Died
from sparring.core.pool.process.fork_server import new_child
from sparring.core.registry import prepare_child

T = TypeVar("T")

LOADING_CALLS = 30
"""Importing and compiling may take as long as this many calls: by default, a worker's 300 s."""
_LOG_BYTES = 20_000
_FRAMES_SHOWN = 6


class Probe:
    """Calls functions in one child process, and in a new one after that has died."""

    def __init__(self, log: Path, libraries: str = "") -> None:
        self._libraries = libraries
        self.log = log
        """What the code under test prints."""
        self._child: Child | None = None

    def call(self, seconds: float, function: Callable[..., T], *arguments: Any) -> T:
        """A module-level function's result. An error, hang or crash is raised as a Violation."""
        if self._child is None:
            self._child = new_child(Limits(), self.log, libraries=self._libraries)
            self._child.post(prepare_child, set())
        try:
            answer = self._child.call(
                _answer_within, seconds, function, arguments, seconds=seconds + 5
            )
        except Died:
            self.close()
            stack = self.last_stack()
            if stack.startswith("Timeout"):
                raise Violation(
                    f"It was still running after {seconds:g} s.\n{stack}",
                    "End the loop or wait shown above. If it is only slow, raise --call-seconds.",
                ) from None
            raise Violation(f"Its process ended.\n{stack}", FIXES["crash"]) from None
        if isinstance(answer, Exception):
            raise answer
        return cast(T, answer)

    def last_stack(self) -> str:
        """Where Python was, if a process that prints to the log said so as it died."""
        with self.log.open("rb") as file:
            file.seek(max(0, self.log.stat().st_size - _LOG_BYTES))
            text = file.read().decode(errors="replace")
        self.log.write_bytes(b"")
        start = max(map(text.rfind, ["Timeout (", "Fatal Python error", "Windows fatal exception"]))
        lines = filter(None, text[start:].splitlines() if start >= 0 else [])
        return "\n".join(list(lines)[: 2 + _FRAMES_SHOWN])

    def close(self) -> None:
        """End the process, and whatever it started."""
        if self._child:
            self._child.close()
            self._child = None


@contextmanager
def open_probe(libraries: str = "") -> Iterator[Probe]:
    """A probe, with a log that lasts as long as it does. `libraries` is as in `Entrant`."""
    with (
        tempfile.TemporaryDirectory(prefix="sparring-", ignore_cleanup_errors=True) as folder,
        closing(Probe(Path(folder, "log"), libraries)) as probe,
    ):
        yield probe


def _answer_within(seconds: float, function: Callable[..., object], arguments: Any) -> object:
    """Unlike the parent's watchdog, this one says where the code was when its time ran out."""
    faulthandler.dump_traceback_later(seconds, exit=True)
    answer = _answer(function, arguments)
    faulthandler.cancel_dump_traceback_later()
    return answer


def _answer(function: Callable[..., object], arguments: tuple[Any, ...]) -> object:
    try:
        return function(*arguments)
    except LoadError as error:
        return Violation(str(error), FIXES[error.ending])
    except (Violation, NotChecked, InputError, EngineError) as error:
        return error
    except (Exception, SystemExit):
        return Violation(traceback.format_exc(), FIXES["error"])
