"""Logs the files that Python code touches. A copy is loaded by each Python that an entry starts.

It runs in the entry's environment, so it imports only the standard library.
"""
# Importing pathlib would change what the entry finds loaded.

import json
import os
import sys
from contextlib import suppress
from typing import Any

LOG = "files-python.log"
WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_EVENTS = {
    # The place of each path among an event's arguments, and whether it is written.
    "open": [(0, False)],
    "os.listdir": [(0, False)],
    "os.scandir": [(0, False)],
    "os.chmod": [(0, True)],
    "os.mkdir": [(0, True)],
    "os.remove": [(0, True)],
    "os.rmdir": [(0, True)],
    "os.truncate": [(0, True)],
    "os.rename": [(0, True), (1, True)],
    "os.link": [(0, False), (1, True)],
    "os.symlink": [(1, True)],
    "sqlite3.connect": [(0, False)],
}


def install() -> None:
    """Log to a file in the virtual environment. Each line is a path, and whether it is written."""
    log = os.open(f"{sys.prefix}/{LOG}", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    seen = set()

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        for place, writes in _EVENTS.get(event, ()):
            # A file descriptor is no path, and nothing here may fail the entry's own call.
            with suppress(TypeError, ValueError, OSError):
                path = os.fsdecode("." if arguments[place] is None else arguments[place])
                writes = writes or (event == "open" and bool(arguments[2] & WRITE_FLAGS))
                if (touch := (os.path.realpath(path), writes)) not in seen:
                    seen.add(touch)
                    os.write(log, json.dumps(touch).encode() + b"\n")

    sys.addaudithook(note)
