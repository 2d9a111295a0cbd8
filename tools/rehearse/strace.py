"""On Linux, strace sees the files that native code and other programs touch."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

_OPENS = {"open", "openat", "openat2"}
_WRITES = {
    *("creat", "truncate", "chmod", "fchmodat", "mkdir", "mkdirat", "rmdir", "unlink", "unlinkat"),
    *("rename", "renameat", "renameat2", "link", "linkat", "symlink", "symlinkat"),
}
_CALL = re.compile(r"(\d+) +(\w+)\((.*)")
# Each byte is written as \xNN. A path may follow the folder that it starts from.
_PATH = re.compile(r'(?:(AT_FDCWD|\d+)<([\\\w]*)>, )?"([\\\w]*)"')
_WRITE_FLAGS = re.compile("O_WRONLY|O_RDWR|O_CREAT|O_TRUNC")
_LIBRARY = re.compile(r"\.so(\.\d+)*$")


def strace_command(log: Path) -> list[str]:
    """What to put before a command to trace it. It is empty if strace cannot run here."""
    if not (program := shutil.which("strace")):
        return []
    calls = ",".join(f"?{name}" for name in sorted({*_OPENS, *_WRITES, "chdir", "execve"}))
    # With -D the command stays our own child. With seccomp, only these calls are slowed.
    flags = ["-D", "-f", "-qq", "-y", "-xx", "--seccomp-bpf", "--signal=none", f"--trace={calls}"]
    command = [program, *flags, "-o", str(log)]
    trial = subprocess.run([*command, "true"], capture_output=True, timeout=60)
    # A container may forbid tracing, and an old strace lacks these flags.
    return command if trial.returncode == 0 and log.exists() and log.stat().st_size else []


def files_in_trace(lines: Iterable[str], start: Path) -> Iterator[tuple[str, bool]]:
    """Each path in a trace that began in `start`, and whether it was to be written."""
    latest, folders = str(start), {}
    for call in filter(None, map(_CALL.match, lines)):
        process, name, arguments = call.groups()
        found = _PATH.findall(arguments)
        # A program's arguments and a link's target are not touched.
        found = found[:1] if name == "execve" else found[1:] if "symlink" in name else found
        for descriptor, folder, text in found:
            if descriptor == "AT_FDCWD":
                latest = folders[process] = _decoded(folder)
            base = _decoded(folder) or folders.get(process, latest)
            path = os.path.join(base, _decoded(text))  # noqa: PTH118
            if name == "chdir":
                latest = folders[process] = path
            elif name in _WRITES or _WRITE_FLAGS.search(arguments):
                yield path, True
            # The system tries many places for a program or a library.
            elif not (name == "execve" or _LIBRARY.search(path)) or os.path.exists(path):  # noqa: PTH110
                yield path, False


def _decoded(text: str) -> str:
    return os.fsdecode(bytes.fromhex(text.replace("\\x", "")))
