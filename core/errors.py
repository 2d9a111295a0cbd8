"""The errors that users see as one clear line, not as a traceback."""

import sys
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class InputError(Exception):
    """The user asked for something that cannot be done. The message names the cause."""

    culprit = ""
    """The label of the entrant that cannot play, if that is the cause."""


class EngineError(Exception):
    """A game failed through no fault of its bots. It is played again, never scored."""


class SetupError(EngineError):
    """Raised by a bot when something that it relies on, such as a server, fails. No forfeit."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, suggesting the nearest one that does."""
    by_spelling = {choice.casefold(): choice for choice in known}
    nearest = get_close_matches(name.casefold(), by_spelling, n=1, cutoff=0.5)
    hint = f" Did you mean '{by_spelling[nearest[0]]}'?" if nearest else ""
    choices = ", ".join(sorted(by_spelling.values())) or "none"
    return InputError(f"Unknown {kind} '{name}'.{hint} Choices: {choices}.")


def require(extra: str, *modules: str) -> None:
    """Raise an InputError with the install command, unless an extra's modules are installed."""
    for module in modules:
        # find_spec raises if a module's parent is missing.
        if not (find_spec(module.partition(".")[0]) and find_spec(module)):
            # This interpreter has sparring, so its pip fetches only the extra's libraries.
            command = f'{sys.executable} -m pip install "sparring[{extra}]"'
            raise InputError(f"This needs {module}. Run: {command}")
