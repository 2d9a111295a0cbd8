"""Entries that `sparring export` made. Their bot plays directly, without the engine's protocol."""

import ast
import logging
import sys
from contextlib import chdir
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from sparring.core import InputError, Player
from sparring.core.registry import files_of

log = logging.getLogger(__name__)


def load_export(file: Path) -> Player:
    """The bot of an export's module, which is read and not run."""
    from sparring.fightingice.engines.entry import Entry

    calls = (it for it in ast.walk(ast.parse(file.read_bytes())) if isinstance(it, ast.Call))
    sys.path.append(str(file.parent))
    with chdir(file.parent):
        try:
            (call,) = (it for it in calls if ast.unparse(it.func) == "Entry")
            given = {str(it.arg): ast.literal_eval(it.value) for it in call.keywords}
            player = Entry(file.parent, **given).player
        except (ImportError, AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{file} cannot be loaded ({error!r}): export it again.") from None
        player = replace(player, files=(file,), folder=Path.cwd())
    _warn_of_other_built_ins(file, player)
    return player


def _warn_of_other_built_ins(file: Path, player: Player) -> None:
    """A process has one sparring, so an export plays on ours and not on the one that it packs."""
    spec = find_spec("sparring.bots")
    ours = Path(str(spec and spec.origin)).parent
    for own in (it for it in files_of(player) if it.is_relative_to(ours)):
        packed = file.parent / "sparring" / "bots" / own.relative_to(ours)
        if not packed.is_file() or packed.read_bytes() != own.read_bytes():
            log.warning("%s packs another version of a built-in bot, and plays ours.", file.stem)
            return
