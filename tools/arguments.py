"""Flags that several commands share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from pathlib import Path
from typing import Any

from sparring.core.event import Limits
from sparring.core.registry import installed

DEFAULT_GAME = "fightingice"
_GAME_OPTION = "game option "


def add_game_arguments(
    parser: ArgumentParser, game: str | None = None, only: Collection[str] | None = None
) -> None:
    """`--game` and the flags of every installed game; or the flags, maybe not all, of one game."""
    if game is None:
        parser.add_argument("--game", metavar="NAME", help=f"default: {DEFAULT_GAME}")
    groups: dict[str, Any] = {}
    for option in installed().game_options:
        flag = "--" + option.name.replace("_", "-")
        wanted = game in {None, option.game} and (only is None or option.name in only)
        if not wanted or flag in parser._option_string_actions:  # two games may share a flag
            continue
        if option.game not in groups:
            groups[option.game] = parser.add_argument_group(f"options of {option.game}")
        value = {"metavar": option.metavar, "nargs": "+" if option.per_bot else None}
        groups[option.game].add_argument(
            flag,
            dest=_GAME_OPTION + option.name,
            help=option.help.replace("%", "%%"),
            **(value if option.metavar else {"action": "store_const", "const": True}),
        )


def game_options(args: Namespace) -> dict[str, Any]:
    """The game's options that were given."""
    given = ((name, value) for name, value in vars(args).items() if value is not None)
    return {
        name.removeprefix(_GAME_OPTION): it for name, it in given if name.startswith(_GAME_OPTION)
    }


def add_run_arguments(parser: ArgumentParser, workers: bool = True) -> None:
    """`--seed`, `--workers` and the limits. Each is None if not given."""
    usual = Limits()
    parser.add_argument("--seed", type=int, metavar="S", help="default: 0")
    if workers:
        parser.add_argument("--workers", type=int, metavar="W", help="default: one for each core")
    parser.add_argument(
        "--call-seconds",
        type=float,
        metavar="T",
        help=f"a bot forfeits if one call takes longer (default: {usual.call_seconds})",
    )
    parser.add_argument(
        "--memory-mb",
        type=int,
        metavar="M",
        help=f"a bot forfeits if it takes more (default: {usual.memory_mb})",
    )


def limits(args: Namespace) -> Limits:
    """The limits given, and the usual ones for the rest."""
    given = {name: getattr(args, name) for name in Limits.__struct_fields__}
    return Limits(**{name: value for name, value in given.items() if value is not None})


def add_out_argument(parser: ArgumentParser) -> None:
    """`--out`, for a results folder."""
    usage = "a new folder, or one to resume (default: a new one)"
    parser.add_argument("--out", type=Path, metavar="DIR", help=usage)


def add_force_argument(parser: ArgumentParser) -> None:
    """`--force`, for `out_files.check_out`."""
    usage = "replace an existing file even if this command did not make it"
    parser.add_argument("--force", action="store_true", help=usage)


def add_json_argument(parser: ArgumentParser) -> None:
    """`--json`."""
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
