"""What a bot that plays in the command's own process prints there."""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout

from sparring.core.pool.process.marked_output import MarkedOutput


@contextmanager
def marking_prints(mark: Callable[[], str]) -> Iterator[None]:
    """Mark the lines of standard output, except those that pdb prints."""
    usual = sys.stdout
    if not hasattr(usual, "buffer"):  # the console of a notebook or an editor
        yield
        return
    usual.flush()
    output = MarkedOutput(usual.buffer, usual.encoding, "backslashreplace", line_buffering=True)
    output.mark = lambda: "" if _is_in_pdb() else mark()
    try:
        with redirect_stdout(output):
            yield
    finally:
        output.detach()


def _is_in_pdb() -> bool:
    return any(frame.f_globals.get("__name__") == "pdb" for frame, _ in traceback.walk_stack(None))
