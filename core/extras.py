"""Libraries that only some commands need."""

from importlib.util import find_spec

from sparring.core.errors import InputError


def require(extra: str, *modules: str) -> None:
    """Raise an InputError with the install command, unless an extra's modules are installed."""
    for module in modules:
        if find_spec(module) is None:
            raise InputError(
                f'This needs {module}. In sparring\'s folder, run: pip install ".[{extra}]"'
            )
