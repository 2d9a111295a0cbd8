"""Play Reversi against a bot, in your browser. The games are stored like a tournament's.

examples:
  sparring play
  sparring play --bot entertainer:margin=2 --size 6 --name Ada --out study/ada
"""

import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from sparring.core import InputError
from sparring.tools.common import arguments

MAX_PORT = 65_535


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument(
        "--bot", default="entertainer", metavar="BOT", help="any Reversi bot (default: entertainer)"
    )
    parser.add_argument("--game", choices=["reversi"], help="the only one that has a page")
    parser.add_argument("--name", default="person", help="yours in the results (default: person)")
    usage = "yours in the first game (default: black, which moves first)"
    parser.add_argument("--colour", choices=["black", "white"], default="black", help=usage)
    usage = "a new folder, or one to add to (default: a new one)"
    parser.add_argument("--out", type=Path, metavar="DIR", help=usage)
    parser.add_argument("--seed", type=int, metavar="S", help="the bot's (default: a new one)")
    parser.add_argument("--port", type=int, default=0, metavar="P", help="default: any free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    arguments.add_game_arguments(parser, "reversi")


def run(args: Namespace) -> int:
    """Serve the page until Ctrl-C."""
    from sparring.tools.play.page_state import SEATS
    from sparring.tools.play.server import serving
    from sparring.tools.play.session import PlaySession

    if not 0 <= args.port <= MAX_PORT:
        raise InputError(f"A port is 0 to {MAX_PORT}, not {args.port}.")
    session = PlaySession(args.name, args.bot, arguments.game_options(args), args.out, args.seed)
    with serving(session.page, args.port) as address, session.storing() as store:
        print(f"Play at {address} and stop with Ctrl-C.\nResults: {store.path.parent}", flush=True)
        if not args.no_browser:  # some browsers keep their caller waiting
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with suppress(KeyboardInterrupt):
            session.host(store, SEATS[args.colour])
    return 0
