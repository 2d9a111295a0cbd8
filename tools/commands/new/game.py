"""Write an installable game, with a bot, tests and a regression suite, in the new folder ./NAME.

example:
  sparring new game nim
"""

from argparse import ArgumentParser, Namespace


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("name", metavar="NAME", help="letters, digits, - and _")


def run(args: Namespace) -> int:
    """Write it, and say what comes next."""
    from sparring.tools.scaffold import new_game

    print(new_game(args.name))
    return 0
