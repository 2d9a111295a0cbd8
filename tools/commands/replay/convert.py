"""Write Reversi games as PGN or as move lists.

examples:
  sparring replay convert results/first --out games.pgn
  sparring replay convert archive.pgn --out moves.txt
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sparring.core.errors import InputError
from sparring.tools.common import arguments


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    usage = "a results folder, or a .pgn, .txt or .csv file of games"
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=usage)
    parser.add_argument("--number", type=int, metavar="N", help="only this game, from 0")
    arguments.add_out_argument(parser, "FILE", "a new .pgn, .txt or .csv file")
    arguments.add_game_arguments(parser, "reversi")


def run(args: Namespace) -> int:
    """Check each game, and write them all."""
    from sparring.plugins.reversi.game_files import write_games
    from sparring.tools.common.out_files import check_out
    from sparring.tools.replays.reversi_games import legal_games_in, size_in

    if not (args.out and args.out.parent.is_dir()):
        raise InputError("Give --out a file in a folder that exists, as in --out games.pgn.")
    # Our files of games look like anyone's, so none is known to be safe to replace.
    if args.out.is_file() and args.out.stat().st_size and not args.force:
        raise InputError(f"{args.out} exists: choose another name, or give --force to replace it.")
    check_out(args.out, "games", lambda _: True, args.force)
    size = size_in(arguments.game_options(args))
    games = (game for file in args.files for game in legal_games_in(file, size, args.number))
    write_games(games, args.out)
    print(args.out)
    return 0
