"""How an entry's launcher ends when something fails."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from sparring.core import EngineError, Fault, InputError


def exit_now(message: str) -> NoReturn:
    """Exit with status 1. `sys.exit` would wait for threads that may be stuck for good."""
    try:
        sys.stdout.flush()
        print(message, file=sys.stderr, flush=True)
    finally:
        os._exit(1)


@contextmanager
def exit_on_failure(port: int, *connection_errors: type[Exception]) -> Iterator[None]:
    """Exit with a message if the block fails. `connection_errors` are those of its library."""
    hung_up: tuple[type[Exception], ...] = (ConnectionError, EOFError, *connection_errors)
    try:
        yield
    except Fault as fault:
        exit_now(f"{fault.detail}\nThe bot failed.")
    except (InputError, EngineError) as error:
        exit_now(str(error))
    except hung_up:
        exit_now(f"The engine on port {port} hung up, or is not running.")
    except Exception:
        exit_now(traceback.format_exc())
