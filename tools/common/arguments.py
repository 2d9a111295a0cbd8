"""Flags that several commands share."""

from argparse import ArgumentError, ArgumentParser, Namespace
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import structs

from sparring.core.event import Limits
from sparring.core.pool.cluster import Cluster
from sparring.core.registry import installed

DEFAULT_GAME = "fightingice"
_GAME_OPTION = "game option "


def add_game_arguments(
    parser: ArgumentParser, game: str | None = None, only: Collection[str] | None = None
) -> None:
    """Add `--game` and the flags of every game; or those of `game`, or `only` some of those."""
    if game is None:
        parser.add_argument("--game", metavar="NAME", help=f"default: {DEFAULT_GAME}")
    groups: dict[str, Any] = {}
    for option in installed().game_options:
        if game not in {None, option.game} or (only is not None and option.name not in only):
            continue
        if option.game not in groups:
            groups[option.game] = parser.add_argument_group(f"options of {option.game}")
        value = {"metavar": option.metavar, "nargs": "+" if option.per_bot else None}
        with suppress(ArgumentError):  # the flag exists already: two games may share one
            groups[option.game].add_argument(
                "--" + option.name.replace("_", "-"),
                dest=_GAME_OPTION + option.name,
                help=option.help.replace("%", "%%"),
                **(value if option.metavar else {"action": "store_const", "const": True}),
            )


def given(args: Namespace, names: Iterable[str]) -> dict[str, Any]:
    """The values of those of the named flags that were given."""
    return {name: value for name in names if (value := getattr(args, name)) not in (None, [])}


def game_options(args: Namespace) -> dict[str, Any]:
    """The game's options that were given."""
    options = given(args, (name for name in vars(args) if name.startswith(_GAME_OPTION)))
    return {name.removeprefix(_GAME_OPTION): value for name, value in options.items()}


def add_list_argument(
    parser: ArgumentParser, flag: str, metavar: str, usage: str, kind: type = str
) -> None:
    """Add a flag that takes several values and may be repeated."""
    parser.add_argument(
        flag, nargs="+", action="extend", default=[], type=kind, metavar=metavar, help=usage
    )


def add_settings_arguments(
    parser: ArgumentParser, usual: object, flags: Mapping[str, tuple[str, str]], typed: bool = True
) -> None:
    """Add a flag for some fields of `usual`. `flags` gives each one's metavar and meaning."""
    for name, (metavar, meaning) in flags.items():
        default = getattr(usual, name)
        kind, usage = type(default) if typed else str, f"{meaning} (default: {default})"
        parser.add_argument(f"--{name}", type=kind, metavar=metavar, help=usage)


def add_event_arguments(parser: ArgumentParser, game: str | None = None) -> None:
    """Add the flags of a command that plays `game`, or any game, into a results folder."""
    add_results_argument(parser)
    add_run_arguments(parser)
    add_cluster_argument(parser)
    add_json_argument(parser)
    add_game_arguments(parser, game)


def add_run_arguments(parser: ArgumentParser, workers: bool = True) -> None:
    """Add `--seed`, `--workers` and the limits. Each is None if it is not given."""
    parser.add_argument("--seed", type=int, metavar="S", help="default: 0")
    if workers:
        add_workers_argument(parser)
    usage = f"a bot forfeits if one call takes longer (default: {Limits().call_seconds})"
    parser.add_argument("--call-seconds", type=float, metavar="T", help=usage)
    usage = f"a bot forfeits if it takes more (default: {Limits().memory_mb})"
    parser.add_argument("--memory-mb", type=int, metavar="M", help=usage)


def limits(args: Namespace, usual: Limits | None = None) -> Limits:
    """The limits that were given, and the usual ones for the rest."""
    return Limits(**structs.asdict(usual or Limits()) | given(args, Limits.__struct_fields__))


def event_keywords(args: Namespace) -> dict[str, Any]:
    """The game's options, the seed and the limits, as `plan_event` and the checks take them."""
    return {"options": game_options(args), "seed": args.seed or 0, "limits": limits(args)}


def add_workers_argument(parser: ArgumentParser) -> None:
    """Add `--workers`."""
    parser.add_argument("--workers", type=int, metavar="W", help="default: one for each core")


def add_cluster_argument(parser: ArgumentParser) -> None:
    """Add `--cluster`, and `--allow` for the files that are sent there."""
    usage = "use the workers of a Dask scheduler: tcp://HOST:8786, or its scheduler file"
    parser.add_argument("--cluster", metavar="ADDRESS", help=usage)
    usage = "send these to the cluster although they are hidden or look like credentials"
    add_list_argument(parser, "--allow", "NAME", usage)


def cluster_of(args: Namespace) -> Cluster | None:
    """The cluster that was given, if any."""
    return Cluster(args.cluster, tuple(args.allow)) if args.cluster else None


def add_results_argument(parser: ArgumentParser) -> None:
    """Add `--out`, for a results folder."""
    usage = "a new folder, or one to resume (default: a new one)"
    parser.add_argument("--out", type=Path, metavar="DIR", help=usage)


def add_out_argument(parser: ArgumentParser, metavar: str, usage: str, flag: str = "--out") -> None:
    """Add a flag that says where to write, and `--force` for `out_files.check_out`."""
    parser.add_argument(flag, type=Path, metavar=metavar, help=usage)
    add_force_argument(parser)


def add_force_argument(parser: ArgumentParser) -> None:
    """Add `--force`, for `out_files.check_out`."""
    usage = "replace an existing file even if this command did not make it"
    parser.add_argument("--force", action="store_true", help=usage)


def add_step_arguments(parser: ArgumentParser, usage: str) -> None:
    """Add `--number`, `--round` and `--frame`, which name a step of a stored game."""
    parser.add_argument(
        "--number", type=int, default=0, metavar="N", help="the game, as in games.csv (default: 0)"
    )
    parser.add_argument("--round", type=int, metavar="R", help="from 1 (default: 1)")
    parser.add_argument("--frame", type=int, metavar="F", help=f"the frame or ply {usage}")


def add_json_argument(parser: ArgumentParser) -> None:
    """Add `--json`."""
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
