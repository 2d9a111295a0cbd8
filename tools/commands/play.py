"""Play Reversi or a fight against a bot, in your browser. The games are stored like a tournament's.

examples:
  sparring play
  sparring play --bot entertainer:margin=2 --size 6 --name Ada --out study/ada
  sparring play --game fightingice --bot champion
"""

import logging
import signal
import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sparring.core import InputError
from sparring.tools.common import arguments

MAX_PORT = 65_535
_FIGHT_OPTIONS = "character", "data", "rules", "hp", "rounds", "sounds", "music"
_ENDING_SIGNALS = {"SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"}
log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("--bot", default="entertainer", metavar="BOT", help="default: entertainer")
    games = ["reversi", "fightingice"]
    parser.add_argument("--game", choices=games, default="reversi", help="default: reversi")
    parser.add_argument("--name", default="person", help="yours in the results (default: person)")
    seats = parser.add_mutually_exclusive_group()
    usage = "yours in the first game of Reversi (default: black, which moves first)"
    seats.add_argument("--colour", choices=["black", "white"], help=usage)
    usage = "yours in the first fight (default: left)"
    seats.add_argument("--side", choices=["left", "right"], help=usage)
    usage = "a new folder, or one to add to (default: a new one)"
    parser.add_argument("--out", type=Path, metavar="DIR", help=usage)
    parser.add_argument("--seed", type=int, metavar="S", help="the bot's (default: a new one)")
    usage = "default: a free one, and if possible the same for each run with one --out"
    parser.add_argument("--port", type=int, metavar="P", help=usage)
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    arguments.add_game_arguments(parser, "reversi")
    arguments.add_game_arguments(parser, "fightingice", _FIGHT_OPTIONS)


def run(args: Namespace) -> int:
    """Serve the page until Ctrl-C, or until the terminal closes."""
    from sparring.tools.play.server import listen
    from sparring.tools.play.session import PlaySession

    if not 0 <= (args.port or 0) <= MAX_PORT:
        raise InputError(f"A port is 0 to {MAX_PORT}, not {args.port}.")
    options = arguments.game_options(args)
    session = PlaySession(args.game, args.name, args.bot, options, args.out, args.seed)
    with closing(session), listen(args.port, session.usual_port) as listener:
        log.info("Loading %s. The first time, it may have to compile for a minute.", args.bot)
        session.try_bot()
        with (
            session.storing() as store,
            _on_ending_signal(session.server.stop),
            session.server.serving(listener) as address,
        ):
            folder = store.path.parent
            print(f"Play at {address} and stop with Ctrl-C.\nResults: {folder}", flush=True)
            if not args.no_browser:  # some browsers keep their caller waiting
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            session.host(store, int(args.colour == "white" or args.side == "right"))
    return 0


@contextmanager
def _on_ending_signal(stop: Callable[[], None]) -> Iterator[None]:
    """Call `stop` and go on, so that no signal cuts the storing of a game short."""
    with ExitStack() as stack:
        for each in signal.Signals:
            if each.name in _ENDING_SIGNALS and signal.getsignal(each) != signal.SIG_IGN:  # nohup
                stack.callback(signal.signal, each, signal.signal(each, lambda *_: stop()))
        yield
