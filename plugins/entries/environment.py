"""A new virtual environment, with only an entry's requirements in it."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from sparring.core import InputError
from sparring.core.pool.process.lifetime import scratch_folder
from sparring.core.pool.process.reaper import SCRATCH
from sparring.plugins.entries.run_uv import UvError, run_uv

CREATE_SECONDS = 60
INSTALL_SECONDS = 3600
_NOT_INHERITED = "PYTHON", "SPARRING_", "NUMBA_", "FIGHTINGICE_", "VIRTUAL_ENV"
_DESCRIBE = """
import json, platform, sys, sysconfig
print(json.dumps([platform.python_version(), sys.base_prefix, sysconfig.get_path("purelib")]))
"""


class VirtualEnvironment:
    """Made by uv, which takes its registry and cache from the user's settings."""

    def __init__(self, folder: Path, python: str) -> None:
        """`python` is a version or a path."""
        self.folder = folder
        try:
            command = "venv", "--no-project", f"--python={python}", folder
            run_uv(*command, folder=Path.cwd(), seconds=CREATE_SECONDS)
        except UvError as error:
            raise InputError(f"No environment can be made with Python {python}:\n{error}") from None
        self.python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
        described = subprocess.check_output([self.python, "-I", "-c", _DESCRIBE], timeout=60)
        self.python_version, base, packages = json.loads(described)
        self.interpreter_folder, self.packages = Path(base), Path(packages)

    def install(self, requirements: Path, *flags: str) -> None:
        """Install what a file lists, with further flags for uv. Raises UvError."""
        # As with pip, modules are compiled now, so that the entry's start-up time leaves that out.
        command = "pip", "install", "--compile-bytecode", f"--python={self.python}", *flags
        run_uv(
            *command, "-r", requirements.name, folder=requirements.parent, seconds=INSTALL_SECONDS
        )

    def variables(self) -> dict[str, str]:
        """Our own environment variables, without those that would lend the entry our files."""
        kept = {name: it for name, it in os.environ.items() if not name.startswith(_NOT_INHERITED)}
        path = os.pathsep.join([str(self.python.parent), os.environ.get("PATH", os.defpath)])
        # By the scratch folder's name, even a daemon that the entry starts is found and ended.
        ours = {"PATH": path, "VIRTUAL_ENV": str(self.folder), SCRATCH: str(scratch_folder())}
        return kept | ours | {"PYTHONUNBUFFERED": "1"}


def find_python(version: str | None) -> str:
    """The path of an interpreter of this version if the machine has one, or else of our own."""
    if version:
        with suppress(UvError):
            command = "python", "find", "--no-project", version
            return run_uv(*command, folder=Path.cwd(), seconds=CREATE_SECONDS).strip()
    return sys.executable
