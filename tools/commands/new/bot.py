"""Write an installable bot, with a test and a regression suite, in the new folder ./NAME.

examples:
  sparring new bot jabber
  sparring new bot flipper --game reversi
"""

from argparse import ArgumentParser, Namespace

from sparring.tools.common.arguments import DEFAULT_GAME


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("name", metavar="NAME", help="letters, digits, - and _")
    parser.add_argument(
        "--game", default=DEFAULT_GAME, metavar="NAME", help=f"default: {DEFAULT_GAME}"
    )


def run(args: Namespace) -> int:
    """Write it, and say what comes next."""
    from sparring.tools.scaffold import new_bot

    print(new_bot(args.name, args.game))
    return 0
