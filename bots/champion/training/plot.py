"""A plot of a training run's progress."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure

from sparring.bots.champion.training.checkpoint import Metrics
from sparring.bots.champion.training.run import ENTROPY, EXPLOITABILITY, SECONDS
from sparring.core import replacing

_POINTS = 60


def plot_history(history: Sequence[Metrics], path: Path) -> None:
    """Plot the win rate against each kind of opponent, exploitability, speedruns and entropy."""
    figure = Figure(figsize=(14, 3.6), layout="constrained")
    wins, exploited, seconds, entropy = figure.subplots(1, 4)
    span = max(len(history) // _POINTS, 1)
    for name in sorted({name for figures in history for name in figures}):
        groups = defaultdict(list)
        for update, figures in enumerate(history):
            if name in figures:
                groups[min((update // span + 1) * span, len(history))].append(figures[name])
        axes = {EXPLOITABILITY: exploited, SECONDS: seconds, ENTROPY: entropy}.get(name, wins)
        axes.plot(list(groups), list(map(fmean, groups.values())), ".-", label=name, markersize=2)
    wins.set(title="Share of rounds won against", xlabel="update", ylim=(0, 1.02))
    if wins.lines:
        wins.legend(loc="lower right", fontsize="small")
    exploited.set(title="Share won by a fresh exploiter", xlabel="update", ylim=(0, 1.02))
    seconds.set(title="Seconds of a speedrun", xlabel="update", ylim=(0, None))
    entropy.set(title="Entropy of a choice, in nats", xlabel="update", ylim=(0, None))
    with replacing(path) as draft:
        figure.savefig(draft, dpi=90)
