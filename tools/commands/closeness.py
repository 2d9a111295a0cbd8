"""How close stored games were, and in Reversi how often a player looked negligent.

examples:
  sparring closeness results/first
  sparring closeness study/* --players entertainer:margin=2 --margin 2
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sparring.core import InputError
from sparring.plugins import fightingice
from sparring.tools.common.arguments import add_json_argument
from sparring.tools.common.output import print_json

MAX_DISCS = 64
MAX_HP = 1_000_000


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="results, to pool")
    parser.add_argument("--players", nargs="+", default=(), metavar="LABEL", help="default: all")
    usage = "count a loss by N discs, or by N HP, as a tie"
    parser.add_argument("--margin", type=int, default=0, metavar="N", help=usage)
    add_json_argument(parser)


def run(args: Namespace) -> int:
    """Review each game, and print the figures."""
    from sparring.core.store import read_store
    from sparring.tools.papers.entertainer import fights, stored

    with read_store(args.folders[0]) as store:
        are_fights = store.event.game == fightingice.GAME
    games, most, unit = (fights, MAX_HP, "HP") if are_fights else (stored, MAX_DISCS, "discs")
    if abs(args.margin) > most:
        raise InputError(f"A margin is {most:,} {unit} at most, not {args.margin}.")
    lines = games.closeness_in(args.folders, args.players, args.margin)
    (print_json if args.json else games.print_closeness)(lines)
    return 0
