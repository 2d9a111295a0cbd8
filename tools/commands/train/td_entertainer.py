"""Learn the paper's table of values, for any small turn-based game.

examples:
  sparring train td-entertainer --size 4 --out model.npz
  sparring tournament --game reversi --size 4 --bots td-entertainer:model=model.npz novice
"""

from argparse import ArgumentParser, Namespace

import msgspec

from sparring.bots.td_entertainer.settings import TdSettings
from sparring.core import InputError
from sparring.core.registry import installed
from sparring.core.registry.options import convert_options
from sparring.tools.common import arguments
from sparring.tools.common.output import print_json, progress_bar

PAPER_GAME, PAPER_OPTIONS = "reversi", {"size": 4}
FLAGS = {
    "games": ("N", "training games, in each seat by turns"),
    "alpha": ("A", "the learning rate"),
    "gamma": ("G", "the discount"),
    "epsilon": ("E", "how often it moves at random"),
    "reward": ("proposed|R1|R2", "1 / the difference in scores; for ties only; or up to a limit"),
    "threshold": ("N", "the largest difference that R2 rewards"),
    "opponent": ("random|O1|O2", "a random player, itself, or a greedy one"),
}


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    arguments.add_out_argument(parser, "FILE", "default: a new td-entertainer.npz")
    arguments.add_settings_arguments(parser, TdSettings(), FLAGS, typed=False)
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="default: 0")
    parser.add_argument("--game", default=PAPER_GAME, metavar="NAME", help="default: 4x4 reversi")
    arguments.add_json_argument(parser)
    for game in sorted({each.game for each in installed().game_options} - {"fightingice"}):
        arguments.add_game_arguments(parser, game)


def run(args: Namespace) -> int:
    """Train and save."""
    from sparring.bots.td_entertainer.graph import graph_of
    from sparring.bots.td_entertainer.learner import learn
    from sparring.bots.td_entertainer.model import KIND, TdOrigin, ValueTable, describe
    from sparring.core.turns import TurnGame
    from sparring.tools.common.out_files import model_path

    given = arguments.given(args, FLAGS)
    settings = TdSettings(**convert_options(TdSettings, given, "td-entertainer"))
    usual = PAPER_OPTIONS if args.game == PAPER_GAME else {}
    game = installed().game(args.game, usual | arguments.game_options(args))
    if not isinstance(game, TurnGame):
        raise InputError(f"The table learner needs a turn-based game, and {args.game} is not one.")
    path = model_path(args.out, "td-entertainer.npz", KIND, args.force)
    graph = graph_of(game.rules)
    with progress_bar("Training", settings.games) as advance:
        values = learn(graph, settings, args.seed, advance)
    model = ValueTable.learned(TdOrigin(describe(game), settings, args.seed), graph, values)
    model.save(path)
    learned, positions = len(model.positions), len(graph.positions)
    if args.json:
        origin = msgspec.structs.asdict(model.origin)
        print_json({"model": path, **origin, "learned": learned, "positions": positions})
    else:
        print(f"Learned values for {learned:,} of the {positions:,} positions of {describe(game)}.")
        print(f"Play it as td-entertainer:model={path}")
    return 0
