"""How close stored Reversi games were, and how often a player looked negligent.

examples:
  sparring closeness results/first
  sparring closeness study/* --players entertainer:margin=2 --margin 2
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sparring.core import InputError
from sparring.tools.common.arguments import add_json_argument
from sparring.tools.common.output import print_json

MAX_MARGIN = 64


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="results, to pool")
    parser.add_argument("--players", nargs="+", default=(), metavar="LABEL", help="default: all")
    parser.add_argument(
        "--margin", type=int, default=0, metavar="N", help="count a loss by N discs as a tie"
    )
    add_json_argument(parser)


def run(args: Namespace) -> int:
    """Review each game, and print the figures."""
    from sparring.tools.papers.entertainer.stored import closeness_in, print_closeness

    if abs(args.margin) > MAX_MARGIN:
        raise InputError(f"A margin is {MAX_MARGIN} discs at most, not {args.margin}.")
    lines = closeness_in(args.folders, args.players, args.margin)
    (print_json if args.json else print_closeness)(lines)
    return 0
