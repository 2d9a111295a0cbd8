"""Evolve action sequences for a character, and save them for the action-sequence bot.

examples:
  sparring evolve --character BASALT --seed 1 --out basalt.json
  sparring tournament --character BASALT --bots action-sequence:archive=basalt.json mcts
  sparring evolve --method improved --character BASALT --out combos.json

Run an interrupted command again, and it goes on from FILE.checkpoint.
Of two characters, the second is the opponent's.
"""

from argparse import ArgumentParser, Namespace
from itertools import count
from pathlib import Path
from typing import get_args

from sparring.bots.action_sequence.settings import IMPROVED_DEFAULTS, Method, Settings
from sparring.core.errors import require
from sparring.tools.common import arguments
from sparring.tools.common.out_files import check_out
from sparring.tools.common.output import print_json

_FLAGS = {
    "length": ("N", "actions in a chromosome"),
    "population": ("N", "chromosomes in a generation"),
    "selection": ("K", "the chance that the fitter of two is selected"),
    "cuts": ("N", "points of crossover"),
    "mutation": ("P", "the chance that a gene mutates"),
    "generations": ("N", "generations, counting the random first one"),
    "rounds": ("N", "rounds in which fitness is measured"),
    "opponent": ("BOT", "against whom fitness is measured"),
    "keep": ("N", "the most sequences to choose"),
    "seed": ("S", "one seed gives one archive"),
}


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    arguments.add_out_argument(parser, "FILE", "default: a new file, named after the character")
    changed = (f"--{name} {value}" for name, value in IMPROVED_DEFAULTS.items() if name in _FLAGS)
    usage = f"default: paper. improved evolves combos, with the defaults {' '.join(changed)}"
    parser.add_argument("--method", choices=get_args(Method), default="paper", help=usage)
    usage = "the genes (default: the paper's 16, and for improved also movement and air attacks)"
    parser.add_argument("--actions", nargs="+", metavar="ACTION", help=usage)
    arguments.add_settings_arguments(parser, Settings(), _FLAGS)
    arguments.add_workers_argument(parser)
    arguments.add_cluster_argument(parser)
    arguments.add_json_argument(parser)
    arguments.add_game_arguments(
        parser, "fightingice", only={"engine", "character", "data", "rules", "hp"}
    )


def run(args: Namespace) -> int:
    """Evolve, and list the archive."""
    require("evolve", "deap")
    from sparring.bots.action_sequence.evolve import plan_evolution
    from sparring.tools.papers.action_sequence.evolving import (
        evolve_with_progress,
        is_archive,
        print_archive,
    )

    given = arguments.given(args, _FLAGS)
    if args.actions:
        given["actions"] = tuple(" ".join(args.actions).replace(",", " ").split())
    plan = plan_evolution(Settings.of(args.method, **given), arguments.game_options(args))
    out = args.out or _unused_file(plan.tables.name)
    check_out(out, "archive", is_archive, args.force)
    archive = evolve_with_progress(plan, out, args.workers, arguments.cluster_of(args))
    if args.json:
        print_json({"file": out, "archive": archive})
    else:
        print_archive(archive, out)
    return 0


def _unused_file(stem: str) -> Path:
    files = (Path(f"{stem}.json" if n == 1 else f"{stem}-{n}.json") for n in count(1))
    return next(file for file in files if not file.exists())
