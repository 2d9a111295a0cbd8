"""Make a competition entry: a zip that organisers can run.

examples:
  sparring export mcts --engine 4.5
  sparring export my_bot.py:MyBot --engine 7.1 --include weights.npz --requires "torch>=2"
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sparring.tools.common.arguments import add_list_argument, add_out_argument


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("bot", metavar="BOT", help="named as in a tournament, with any options")
    parser.add_argument("--engine", required=True, metavar="VERSION", help="such as 4.5 or 7.1")
    parser.add_argument("--name", help="of the entry and its class (default: the bot's class + AI)")
    add_list_argument(parser, "--include", "PATH", "more files or folders: modules, weights", Path)
    add_list_argument(parser, "--requires", "PACKAGE", "more lines for requirements.txt")
    usage = "files or options to pack although they are hidden or look private"
    add_list_argument(parser, "--allow", "NAME", usage)
    usage = "characters to pack for an engine 7.x (default: those of the installed engine)"
    parser.add_argument("--data", type=Path, metavar="DIR", help=usage)
    usage = "the sound set to pack for a bot that listens (default: official)"
    parser.add_argument("--sounds", metavar="DIR", help=usage)
    add_out_argument(parser, "ZIP", "default: NAME.zip")


def run(args: Namespace) -> int:
    """Write the zip."""
    from sparring.tools.export.package import export

    contents = args.include, args.requires, args.allow
    what = args.bot, args.engine, args.out, args.name
    out, manifest = export(*what, *contents, force=args.force, data=args.data, sounds=args.sounds)
    print(f"Entry: {out} ({out.stat().st_size / 1e6:.1f} MB). Its README says how to run it.")
    print(manifest.eligibility)
    return 0
