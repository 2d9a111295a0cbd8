"""Fine-tune a causal language model to fight, for the bot `tuned-llm`.

examples:
  sparring train llm --model HuggingFaceTB/SmolLM2-135M-Instruct --layers 3 --out my_model
  sparring tournament --bots tuned-llm:model=my_model mcts --character GARNET --rules 7.1
  sparring train llm --dataset 100000 --character NEZ:zoning --out my_data

It keeps the model that played best, a checkpoint and a plot in DIR. Run an interrupted command
again, and it goes on from the checkpoint.
"""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from sparring.bots.tuned_llm.recipe import Recipe
from sparring.bots.tuned_llm.training.settings import POOL, TrainingSettings
from sparring.core import Fault, Player
from sparring.core.errors import InputError, require
from sparring.tools.common import arguments
from sparring.tools.common.output import print_json, progress_bar

if TYPE_CHECKING:
    from sparring.bots.tuned_llm.training.games import Role

ROLES = "GARNET:rushdown", "NEZ:zoning"
PLOT = "progress.png"
_DATASET_GAMES = 40
_MODEL_FLAGS = {
    "layers": ("N", "keep only the model's first N layers, or all with 0"),
    "prune": ("UNITS", "keep only the first layer's attention, and this many units of each MLP"),
    "lora": ("RANK", "train LoRA adapters of this rank, or the layers themselves with 0"),
    "latency": ("FRAMES", "how long the model will take to answer"),
}
_FLAGS = {
    "teacher": ("BOT", "any bot; the champion teaches its policy's probabilities"),
    "steps": ("N", "batches to learn from"),
    "minutes": ("M", "train for this long, in place of --steps"),
    "batch": ("N", "states in a batch"),
    "rate": ("R", "the learning rate, as a share of each weight's size"),
    "reuse": ("N", "how often each state is learnt from, on average"),
    "rounds": ("N", "rounds to play for each of the five scores"),
    "seed": ("S", "one seed gives one result on one machine's CPU"),
}
log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("--model", metavar="NAME", help="a name on Hugging Face, or a folder")
    usage = "only write N examples of the teacher's play, for another fine-tuning tool"
    task.add_argument("--dataset", type=int, metavar="N", help=usage)
    arguments.add_out_argument(parser, "DIR", "a new folder, or one to resume (default: tuned-llm)")
    usage = f"what to play (default: {' '.join(ROLES)})"
    parser.add_argument("--character", nargs="+", metavar="NAME[:STYLE]", help=usage)
    parser.add_argument("--data", type=Path, metavar="DIR", help="a folder for each character")
    parser.add_argument("--rules", default="7.1", choices=["4.5", "7.1"], help="default: 7.1")
    usage = "the opponents; repeat one to meet it more (default: champions, mcts and random)"
    parser.add_argument("--against", nargs="+", metavar="BOT", help=usage)
    arguments.add_settings_arguments(parser, Recipe("", ()), _MODEL_FLAGS)
    arguments.add_settings_arguments(parser, TrainingSettings(), _FLAGS)
    arguments.add_workers_argument(parser)
    parser.add_argument("--cpu", action="store_true", help="learn there even if there is a GPU")
    arguments.add_json_argument(parser)


def run(args: Namespace) -> int:
    """Train, go on training, or write a data set."""
    settings = TrainingSettings(
        **arguments.given(args, _FLAGS), against=tuple(args.against or POOL)
    )
    names = (it if ":" in it else f"{it}:standard" for it in args.character or ROLES)
    folder = args.model and Path(args.model).is_dir()
    base = str(Path(args.model).absolute()) if folder else args.model or ""
    shape = arguments.given(args, _MODEL_FLAGS)
    recipe = Recipe(base, tuple(dict.fromkeys(names)), **shape)
    out = args.out or Path("tuned-llm")
    advisors: list[object] = []  # a compiled teacher is valid only while its advisor lives
    roles = [_role(name, settings.teacher, args, advisors) for name in recipe.roles]
    opponents = [(name, _player(name)) for name in settings.against]
    try:
        if args.model:
            _train(recipe, settings, roles, opponents, out, args)
        else:
            _write_dataset(recipe, settings, roles, opponents, out, args)
    except Fault as fault:
        raise InputError(f"A teacher or opponent failed ({fault.ending}): {fault.detail}") from None
    return 0


