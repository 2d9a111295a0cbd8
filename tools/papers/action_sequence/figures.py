"""The paper's Figure 2, and the fitness curve."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sparring.bots.action_sequence.archive import Archive
from sparring.tools.common.out_files import save_figure
from sparring.tools.papers.action_sequence.experiment import (
    PAPER_WIN_RATE,
    PaperMatch,
    SequenceFindings,
)

OURS, BASELINE, PAPER = "#1f6fb2", "#d9822b", "#777777"
SCORES, FITNESS = "figure-2.png", "fitness.png"
BAR = 0.4


def draw(findings: SequenceFindings) -> list[Path]:
    """Save both figures in the experiment's folder."""
    scores = Figure(figsize=(10.5, 4), layout="constrained")
    left, right = scores.subplots(1, 2)
    _draw_alone(left, findings.alone)
    _draw_together(right, findings.together)
    fitness = Figure(figsize=(6, 3.4), layout="constrained")
    _draw_fitness(fitness.subplots(), findings.archive)

    figures = {findings.folder / SCORES: scores, findings.folder / FITNESS: fitness}
    for file, figure in figures.items():
        for axes in figure.axes:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        save_figure(figure, file)
    return list(figures)


def _draw_alone(axes: Axes, matches: list[PaperMatch]) -> None:
    places = np.arange(len(matches))
    won, lost = [each.won for each in matches], [each.lost for each in matches]
    axes.bar_label(axes.barh(places - BAR / 2, won, BAR, color=OURS), padding=2, fontsize=8)
    axes.bar_label(axes.barh(places + BAR / 2, lost, BAR, color=BASELINE), padding=2, fontsize=8)
    axes.set_yticks(places, [each.mounted[0] for each in matches])
    axes.invert_yaxis()
    axes.set(title="Each sequence alone, by first gene", xlabel="Rounds won")
    axes.set_xlim(0, len(matches[0].leads))


def _draw_together(axes: Axes, match: PaperMatch) -> None:
    leads = np.array((0, *match.leads))
    rounds = np.arange(len(leads))
    axes.plot(rounds, np.cumsum(leads > 0), color=OURS, label="action-sequence")
    axes.plot(rounds, np.cumsum(leads < 0), color=BASELINE, label="mcts")
    axes.plot(rounds, PAPER_WIN_RATE * rounds, "--", color=PAPER, label="the paper's 99%")
    axes.set(title=f"Fresh rounds, with the best {len(match.mounted)} mounted", xlabel="Round")
    axes.set(ylabel="Rounds won so far")
    axes.legend(frameon=False)


def _draw_fitness(axes: Axes, archive: Archive) -> None:
    lines = archive.logbook
    generations = np.arange(1, len(lines) + 1)
    worst, best = [each.worst for each in lines], [each.best for each in lines]
    axes.fill_between(generations, worst, best, color=OURS, alpha=0.15, label="worst to best")
    axes.plot(generations, [each.mean for each in lines], color=OURS, label="mean")
    axes.set(title=f"Fitness as {archive.character}", xlabel="Generation")
    axes.set(ylabel=f"HP lead over {archive.settings.opponent}")
    axes.legend(frameon=False, loc="lower right", ncols=2)
