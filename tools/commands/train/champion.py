"""Learn the fighting `champion` by self-play, or against any bots.

examples:
  sparring train champion --data my_tables --start shipped --updates 300 --out mine.npz
  sparring tournament --data my_tables --bots champion:weights=mine.npz champion
  sparring train champion --start shipped --against league rival.py:Rival --character NEZ:7.1

Every two minutes it writes FILE, FILE.checkpoint and a plot, FILE.png. Run an interrupted command
again, and it goes on from the checkpoint.
"""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from sparring.bots.champion.training.settings import LEAGUE, START, STYLES, TrainingSettings
from sparring.core.errors import InputError, require
from sparring.tools.common import arguments
from sparring.tools.common.output import progress_bar

if TYPE_CHECKING:
    from sparring.bots.champion.training.randomisation import Roster

ROSTER = (
    *["ZEN:4.5"] * 7,
    *["GARNET:7.1", "NEZ:7.1"] * 4,
    *("GARNET:4.5", "LUD:4.5", "LUD:7.1", "KESTREL", "BASALT"),
)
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
    usage = "repeat one to train it more (default: all in --data, or ours and the official)"
    parser.add_argument("--character", nargs="+", metavar="NAME[:RULES]", help=usage)
    parser.add_argument("--data", type=Path, metavar="DIR", help="a folder for each character")
    usage = "the rule set of characters that name none (default: both, on 4.5's tables)"
    parser.add_argument("--rules", metavar="4.5|7.1", help=usage)
    parser.add_argument("--start", metavar="FILE", help="weights to start from, or `shipped`")
    usage = f"any bots, `{START}` to exploit --start, or `{LEAGUE}` for self-play (the default)"
    parser.add_argument("--against", nargs="+", metavar="BOT", help=usage)
    usage = "the styles to learn (default: all, but mostly standard)"
    parser.add_argument("--style", nargs="+", choices=STYLES, help=usage)
    arguments.add_settings_arguments(parser, TrainingSettings(), _FLAGS)
    arguments.add_workers_argument(parser)
    parser.add_argument("--cpu", action="store_true", help="learn there even if there is a GPU")


def run(args: Namespace) -> int:
    """Train, or go on training."""
    settings = TrainingSettings(
        **arguments.given(args, _FLAGS),
        against=tuple(args.against or [LEAGUE]),
        style=tuple(args.style or ()),
    )
    if START in settings.against and not args.start:
        raise InputError("An exploiter needs weights to play: give --start FILE, or shipped.")
    require("train", "torch", "matplotlib")
    _check_torch()

    from sparring.bots.champion.training.plot import plot_history
    from sparring.bots.champion.training.run import Training
    from sparring.bots.champion.weights import KIND, SHIPPED, load_weights
    from sparring.bots.common.devices import best_device
    from sparring.core.pool import checked_workers
    from sparring.tools.common.out_files import check_out, head_of, model_path

    roster = _roster(args)
    _check_bots(settings)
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
    log.info("Characters: %s.", ", ".join(dict.fromkeys(map(str, roster))))
    try:
        with progress_bar(f"Training on {device}", settings.updates, done) as advance:
            training.run(lambda: advance(1), lambda: plot_history(training.state.history, plot))
    except KeyboardInterrupt:
        if training.checkpoint.exists():
            log.info("Run the same command again to go on from %s.", training.checkpoint)
        raise
    style = f",style={settings.style[0]}" if settings.style else ""
    print(f"Play it as champion:weights={out}{style}")
    return 0


def _roster(args: Namespace) -> "Roster":
    """The characters that the flags name, or else those of ROSTER that are installed."""
    from sparring.bots.champion.training.randomisation import RosterEntry
    from sparring.fightingice.characters.roster import character_folders, find_tables, folders_in
    from sparring.fightingice.versions import VERSIONS

    roster, named = [], args.character or (args.data and folders_in(args.data))
    for each in named or ROSTER:
        name, _, rules = each.partition(":")
        version = rules or args.rules
        if named or (
            args.rules in {None, version} and name in character_folders(None, version or "4.5")
        ):
            tables = find_tables(name, args.data, version or "4.5")
            roster.append(RosterEntry(tables, version and VERSIONS[version].rule_set))
    return roster


def _check_bots(settings: TrainingSettings) -> None:
    """Refuse an opponent that cannot be loaded now, and not when it is first drawn."""
    from sparring.core.registry import installed

    for name in settings.against:
        if name not in {LEAGUE, START} and not installed().player(name, "fightingice").bot:
            raise InputError(
                f"{name} runs only inside its engine, so it cannot be trained against."
            )


def _check_torch() -> None:
    """Refuse a torch that is too old, which another extra may have installed."""
    import torch

    if torch.__version__ < LEAST_TORCH:  # torch compares these as versions
        raise InputError(f"This needs torch {LEAST_TORCH}, not {torch.__version__}: upgrade it.")
