"""Write a results folder's report as a static site, with the replay of every game.

example:
  sparring replay site results/first --out site
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sparring.tools.common import arguments


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("results", type=Path, metavar="DIR", help="a results folder")
    usage = "a new folder, or a site to update"
    parser.add_argument("--out", type=Path, required=True, metavar="SITE", help=usage)
    arguments.add_force_argument(parser)


def run(args: Namespace) -> int:
    """Write the site, and print its first page."""
    from sparring.tools.replays.site import write_site

    print(write_site(args.results, args.out, args.force))
    return 0
