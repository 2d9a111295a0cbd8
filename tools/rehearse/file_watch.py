"""Finds the files that an entry touches outside its own folder."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sparring.plugins.entries.environment import VirtualEnvironment
from sparring.tools.rehearse import audit_hook
from sparring.tools.rehearse.strace import files_in_trace, strace_command

_HOOK = "_sparring_audit_hook"
_DEVICES = "/dev/", "/proc/", "/sys/"
_SHARED_MEMORY, _SEMAPHORES = "/dev/shm/", "/dev/shm/sem."
# These are beginnings of paths, so /lib also stands for /lib64.
_SYSTEM = (
    *("/usr/", "/lib", "/bin/", "/sbin/", "/nix/store/", "/System/", "/opt/homebrew/"),
    *("/etc/ld.so.", "/etc/ssl/", "/etc/pki/", "/etc/crypto-policies/", "/etc/python"),
    *("/etc/localtime", "/etc/timezone", "/etc/locale.", "/etc/os-release", "/etc/mime.types"),
)
_C_LIBRARY = (
    *("/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/hosts", "/etc/host.conf"),
    *("/etc/resolv.conf", "/etc/gai.conf", "/etc/services", "/etc/protocols", "/run/systemd/"),
)
"""The C library reads these to look up names. They count only if Python code opens them."""


@dataclass(frozen=True)
class OutsideFile:
    """A file that an entry touched, or tried to."""

    path: str
    access: Literal["read", "write"]


class FileWatch:
    """Watches every Python of an environment, and, where strace runs, all other code too."""

    def __init__(self, environment: VirtualEnvironment, entry: Path) -> None:
        self._entry, self._environment = entry, environment
        shutil.copyfile(audit_hook.__file__, environment.packages / f"{_HOOK}.py")
        (environment.packages / f"{_HOOK}.pth").write_text(f"import {_HOOK}; {_HOOK}.install()\n")
        self._python_log = environment.folder / audit_hook.LOG
        self._python_log.touch()
        self._trace = environment.folder / "files-native.log"
        self.prefix = strace_command(self._trace)
        """What goes before the entry's command. It is empty if only Python code is watched."""

    def outside_files(self) -> list[OutsideFile]:
        """All that was touched besides the entry, the interpreter and the system's own files."""
        with self._python_log.open() as lines:
            touched = set(self._outside(json.loads(it) for it in lines if it.endswith("]\n")))
        if self.prefix:
            with self._trace.open() as lines:
                native = set(files_in_trace(lines, self._entry))
            touched.update(self._outside(native, *_C_LIBRARY))
        # Sorted, a write follows a read of the same file and replaces it.
        files = dict(sorted(touched)).items()
        return [OutsideFile(path, "write" if writes else "read") for path, writes in files]

    def _outside(
        self, touches: Iterable[tuple[str, bool]], *readable: str
    ) -> Iterator[tuple[str, bool]]:
        own = [it.resolve() for it in (self._entry, self._environment.folder)]
        interpreter = self._environment.interpreter_folder.resolve()
        system = *_SYSTEM, *readable, os.environ.get("SYSTEMROOT", "/usr/")
        beginnings = tuple({*system, *map(os.path.realpath, filter(os.path.isfile, system))})
        for name, writes in touches:
            # A path such as /proc/self/fd/1 would be resolved for us, and not for the entry.
            name = name if _is_device(os.path.normpath(name)) else os.path.realpath(name)
            path = Path(name)
            if _is_device(name) or any(map(path.is_relative_to, own)):
                continue
            is_library = path.is_relative_to(interpreter) or name.startswith(beginnings)
            if not is_library or (writes and "__pycache__" not in path.parts):
                yield name, writes


def _is_device(name: str) -> bool:
    if name.startswith(_SHARED_MEMORY):  # a folder of ordinary files, and of Python's locks
        return name.startswith(_SEMAPHORES)
    return f"{name}/".startswith(_DEVICES) or name.upper() == "\\\\.\\NUL"
