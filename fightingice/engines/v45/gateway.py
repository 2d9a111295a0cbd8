"""Engine 4.5 in a JVM whose py4j gateway demands a token.

Whoever reaches a gateway can run any code in its JVM, and all users of a machine share loopback.
"""

import os
import secrets
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from filelock import FileLock

from sparring.core import InputError
from sparring.core.files import cache_folder
from sparring.core.files.sources import digest
from sparring.fightingice.engines.java import jvm as java
from sparring.fightingice.engines.v45 import TOKEN_VARIABLE

VERSION = "4.5"
_SOURCES = sorted(Path(__file__).parent.glob("*.java"))
_COMPILE_SECONDS = 300


class Py4jJvm(java.Jvm):
    """A JVM with a new token, which goes in its environment so that other users cannot read it."""

    def __init__(
        self,
        arguments: Sequence[object],
        folder: Path,
        environment: Mapping[str, str],
        quiet: bool,
        options: Sequence[str] = java.TUNING,
    ) -> None:
        self.token = secrets.token_hex()
        environment = {**environment, TOKEN_VARIABLE: self.token}
        jars = [compiled_classes(), *_jars()]
        super().__init__(jars, arguments, folder, environment, quiet, options)


def compiled_classes() -> Path:
    """The folder of our Java classes, which are compiled once for each Java."""
    folder = cache_folder().absolute() / "java" / f"{digest(_SOURCES)}-{java.check_java(VERSION)}"
    done = folder / "done"
    if done.exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    jars = os.pathsep.join(map(str, _jars()))
    javac = java.java_tool("javac")
    command: list[str | Path] = [javac, "-implicit:none", "-cp", jars, "-d", folder, *_SOURCES]
    with FileLock(folder / "lock"):
        if not done.exists():
            run = subprocess.run(command, capture_output=True, text=True, timeout=_COMPILE_SECONDS)
            if run.returncode:
                raise InputError(f"{javac} cannot compile our classes:\n{run.stderr}")
            done.touch()
    return folder


def _jars() -> list[Path]:
    """The engine's py4j 0.10.4 knows no tokens, so the jar of Python's py4j goes before it."""
    from py4j.java_gateway import find_jar_path  # an extra

    if not (jar := find_jar_path()):
        raise InputError("py4j is installed without its jar. Install it again with pip.")
    return [Path(jar).absolute(), *java.class_path(VERSION)]
