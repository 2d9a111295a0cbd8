"""A plot of a training run's progress."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from sparring.bots.tuned_llm.training.run import Score
from sparring.core import replacing


def plot_scores(scores: Sequence[Score], path: Path) -> None:
    """Plot the rounds won against each opponent, the lead in HP, and the loss."""
    figure = Figure(figsize=(14, 5), layout="constrained")
    wins, leads, losses = figure.subplots(1, 3)
    for name in dict.fromkeys(name for score in scores for name in score.wins):
        played = [score for score in scores if name in score.wins]
        wins.plot([it.step for it in played], [it.wins[name] for it in played], ".-", label=name)
    wins.set(title="Share of rounds won", xlabel="step", ylim=(0, 1.02))
    steps = [score.step for score in scores]
    leads.plot(steps, [score.lead for score in scores], ".-")
    leads.set(title="Mean lead in HP, which picks the model", xlabel="step")
    losses.plot(steps, [score.divergence for score in scores], ".-")
    losses.set(title="Divergence from the teacher, in nats", xlabel="step")
    if scores:
        figure.legend(loc="outside lower center", ncols=3, fontsize="small")
    with replacing(path) as draft:
        figure.savefig(draft, dpi=90)
