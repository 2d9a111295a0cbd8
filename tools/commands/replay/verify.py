"""Simulate replays again, and exit 1 at a difference.

examples:
  sparring replay verify results/first
  sparring replay verify log/replay --data data/characters --rules 7.1
  sparring replay verify heron.dat --data data/characters --character HERON ZEN
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sparring.tools.common import arguments


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="a results folder, a .dat or .pgn file, or a folder to search",
    )
    parser.add_argument("--number", type=int, metavar="N", help="only this game of the results")
    arguments.add_game_arguments(parser, "fightingice", only={"character", "data", "rules"})
    arguments.add_game_arguments(parser, "reversi")
    arguments.add_json_argument(parser)


def run(args: Namespace) -> int:
    """Verify each file."""
    from sparring.tools.replays.verify import verify_files

    return verify_files(args.files, arguments.game_options(args), args.number, args.json)
