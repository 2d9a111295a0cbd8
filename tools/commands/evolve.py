"""Evolve action sequences for a character, and save them for the action-sequence bot.

examples:
  sparring evolve --character BASALT --seed 1 --out basalt.json
  sparring tournament --character BASALT --bots action-sequence:archive=basalt.json mcts

Run an interrupted command again, and it goes on from FILE.checkpoint.
Of two characters, the second is the opponent's.
"""

from argparse import ArgumentParser, Namespace
from itertools import count
from pathlib import Path

from sparring.bots.action_sequence.settings import Settings
from sparring.core.errors import require
from sparring.tools import arguments
from sparring.tools.cluster_flag import add_cluster_argument, cluster_of
from sparring.tools.out_files import check_out
from sparring.tools.output import print_json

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
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="default: a new file, named after the character"
    )
    arguments.add_force_argument(parser)
    parser.add_argument(
        "--actions", nargs="+", metavar="ACTION", help="the genes (default: the paper's 16)"
    )
    for name, (metavar, meaning) in _FLAGS.items():
        usual = getattr(Settings(), name)
        parser.add_argument(
            f"--{name}", type=type(usual), metavar=metavar, help=f"{meaning} (default: {usual})"
        )
    parser.add_argument("--workers", type=int, metavar="W", help="default: one for each core")
    add_cluster_argument(parser)
    arguments.add_json_argument(parser)
    arguments.add_game_arguments(
        parser, "fightingice", only={"engine", "character", "data", "rules", "hp"}
    )


def run(args: Namespace) -> int:
    """Evolve, and list the archive."""
    require("evolve", "deap")
    from sparring.bots.action_sequence.evolve import plan_evolution
    from sparring.tools.sequences.evolving import evolve_with_progress, is_archive, print_archive

    given = {name: getattr(args, name) for name in Settings.__struct_fields__}
    if args.actions:
        given["actions"] = tuple(" ".join(args.actions).replace(",", " ").split())
    settings = Settings(**{name: value for name, value in given.items() if value is not None})
    job = plan_evolution(settings, arguments.game_options(args))
    out = args.out or _unused_file(job.tables.name)
    check_out(out, "archive", is_archive, args.force)
    archive = evolve_with_progress(job, out, args.workers, cluster_of(args))
    if args.json:
        print_json({"file": out, "archive": archive})
    else:
        print_archive(archive, out)
    return 0


def _unused_file(stem: str) -> Path:
    files = (
        Path(f"{stem}.json" if number == 1 else f"{stem}-{number}.json") for number in count(1)
    )
    return next(file for file in files if not file.exists())
