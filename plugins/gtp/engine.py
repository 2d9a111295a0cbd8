"""An engine's process, and the commands and responses of GTP version 2."""

import os
import re
import shlex
import shutil
import subprocess
import weakref
from contextlib import suppress
from typing import IO, cast

import psutil

from sparring.core import InputError
from sparring.core.pool.process.reaper import kill_tree

_DEBIANS_GAMES = "/usr/games"
_RESPONSE = re.compile(r"([=?])\d*(?:\s(.*))?")


class GtpError(Exception):
    """The engine ended, or refused a command."""


class GtpRefusal(GtpError):
    """The engine answered a command with `?`."""


def words_of(command: str) -> list[str]:
    """A command line split as a shell would, with the full path of its program."""
    try:
        # On Windows a backslash is part of a path.
        program, *arguments = shlex.split(
            command.replace("\\", "\\\\") if os.name == "nt" else command
        )
    except ValueError:
        raise InputError(
            f"'{command}' is no command line. Write it as in 'gtp:gtp-rhino --level=2'."
        ) from None
    path = os.pathsep.join([*os.get_exec_path(), _DEBIANS_GAMES])
    if not (found := shutil.which(os.path.expanduser(program), path=path)):  # noqa: PTH111
        raise InputError(f"There is no program {program} that can be run: check its path.")
    return [found, *arguments]


class GtpEngine:
    """A running engine. It ends with `close`, or when this object is dropped."""

    def __init__(self, command: str) -> None:
        self._command = command
        # Not `start_process`: as the bot's own child, it counts towards the bot's memory.
        self._process = subprocess.Popen(
            words_of(command),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            bufsize=1,
        )
        self.close = weakref.finalize(self, _stop, self._process)

    def ask(self, request: str) -> str:
        """The first line of the response. Lines before it, such as a banner, are skipped."""
        with suppress(OSError, ValueError):  # it has ended, as reading will show
            cast(IO[str], self._process.stdin).write(f"{request}\n")
        lines = map(str.strip, cast(IO[str], self._process.stdout))
        response = next(filter(None, map(_RESPONSE.fullmatch, lines)), None)
        if response is None:
            raise GtpError(f"{self._command} gave no answer to '{request}'.")
        while next(lines, ""):
            pass
        text = (response[2] or "").strip()
        if response[1] == "?":
            raise GtpRefusal(f"{self._command} refused '{request}': {text}")
        return text

    def kill(self) -> None:
        """From any thread: make a request that is under way fail."""
        _kill(self._process)


def _kill(process: "subprocess.Popen[str]") -> None:
    if process.poll() is None:
        with suppress(psutil.Error):
            kill_tree(psutil.Process(process.pid))


def _stop(process: "subprocess.Popen[str]") -> None:
    with suppress(OSError), process:  # which closes the pipes and collects the process
        _kill(process)
