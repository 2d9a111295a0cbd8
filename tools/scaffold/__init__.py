"""Writes new plugins from the templates in this folder."""

import keyword
import re
import shutil
from functools import partial
from pathlib import Path

from sparring.core.errors import InputError
from sparring.core.registry import installed
from sparring.core.turns import TurnGame
from sparring.tools.common.arguments import DEFAULT_GAME
from sparring.tools.common.templates import render

MAX_NAME = 30
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*")
# What the templates import or define, which the new class must not hide.
_TAKEN = {"Action", "Actions", "Any", "Bot", "InputError", "Position", "State", "View"}
_TAKEN |= {"Perfect", "TurnGame", "TurnRules", "PILE", "SEAT"}


def new_bot(name: str, game: str) -> str:
    """Write a bot's plugin in ./name, and return what to tell its author."""
    is_turn_based = issubclass(installed().game_class(game), TurnGame)
    _check_name(name, installed().bot_names(game))
    example = "fighter" if game == DEFAULT_GAME else "turns" if is_turn_based else "any"
    return _write("bot", name, game, {"bot.py": f"bot_{example}.py"})


def new_game(name: str) -> str:
    """Write a game's plugin in ./name, and return what to tell its author."""
    _check_name(name, [entry.name for _, entry in installed().bots])
    return _write("game", name, name, {"game.py": "game.py", "bot.py": "game_bot.py"})


def _check_name(name: str, bots: list[str]) -> None:
    if not _NAME.fullmatch(name) or len(name) > MAX_NAME:
        raise InputError(
            f"{name[: 2 * MAX_NAME]!r} cannot be a name. Use up to {MAX_NAME} letters, digits, -"
            " and _, starting with a letter, as in my-bot."
        )
    if Path(name).exists() or Path(name).is_symlink():
        raise InputError(f"{Path(name).absolute()} exists: move it, or choose another name.")
    for kind, taken in ("bot", bots), ("game", [entry.name for _, entry in installed().games]):
        if name.lower() in map(str.lower, taken):
            raise InputError(f"A {kind} called '{name}' is installed: choose another name.")


def _write(kind: str, name: str, game: str, modules: dict[str, str]) -> str:
    words = re.split("[-_]", name)
    stem = "_".join(words).lower()
    title = "".join(word[0].upper() + word[1:] for word in words)
    # The prefix keeps a bot called `json` or `numpy` from replacing that library.
    package = f"sparring_{stem}"
    title = f"My{title}" if title in _TAKEN or keyword.iskeyword(title) else title
    names = {"name": name, "game": game, "stem": stem, "package": package, "title": title}
    templates = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        ".gitignore": "gitignore",
        f"{package}/__init__.py": f"{kind}_hooks.py",
        **{f"{package}/{module}": template for module, template in modules.items()},
        f"tests/test_{stem}.py": f"{kind}_test.py",
        f"tests/{stem}.regress.toml": f"{kind}_suite.toml",
    }
    fill = partial(render, Path(__file__).parent, kind=kind, files=templates, **names)
    folder = Path(name)
    folder.mkdir()
    try:
        for path, template in templates.items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(fill(template), encoding="utf-8")
    except BaseException:
        shutil.rmtree(folder)
        raise
    return fill("welcome.txt").rstrip()
