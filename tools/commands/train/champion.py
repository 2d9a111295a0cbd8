"""Learn the fighting `champion` by self-play. The defaults remake the weights that it ships with.

examples:
  sparring train champion --data my_tables --start shipped --updates 300 --out mine.npz
  sparring tournament --data my_tables --bots champion:weights=mine.npz champion

Every two minutes it writes FILE, FILE.checkpoint and a plot, FILE.png. Run an interrupted command
again, and it goes on from the checkpoint.
"""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from sparring.bots.champion.training.settings import Against, TrainingSettings
from sparring.core.errors import InputError, require
from sparring.tools.common import arguments
from sparring.tools.common.output import progress_bar

ROSTER = ("ZEN",) * 5 + ("GARNET", "LUD", "NEZ") * 2 + ("KESTREL", "BASALT")
_FLAGS = {
    "updates": ("N", "batches to play and learn from"),
    "batch": ("N", "samples in a batch"),
    "seed": ("S", "one seed gives one result on one machine, with up to 3 workers"),
}
LEAST_TORCH = "2.13"
log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    arguments.add_out_argument(parser, "FILE", "default: champion.npz")
    usage = "repeat a name to train it more (default: all in --data, or ours and the official)"
    parser.add_argument("--character", nargs="+", metavar="NAME", help=usage)
    parser.add_argument("--data", type=Path, metavar="DIR", help="a folder for each character")
    usage = "the rule set whose official tables are trained on (default: 4.5)"
    parser.add_argument("--rules", default="4.5", metavar="4.5|7.1", help=usage)
    parser.add_argument("--start", metavar="FILE", help="weights to start from, or `shipped`")
    usage = "mcts trains only speedruns, and start an exploiter of --start (default: league)"
    parser.add_argument("--against", choices=get_args(Against), help=usage)
    arguments.add_settings_arguments(parser, TrainingSettings(), _FLAGS)
    arguments.add_workers_argument(parser)
    parser.add_argument("--cpu", action="store_true", help="learn there even if there is a GPU")


def run(args: Namespace) -> int:
    """Train, or go on training."""
    settings = TrainingSettings(**arguments.given(args, [*_FLAGS, "against"]))
    if args.against == "start" and not args.start:
        raise InputError("An exploiter needs weights to play: give --start FILE, or shipped.")
    require("train", "torch", "matplotlib")
    _check_torch()

    from sparring.bots.champion.training.learner import best_device
    from sparring.bots.champion.training.plot import plot_history
    from sparring.bots.champion.training.run import Training
    from sparring.bots.champion.weights import KIND, SHIPPED, load_weights
    from sparring.core.pool import checked_workers
    from sparring.fightingice.characters.roster import character_folders, find_tables, folders_in
    from sparring.tools.common.out_files import check_out, head_of, model_path

    known = character_folders(version=args.rules)
    names = list(folders_in(args.data)) if args.data else [it for it in ROSTER if it in known]
    roster = [find_tables(name, args.data, args.rules) for name in args.character or names]
    start_file = SHIPPED if args.start == "shipped" else args.start and Path(args.start)
    start = load_weights(start_file) if start_file else None
    usual = Path("champion.npz")
    unfinished = Path(f"{usual}.checkpoint").exists()
    out = model_path(args.out or (usual if unfinished else None), usual.name, KIND, args.force)
    if start_file and out.exists() and out.samefile(start_file):
        raise InputError(f"Going on from a checkpoint needs {out} unchanged: choose another --out.")
    plot = out.with_name(f"{out.name}.png")
    # A plot is only ever saved after the weights, or their checkpoint.
    begun = out.exists() or out.with_name(f"{out.name}.checkpoint").exists()
    check_out(
        plot, "plot of this run", lambda it: begun and b"Matplotlib" in head_of(it), args.force
    )
    device = "cpu" if args.cpu else best_device()
    training = Training(settings, roster, start, out, checked_workers(args.workers), device)
    done = training.state.update
    if done:
        log.info("Going on from update %s.", f"{done:,}")
    log.info("Characters: %s.", ", ".join(dict.fromkeys(tables.name for tables in roster)))
    # It would ask for an archive for each character, and is a rival without one too.
    logging.getLogger("sparring.bots.action_sequence").setLevel(logging.ERROR)
    try:
        with progress_bar(f"Training on {device}", settings.updates, done) as advance:
            training.run(lambda: advance(1), lambda: plot_history(training.state.history, plot))
    except KeyboardInterrupt:
        if training.checkpoint.exists():
            log.info("Run the same command again to go on from %s.", training.checkpoint)
        raise
    style = ",style=speedrunning" if settings.against == "mcts" else ""
    print(f"Play it as champion:weights={out}{style}")
    return 0


def _check_torch() -> None:
    """Refuse a torch that is too old, which another extra may have installed."""
    import torch

    if torch.__version__ < LEAST_TORCH:  # torch compares these as versions
        raise InputError(f"This needs torch {LEAST_TORCH}, not {torch.__version__}: upgrade it.")
