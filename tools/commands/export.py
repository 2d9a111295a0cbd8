"""Make a competition entry: a zip that organisers can run.

examples:
  sparring export mcts --engine 4.5
  sparring export my_bot.py:MyBot --engine 7.1 --include weights.npz --requires "torch>=2"
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sparring.tools import arguments


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("bot", metavar="BOT", help="named as in a tournament, with any options")
    parser.add_argument("--engine", required=True, metavar="VERSION", help="4.5, 7.0 or 7.1")
    parser.add_argument("--out", type=Path, metavar="ZIP", help="default: NAME.zip")
    parser.add_argument("--name", help="of the entry and its class (default: the bot's class + AI)")
    parser.add_argument(
        "--include",
        nargs="+",
        action="extend",
        default=[],
        type=Path,
        metavar="PATH",
        help="more files or folders: modules, weights",
    )
    parser.add_argument(
        "--requires",
        nargs="+",
        action="extend",
        default=[],
        metavar="PACKAGE",
        help="more lines for requirements.txt",
    )
    parser.add_argument(
        "--allow",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help="files or options to pack although they are hidden or look private",
    )
    arguments.add_force_argument(parser)


def run(args: Namespace) -> int:
    """Write the zip."""
    from sparring.tools.export.package import export

    out = export(
        args.bot,
        args.engine,
        args.out,
        args.name,
        args.include,
        args.requires,
        args.allow,
        args.force,
    )
    print(f"Entry: {out} ({out.stat().st_size / 1e6:.1f} MB). Its README says how to run it.")
    return 0