def _train(
    recipe: Recipe,
    settings: TrainingSettings,
    roles: "list[Role]",
    opponents: list[tuple[str, Player]],
    out: Path,
    args: Namespace,
) -> None:
    require("llm", "torch", "transformers", "peft", "matplotlib")
    import torch

    from sparring.bots.common.devices import best_device
    from sparring.bots.tuned_llm.card import CARD, CHECKPOINT, DIFFERENCE
    from sparring.bots.tuned_llm.model import FightingModel
    from sparring.bots.tuned_llm.training.plot import plot_scores
    from sparring.bots.tuned_llm.training.run import Training
    from sparring.core.pool import checked_workers

    if not (out / CHECKPOINT).exists():
        _check_out(out, [CARD, DIFFERENCE, PLOT], args.force)
    workers, device = checked_workers(args.workers), "cpu" if args.cpu else best_device()
    torch.manual_seed(settings.seed)  # for the adapters' first weights
    training = Training(
        FightingModel(recipe, device, training=True), settings, roles, opponents, out
    )
    out.mkdir(parents=True, exist_ok=True)
    progress = training.progress
    if progress.step:
        log.info("Going on from step %s.", f"{progress.step:,}")
    total = round(60 * settings.minutes) or settings.steps
    with progress_bar(f"Training on {device}", total, relative=False) as show:
        training.run(
            workers,
            lambda: show(round(training.share_done * total)),
            lambda: plot_scores(progress.scores, out / PLOT),
        )
    if args.json:
        print_json({"model": out, "best": progress.best, "scores": progress.scores})
    else:
        print(f"Step {progress.best.step:,} played best. Play it as tuned-llm:model={out}")


def _write_dataset(
    recipe: Recipe,
    settings: TrainingSettings,
    roles: "list[Role]",
    opponents: list[tuple[str, Player]],
    out: Path,
    args: Namespace,
) -> None:
    import numpy as np

    from sparring.bots.tuned_llm.training.dataset import EXAMPLES, TOKENS, write_dataset
    from sparring.bots.tuned_llm.training.games import Games

    if args.dataset < 1:
        raise InputError(f"--dataset must be 1 or more, not {args.dataset}.")
    _check_out(out, [EXAMPLES, TOKENS], args.force)
    out.mkdir(parents=True, exist_ok=True)
    games = Games(
        len(roles) * len(opponents), roles, opponents, recipe.latency, Random(settings.seed)
    )
    rng = np.random.default_rng(settings.seed)
    with progress_bar("Playing", args.dataset) as advance:
        write_dataset(games, recipe.roles, args.dataset, out, rng, advance)
    print(f"Wrote {out / EXAMPLES}. Add the tokens in {out / TOKENS} to the model's vocabulary.")


def _check_out(out: Path, names: list[str], force: bool) -> None:
    from sparring.tools.common.out_files import check_out

    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file: name a folder with --out.")
    for name in names:
        check_out(out / name, "part of an unfinished run", lambda _: False, force)


def _role(name: str, teacher: str, args: Namespace, advisors: list[object]) -> "Role":
    """A role's rules and teacher. The champion teaches the role's style, unless it is given one."""
    from sparring.bots.champion import Advisor
    from sparring.bots.champion.bot import Champion
    from sparring.bots.tuned_llm.training.games import Role
    from sparring.fightingice import Terms, find_tables

    character, _, style = name.partition(":")
    tables = find_tables(character, args.data, args.rules)
    rules, player = Terms((tables, tables), args.rules).rules(), _player(teacher)
    if player.bot is not Champion or player.options.get("guesses"):
        return Role(name, rules, player)
    advisors.append(
        it := Advisor(player.options.get("style", style), player.options.get("weights"))
    )
    return Role(name, rules, it.teacher())


def _player(name: str) -> Player:
    from sparring.core.registry import installed

    player = installed().player(name, "fightingice")
    if not player.bot:
        raise InputError(f"{name} runs only inside its engine, so training cannot use it.")
    return player
