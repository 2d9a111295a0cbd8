"""Show the installed games, bots, their options, and engines.

example:
  sparring list --game fightingice
"""

import inspect
import logging
from argparse import ArgumentParser, Namespace
from typing import Any

from msgspec import to_builtins

from sparring.core.errors import InputError
from sparring.core.registry import Registry, installed
from sparring.core.registry.options import parameters_of
from sparring.tools.common.arguments import add_json_argument
from sparring.tools.common.output import print_json, print_table

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("--game", metavar="NAME", help="only this game")
    add_json_argument(parser)


def run(args: Namespace) -> int:
    """Import every game and bot, and describe those that load."""
    registry = installed()
    if args.game:
        games = [_describe_game(registry, args.game)]
    else:
        names = sorted({entry.name for _, entry in registry.games})
        games = _those_that_load(lambda name: _describe_game(registry, name), names)
    if args.json:
        print_json(games)
        return 0
    for game in games:
        print(f"{game['name']}: {game['summary']}")
        for title, choices in game["choices"].items():
            print(f"  {title}: {', '.join(choices)}")
        if game["options"]:
            print(f"  options: {' '.join(game['options'])}")
        print()
        rows = [(bot["name"], bot["summary"], _spelled(bot["options"])) for bot in game["bots"]]
        print_table(["Bot", "Plays", "Options"], rows, text_columns=3)
        print()
    return 0


def _describe_game(registry: Registry, name: str) -> dict[str, Any]:
    game = registry.game_class(name)
    options = (option.name for option in registry.game_options if option.game == name)
    return {
        "name": name,
        "summary": _summary(game),
        "choices": game.choices(),
        "options": [f"--{option.replace('_', '-')}" for option in options],
        "bots": _those_that_load(
            lambda bot: _describe_bot(registry, bot, name), registry.bot_names(name)
        ),
    }


def _describe_bot(registry: Registry, name: str, game: str) -> dict[str, Any]:
    if registry.is_built_in(name, game, {}):
        return _import_and_describe(name, game)
    from sparring.core.pool.inspection import call_apart

    return call_apart(name, game, _import_and_describe, name, game)


def _import_and_describe(name: str, game: str) -> dict[str, Any]:
    bot = installed().bot_class(name, game)
    options = {
        option: None if each.default is each.empty else each.default
        for option, each in parameters_of(bot).items()
    }
    return {"name": name, "summary": _summary(bot), "options": to_builtins(options, enc_hook=str)}


def _those_that_load(describe: Any, names: list[str]) -> list[dict[str, Any]]:
    described = []
    for name in names:
        try:
            described.append(describe(name))
        except InputError as error:
            log.warning("%s", error)
    return described


def _summary(kind: type) -> str:
    return inspect.cleandoc(kind.__doc__ or "").partition("\n")[0]


def _spelled(options: dict[str, Any]) -> str:
    return " ".join(name if value is None else f"{name}={value}" for name, value in options.items())
