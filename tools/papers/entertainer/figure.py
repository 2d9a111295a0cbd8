"""The paper's Figure 1."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from sparring.tools.common.out_files import save_figure
from sparring.tools.papers.entertainer.findings import PAPER_SHARES
from sparring.tools.papers.entertainer.paper import Runs

PANELS = {"(a) Rewards": ("R1", "R2"), "(b) Opponents": ("O1", "O2"), "(c) No learning": ("pr",)}
ROWS = {"both": "Both colours", "white": "White only"}
STYLES = ("#1f6fb2", "o"), ("#d9822b", "s"), ("#3a9a5c", "^")


def draw_figure_1(runs: Runs, file: Path) -> None:
    """The three panels over both colours, and below them for White alone."""
    figure = Figure(figsize=(10.5, 6.2), layout="constrained")
    grid = figure.subplots(len(ROWS), len(PANELS), sharex=True, sharey=True)
    for row, (colour, words) in zip(grid, ROWS.items(), strict=True):
        for axes, (title, rivals) in zip(row, PANELS.items(), strict=True):
            for player, (ink, marker) in zip(("proposed", *rivals), STYLES, strict=False):
                curve = np.mean([run.cumulative for run in runs[player][colour]], axis=0)
                axes.plot(curve, color=ink, marker=marker, markersize=3, label=player)
            axes.plot((0, 2, 4), [*PAPER_SHARES.values()], "kx", label="proposed, in the paper")
            axes.set(title=f"{title}, {words.lower()}", ylim=(0, 102), xticks=range(0, 17, 2))
            axes.grid(alpha=0.25)
            axes.legend(loc="lower right", frameon=False)
    figure.supxlabel("Difference in discs")
    figure.supylabel("Games within that difference (%)")
    save_figure(figure, file)
