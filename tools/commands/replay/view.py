"""Watch a game in the browser.

examples:
  sparring replay view results/first --number 7
  sparring replay view log/replay/game.dat --data data/characters --rules 7.1 --out game.html
"""

import tempfile
import webbrowser
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sparring.core.errors import InputError
from sparring.tools.common import arguments
from sparring.tools.common.out_files import check_out


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="a results folder, .dat or .pgn file"
    )
    parser.add_argument(
        "--number", type=int, default=0, metavar="N", help="the game, as in games.csv (default: 0)"
    )
    arguments.add_out_argument(parser, "PAGE.html", "save the page instead of opening it")
    arguments.add_game_arguments(parser, "fightingice", only={"character", "data", "rules"})
    arguments.add_game_arguments(parser, "reversi")


def run(args: Namespace) -> int:
    """Write a page that holds the game, and open it."""
    from sparring.tools.replays.view import page_for
    from sparring.tools.report.pages import is_replay_page, write_page

    if args.out:
        if args.out.suffix.lower() not in {".html", ".htm"}:
            raise InputError(f"--out takes a page, such as {args.out.stem}.html.")
        if not args.out.parent.is_dir():
            raise InputError(f"There is no folder {args.out.parent}.")
        check_out(args.out, "replay page", is_replay_page, args.force)
    page = page_for(args.file, args.number, arguments.game_options(args))
    # The browser reads the file after we have gone, so it is left for the system to clear away.
    path = args.out or Path(tempfile.mkdtemp(prefix="sparring-")) / "replay.html"
    write_page(path, page)
    print(path)
    if not args.out:
        webbrowser.open(path.as_uri())
    return 0
