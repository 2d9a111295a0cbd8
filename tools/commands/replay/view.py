"""Watch a game in the browser.

examples:
  sparring replay view results/first --number 7 --round 2 --frame 412
  sparring replay view log/replay/game.dat --data data/characters --rules 7.1 --out game.html
"""

import tempfile
import webbrowser
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sparring.tools.common import arguments
from sparring.tools.common.out_files import check_page


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    usage = "a results folder, .dat or .pgn file"
    parser.add_argument("file", type=Path, metavar="FILE", help=usage)
    arguments.add_step_arguments(parser, "to open at (default: the first)")
    arguments.add_out_argument(parser, "PAGE.html", "save the page instead of opening it")
    arguments.add_game_arguments(parser, "fightingice", only={"character", "data", "rules"})
    arguments.add_game_arguments(parser, "reversi")


def run(args: Namespace) -> int:
    """Write a page that holds the game, and open it."""
    from sparring.tools.replays.view import page_for
    from sparring.tools.report.pages import is_replay_page, write_page

    if args.out:
        check_page(args.out, "replay page", is_replay_page, args.force)
    page = page_for(args.file, args.number, arguments.game_options(args), args.round, args.frame)
    # The browser reads the file after we have gone, so it is left for the system to clear away.
    path = args.out or Path(tempfile.mkdtemp(prefix="sparring-")) / "replay.html"
    write_page(path, page)
    print(path)
    if not args.out:
        webbrowser.open(path.as_uri())
    return 0
