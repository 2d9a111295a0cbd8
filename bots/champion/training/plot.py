"""A plot of a training run's progress."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure

from sparring.bots.champion.training.checkpoint import Metrics
from sparring.bots.champion.training.league import SPEEDRUN
from sparring.bots.champion.training.run import ENTROPY
from sparring.core import replacing

_POINTS = 60


def plot_history(history: Sequence[Metrics], path: Path) -> None:
    """Plot the win rate against each kind of opponent, the speedrun time and the entropy."""
    figure = Figure(figsize=(12, 3.6), layout="constrained")
    wins, seconds, entropy = figure.subplots(1, 3)
    span = max(len(history) // _POINTS, 1)
    for name in sorted({name for figures in history for name in figures}):
        groups = defaultdict(list)
        for update, figures in enumerate(history):
            if name in figures:
                groups[min((update // span + 1) * span, len(history))].append(figures[name])
        axes = {SPEEDRUN: seconds, ENTROPY: entropy}.get(name, wins)
        axes.plot(list(groups), list(map(fmean, groups.values())), ".-", label=name, markersize=2)
    wins.set(title="Share of rounds won against", xlabel="update", ylim=(0, 1.02))
    if wins.lines:
        wins.legend(loc="lower right", fontsize="small")
    seconds.set(title="Seconds to knock out mcts", xlabel="update", ylim=(0, None))
    entropy.set(title="Entropy of a choice, in nats", xlabel="update", ylim=(0, None))
    with replacing(path) as draft:
        figure.savefig(draft, dpi=90)
