"""Finding Java, and running an engine in it."""

import os
import platform
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from sparring.core.errors import EngineError, InputError
from sparring.core.pool.process.lifetime import start_process, stop_process
from sparring.fightingice.engines.java.jars import java_needed_by
from sparring.fightingice.versions import ENGINE_JAR, engine_folder

T = TypeVar("T")

LOOPBACK = "127.0.0.1"
SILENCE_SECONDS = 60.0
"""An engine that gives no sign of life for this long is restarted."""
POLL_SECONDS = 0.02
LOG_SHOWN = 4_000
MAIN = ["-XstartOnFirstThread", "Main"] if platform.system() == "Darwin" else ["Main"]
"""Starts a stock program that uses OpenGL."""
TUNING = ("-XX:+UseSerialGC", "-Xmn16m", "-XX:-UsePerfData", "-Djava.awt.headless=true")
"""One collector thread, and collections so frequent that 4.5's screen copies cannot pile up."""
_INSTALL_JDK = "Install a JDK, {} or later, and put it on the PATH or set JAVA_HOME."
_ADVICE = _INSTALL_JDK.format(17)


def java_tool(name: str) -> str:
    """`java` or `javac`: that of JAVA_HOME, or else the one on the PATH."""
    home = os.environ.get("JAVA_HOME")
    tool = shutil.which(name, path=Path(home, "bin") if home else None)
    if tool is None:
        where = f"in JAVA_HOME ({home})" if home else "on the PATH"
        raise InputError(f"The engine needs Java, and there is no {name} {where}. {_ADVICE}")
    return tool


def check_java(version: str) -> int:
    """Java's major version, if it can run an installed engine."""
    return check_class(engine_folder(version) / ENGINE_JAR, "Main", f"Engine {version}")


def check_class(jar: Path, name: str, shown_as: str) -> int:
    """Java's major version, if it can load a class of a jar."""
    needed, found = java_needed_by(jar, name), _major_version(java_tool("java"))
    if found < needed:
        advice = _INSTALL_JDK.format(needed)
        raise InputError(f"{shown_as} needs Java {needed} or later, not {found}. {advice}")
    return found


def class_path(version: str) -> list[Path]:
    """An engine's jars, as its own start-up scripts list them."""
    folder = engine_folder(version)
    system = {"Darwin": "macos"}.get(platform.system(), platform.system().lower())
    libraries = "lib", "lib/lwjgl", "lib/grpc", f"lib/natives/{system}"
    return [folder / ENGINE_JAR, *(folder / each / "*" for each in libraries)]


def free_port() -> int:
    """A port that nothing listens on now."""
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    """Whether an engine's py4j gateway is open yet."""
    with suppress(OSError), socket.create_connection((LOOPBACK, port), 1):
        return True
    return False


class Jvm:
    """A Java process that cannot outlive us. Its log is what it writes to stderr."""

    def __init__(
        self,
        jars: Sequence[Path],
        arguments: Sequence[object],
        folder: Path,
        environment: Mapping[str, str] | None = None,
        quiet: bool = False,
        options: Sequence[str] = TUNING,
    ) -> None:
        """Unless it is `quiet`, what entries print goes where our own bots' prints go."""
        command = [java_tool("java"), *options, "-cp", os.pathsep.join(map(str, jars))]
        file = folder / "engine.log"
        with file.open("wb") as log:
            self.process = start_process(
                [*command, *map(str, arguments)],
                cwd=folder,
                env={**os.environ, **(environment or {})},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL if quiet else 2,
                stderr=log,
            )
        self._log, self._read = file.open(errors="replace"), ""

    def log(self) -> str:
        """The end of its log: at least all that is new since the last call."""
        self._read = self._read[-LOG_SHOWN:] + self._log.read()
        return self._read

    def failure(self, what: str) -> EngineError:
        """An error that says "The engine `what`", or that it has died, with its log."""
        status = self.process.poll()
        what = what if status is None else f"ended with status {status}"
        log = self.log()[-LOG_SHOWN:] or "(it is empty)"
        return EngineError(f"The engine {what}. Its log ends:\n{log}")

    def wait_for(self, attempt: Callable[[], T | None]) -> T:
        """Try something until it gives an answer, while the engine starts."""
        if answer := wait_for(self.process, attempt):
            return answer
        raise self.failure(f"did not start in {SILENCE_SECONDS:g} s")

    def close(self) -> None:
        """Kill it: the engines keep nothing worth a clean exit."""
        stop_process(self.process)
        self._log.close()


def wait_for(process: "subprocess.Popen[bytes]", attempt: Callable[[], T]) -> T | None:
    """The first true answer of `attempt`; None if the process ends or takes too long."""
    deadline = time.monotonic() + SILENCE_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if answer := attempt():
            return answer
        time.sleep(POLL_SECONDS)
    return None


@cache
def _major_version(java: str) -> int:
    try:
        command = java, "-version"
        done = subprocess.run(command, capture_output=True, text=True, timeout=SILENCE_SECONDS)
    except subprocess.TimeoutExpired:
        raise InputError(f"{java} does not answer. {_ADVICE}") from None
    version = re.search(r'version "(?:1\.)?(\d+)', done.stderr)
    if not version:
        raise InputError(f"{java} does not run: {done.stderr.strip()} {_ADVICE}")
    return int(version[1])
