"""Learn the network of Reversi's `entertainer`. The defaults remake the weights that it ships with.

examples:
  sparring train entertainer --size 6 --out six.npz
  sparring tournament --game reversi --size 6 --bots entertainer:model=six.npz novice
"""

from argparse import ArgumentParser, Namespace

from sparring.core import InputError
from sparring.tools.common import arguments
from sparring.tools.common.output import progress_bar

SIZES = (6, 8)
GAMES = 1_500_000


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("--size", type=int, default=8, metavar="6|8", help="default: 8")
    parser.add_argument("--games", type=int, default=GAMES, metavar="N", help=f"default: {GAMES}")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="default: 0")
    arguments.add_out_argument(parser, "FILE", "default: a new entertainer.npz")


def run(args: Namespace) -> int:
    """Train and save."""
    if args.size not in SIZES:
        raise InputError(f"The size must be 6 or 8, not {args.size}. On 4x4 it needs no training.")
    if args.games < 1:
        raise InputError(f"Training takes at least one game, not {args.games}.")

    from sparring.bots.entertainer.training import train
    from sparring.bots.entertainer.weights import KIND, EntertainerOrigin, save_network
    from sparring.tools.common.out_files import model_path

    path = model_path(args.out, "entertainer.npz", KIND, args.force)
    with progress_bar("Training", args.games) as advance:
        network = train(args.size, args.games, args.seed, advance)
    save_network(path, network, EntertainerOrigin(args.size, args.games, args.seed))
    print(f"Play it as entertainer:model={path}")
    return 0
