"""Bring a bot to any frame of a stored game, and stop it in a debugger.

examples:
  sparring debug results/first --number 3 --round 2 --frame 412 --bot my_bot.py:MyBot
  sparring debug results/first --number 3 --round 2 --frame 412 --save cornered.toml
  sparring debug results/first --number 3
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sparring.core.errors import InputError
from sparring.tools.common import arguments
from sparring.tools.common.out_files import check_out, head_of


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("results", type=Path, metavar="DIR", help="a results folder")
    arguments.add_step_arguments(
        parser, "at which to stop (default: only at breakpoints and errors)"
    )
    usage = "a label of that game, or another bot to take its place (default: your own bot)"
    parser.add_argument("--bot", metavar="BOT", help=usage)
    parser.add_argument("--instead-of", metavar="LABEL", help="whose place another bot takes")
    usage = "save the position there, and open no debugger"
    arguments.add_out_argument(parser, "FILE.toml", usage, "--save")


def run(args: Namespace) -> int:
    """Feed the stored game to the bot, up to the frame."""
    from sparring.core.store import read_store
    from sparring.tools.debugging.session import DebugSession

    if args.frame is None and (args.save or args.round is not None):
        raise InputError("--round and --save need a --frame.")
    if args.save:
        check_out(args.save, "position", _is_position, args.force)
        args.save.parent.mkdir(parents=True, exist_ok=True)
    with read_store(args.results) as store:
        event, result = store.event, store.result(args.number)
    session = DebugSession(event, result, args.bot, args.instead_of)
    stop = None if args.frame is None else session.find_step(args.round, args.frame)
    return session.run(stop, args.save and args.save.absolute())


def _is_position(file: Path) -> bool:
    """Whether a file is one that `--save` wrote, for a fight or a turn-based game."""
    head = head_of(file)
    return head.startswith(b"version = ") and (b"\npad = " in head or b"\nmoves = " in head)
