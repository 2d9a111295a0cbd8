"""What the runs add up to, and which of the paper's claims that bears out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Self

from sparring.tools.common.output import print_table
from sparring.tools.papers.entertainer.paper import Runs
from sparring.tools.papers.entertainer.review import COLOURS, Closeness

PAPER_SHARES = {"ties": 50.0, "under_3": 88.0, "under_5": 95.0}
PAPER_NEGLIGENCE = 0.0464
RIVALS = ("R1", "R2", "O1", "O2", "pr")
READINGS = {"negligence_at_once": "right after the move", "negligence_in_the_end": "in the end"}
ABOUT = 5.0
"""The paper's shares are "about" so much: this many points fewer still count."""


@dataclass(frozen=True)
class Estimate:
    """A figure over a player's runs."""

    mean: float
    deviation: float
    """The standard deviation of one run."""
    error: float
    """The standard error of the mean."""

    @classmethod
    def of(cls, runs: list[Closeness], figure: str) -> Self:
        """Estimate one field of Closeness from the runs."""
        values = [getattr(run, figure) or 0.0 for run in runs]
        deviation = stdev(values) if len(values) > 1 else 0.0
        return cls(fmean(values), deviation, deviation / math.sqrt(len(values)))


@dataclass(frozen=True)
class EntertainerFindings:
    """The experiment's result."""

    figures: dict[str, dict[str, dict[str, Estimate]]]
    """By colour, player and figure."""
    claims: dict[str, dict[str, str]]
    """By claim and colour: `holds`, `fails` or `not shown`."""

    @classmethod
    def of(cls, runs: Runs) -> Self:
        """Average the runs, and judge the claims."""
        names = (*PAPER_SHARES, *READINGS)
        figures = {
            colour: {
                player: {name: Estimate.of(own[colour], name) for name in names}
                for player, own in runs.items()
            }
            for colour in COLOURS
        }
        claims: dict[str, dict[str, str]] = {}
        for colour, players in figures.items():
            for claim, verdict in _judge(players):
                claims.setdefault(claim, {})[colour] = verdict
        return cls(figures, claims)

    def show(self) -> None:
        """Print a table for each colour, and one of the claims."""
        paper = ["the paper", *(f"{it:.0f}" for it in PAPER_SHARES.values()), PAPER_NEGLIGENCE, ""]
        for colour, players in self.figures.items():
            rows = [
                [
                    player,
                    *(_share(figures[name]) for name in PAPER_SHARES),
                    *(f"{figures[name].mean:.3f}" for name in READINGS),
                ]
                for player, figures in players.items()
            ]
            title = "Both colours" if colour == "both" else f"{colour.title()} only"
            headers = [title, "Ties %", "Under 3", "Under 5", "Negligence at once", "in the end"]
            print_table(headers, [paper, *rows])
            print()
        verdicts = [(claim, *by_colour.values()) for claim, by_colour in self.claims.items()]
        print_table(["The paper's claim", *map(str.title, COLOURS)], verdicts, text_columns=4)
        print("\nIn brackets: the standard deviation of one run.")


def _share(estimate: Estimate) -> str:
    return f"{estimate.mean:.1f}" + (f" ({estimate.deviation:.1f})" if estimate.deviation else "")


def _judge(players: dict[str, dict[str, Estimate]]) -> Iterator[tuple[str, str]]:
    """Each claim, with its verdict. A difference counts if it is over two standard errors."""
    proposed = players["proposed"]
    reached = all(
        proposed[name].mean + max(ABOUT, 2 * proposed[name].error) >= share
        for name, share in PAPER_SHARES.items()
    )
    yield "About 50 / 88 / 95%", "holds" if reached else "fails"
    for rival in RIVALS:
        signs = {_compare(proposed[name], players[rival][name]) for name in PAPER_SHARES}
        verdict = "fails" if -1 in signs else "holds" if signs == {1} else "not shown"
        yield f"Better than {rival} on all three", verdict
    for name, when in READINGS.items():
        higher = _compare(proposed[name], Estimate(PAPER_NEGLIGENCE, 0, 0)) == 1
        verdict = "holds" if proposed[name].mean <= PAPER_NEGLIGENCE else "not shown"
        yield f"Seldom negligent, by discs {when}", "fails" if higher else verdict


def _compare(one: Estimate, other: Estimate) -> int:
    lead, noise = one.mean - other.mean, 2 * math.hypot(one.error, other.error)
    return (lead > noise) - (lead < -noise)
