"""Teach `blind` to hear a sound set through music. The defaults remake the weights it ships with.

examples:
  sparring train blind --sounds my_sounds --out mine.npz
  sparring tournament --sounds my_sounds --bots blind:weights=mine.npz mcts
"""

from argparse import ArgumentParser, Namespace
from statistics import fmean

from sparring.bots.blind.settings import BlindSettings
from sparring.core.registry import installed
from sparring.core.registry.options import convert_options
from sparring.tools.common import arguments
from sparring.tools.common.output import print_json, progress_bar

_FLAGS = {
    "updates": ("N", "batches of sounds to learn from"),
    "songs": ("N", "pieces of generated music to mix them with"),
    "rounds": ("N", "rounds in which to count what fighters do"),
    "seed": ("S", "one seed gives one result on one machine"),
}
_BOT = "blind"


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    arguments.add_out_argument(parser, "FILE", "default: a new blind.npz")
    usage = "the bots whose habits it learns (default: champion, mcts and rules)"
    arguments.add_list_argument(parser, "--against", "BOT", usage)
    arguments.add_settings_arguments(parser, BlindSettings(), _FLAGS, typed=False)
    usage = "the character that they play (default: ZEN if it is installed)"
    parser.add_argument("--character", metavar="NAME", help=usage)
    arguments.add_json_argument(parser)
    arguments.add_game_arguments(parser, "fightingice", ("sounds", "data", "rules"))


def run(args: Namespace) -> int:
    """Train and save."""
    from sparring.bots.blind.training.run import train
    from sparring.bots.blind.weights import KIND, save_weights
    from sparring.plugins.fightingice.game import Fighting
    from sparring.tools.common.out_files import model_path

    given = arguments.given(args, [*_FLAGS, "against"])
    settings = BlindSettings(**convert_options(BlindSettings, given, "train blind"))
    options = arguments.game_options(args) | arguments.given(args, ["character"])
    game = installed().game("fightingice", options)
    assert isinstance(game, Fighting)
    path = model_path(args.out, "blind.npz", KIND, args.force)
    with progress_bar("Training", settings.rounds + settings.songs + settings.updates) as advance:
        weights, losses = train(game.terms(_BOT, _BOT).rules(), game.sounds, settings, advance)
    save_weights(path, weights)
    loss = fmean(losses[len(losses) * 4 // 5 :])
    if args.json:
        print_json({"weights": path, "sounds": game.sounds.name, "loss": loss})
    else:
        print(f"Learnt the sound set {game.sounds.name}, with a cross-entropy of {loss:.2f} nats.")
        print(f"Play it as blind:weights={path}")
    return 0
