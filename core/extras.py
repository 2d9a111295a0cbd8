"""Libraries that only some commands need."""

import sys
from importlib.util import find_spec

from sparring.core.errors import InputError


def require(extra: str, *modules: str) -> None:
    """Raise an InputError with the install command, unless an extra's modules are installed."""
    for module in modules:
        if find_spec(module) is None:
            # This interpreter has sparring, so its pip fetches only the extra's libraries.
            command = f'{sys.executable} -m pip install "sparring[{extra}]"'
            raise InputError(f"This needs {module}. Run: {command}")
