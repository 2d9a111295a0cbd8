"""The `sparring` command.

Each module in `commands` is a subcommand, and each package there a group of them. Its docstring is
its help: a summary line, a blank line, an example. A module defines `configure(parser)` and
`run(args)`, which returns the exit code. `--help` imports them all, so they import numba and other
slow libraries only inside functions.
"""

import argparse
import atexit
import gc
import importlib
import io
import logging
import pkgutil
import re
import sys
from collections.abc import Sequence
from importlib.metadata import version
from itertools import takewhile
from types import ModuleType

from sparring.core.errors import EngineError, InputError, unknown
from sparring.tools import commands

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that it cannot encode must not end a run
        sys.stdout.reconfigure(errors="backslashreplace")
    atexit.register(gc.freeze)  # a last collection of numba's objects takes a fifth of a second
    notices = _Notices()
    logger = logging.getLogger("sparring")
    logger.setLevel(logging.INFO)
    logger.addHandler(notices)
    try:
        return _run(commands, "sparring", list(sys.argv[1:] if arguments is None else arguments))
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return 0
    except (InputError, EngineError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return FAILED if isinstance(error, EngineError) else BAD_INPUT
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    finally:
        logger.removeHandler(notices)


def _run(command: ModuleType, name: str, arguments: list[str]) -> int:
    summary, _, example = str(command.__doc__).partition("\n\n")
    parser = argparse.ArgumentParser(
        prog=name,
        description=summary,
        epilog=example,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    if hasattr(command, "__path__"):
        return _run_group(command, parser, arguments)
    command.configure(parser)
    return int(command.run(_parse(parser, arguments)))


def _run_group(group: ModuleType, parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    modules = {
        each.name.replace("_", "-"): each.name for each in pkgutil.iter_modules(group.__path__)
    }

    def load(name: str) -> ModuleType:
        if name not in modules:
            raise unknown("command", name, modules)
        return importlib.import_module(f"{group.__name__}.{modules[name]}")

    if arguments and not arguments[0].startswith("-"):
        return _run(load(arguments[0]), f"{parser.prog} {arguments[0]}", arguments[1:])
    width = max(map(len, modules)) + 2
    lines = (f"  {name:{width}}{str(load(name).__doc__).splitlines()[0]}" for name in modules)
    parser.usage = f"{parser.prog} [--version] COMMAND [options]"
    parser.description = "\n".join([f"{parser.description}\n", "commands:", *lines])
    parser.add_argument("--version", action="version", version=version("sparring"))
    _parse(parser, arguments)
    parser.print_help()
    return BAD_INPUT


def _parse(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    """Parse the arguments. For a mistyped flag, suggest the nearest one in the usage line."""
    flags = {"--help", *re.findall(r"--[\w-]+", parser.format_usage())}
    for word in takewhile(lambda word: word != "--", arguments):
        flag = word.partition("=")[0]
        if flag.startswith("--") and flag not in flags:
            raise unknown("option", flag, flags)
    return parser.parse_args(arguments)


class _Notices(logging.Handler):
    """Prints each log message once, however many workers report it."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if message not in self._said:
            self._said.add(message)
            # Looked up now, since a progress bar replaces it to keep its line clear.
            print("Warning: " * (record.levelno > logging.INFO) + message, file=sys.stderr)
