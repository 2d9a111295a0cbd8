"""The experiment of Kim et al. (GECCO 2019), section 3."""

import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist, fmean
from typing import Any, NamedTuple

from sparring.bots.action_sequence.archive import Archive, read_archive
from sparring.bots.action_sequence.evolve import EvolutionPlan, plan_evolution
from sparring.bots.action_sequence.settings import Settings
from sparring.core.errors import InputError
from sparring.core.event import Entrant, plan_event
from sparring.core.pool import checked_workers
from sparring.plugins.fightingice import GAME
from sparring.tools.common.output import print_table
from sparring.tools.papers.action_sequence.evolving import evolve_with_progress
from sparring.tools.runs import check_results_folder, new_results_folder, run_event

PAPER_WIN_RATE = 0.99
PAPER_WINNERS = 4
BASELINE = Entrant("mcts", "mcts")
ARCHIVE = "archive.json"
ALONE, TOGETHER = "alone", "together"
log = logging.getLogger(__name__)


class ExperimentSize(NamedTuple):
    """How much to play."""

    evolution: dict[str, Any]
    """Changes to the paper's settings."""
    rounds: int
    """The rounds in each match against the baseline."""


FULL = ExperimentSize({}, 100)
QUICK = ExperimentSize({"generations": 4, "rounds": 2, "keep": 2}, 4)


@dataclass(frozen=True)
class PaperMatch:
    """Some sequences, mounted, against the baseline."""

    mounted: tuple[str, ...]
    """The first gene of each mounted sequence."""
    leads: tuple[int, ...]
    """The lead in HP at the end of each round."""

    @property
    def won(self) -> int:
        """The number of rounds won."""
        return sum(lead > 0 for lead in self.leads)

    @property
    def lost(self) -> int:
        """The number of rounds lost."""
        return sum(lead < 0 for lead in self.leads)

    def summary(self) -> dict[str, Any]:
        """The match's figures, for `--json`. A draw counts as not won."""
        return {
            "mounted": self.mounted,
            "rounds": len(self.leads),
            "won": self.won,
            "lost": self.lost,
            "win_rate": self.won / len(self.leads),
            "interval": wilson_interval(self.won, len(self.leads)),
            "mean_lead": fmean(self.leads),
        }


@dataclass(frozen=True)
class SequenceFindings:
    """All that the experiment measured."""

    folder: Path
    archive: Archive
    alone: list[PaperMatch]
    """In the order of `archive.chosen`."""
    together: PaperMatch

    def summary(self) -> dict[str, Any]:
        """For `--json`."""
        return {
            "character": self.archive.character,
            "seed": self.archive.settings.seed,
            "chosen": self.archive.chosen,
            "alone": [match.summary() for match in self.alone],
            "winners": sum(match.won > match.lost for match in self.alone),
            "together": self.together.summary(),
            "paper": {"winners": PAPER_WINNERS, "win_rate": PAPER_WIN_RATE},
        }


def wilson_interval(won: int, played: int) -> tuple[float, float]:
    """The 95% score interval of a win rate."""
    z = NormalDist().inv_cdf(0.975)
    spread = z * math.sqrt(won * (played - won) / played + z * z / 4)
    low, high = ((won + z * z / 2 + sign * spread) / (played + z * z) for sign in (-1, 1))
    return max(low, 0), min(high, 1)


def reproduce(
    size: ExperimentSize,
    seed: int,
    options: Mapping[str, Any],
    folder: Path | None,
    workers: int | None,
) -> SequenceFindings:
    """Run whatever part of the experiment the folder lacks. `options` are the fighting game's."""
    workers = checked_workers(workers)
    if len(options.get("character", ())) > 1:
        raise InputError("Give one character: both sides of the experiment play it.")
    plan = plan_evolution(Settings(seed=seed, **size.evolution), options)
    folder = folder or new_results_folder()
    for part in ALONE, TOGETHER:
        check_results_folder(folder / part)
    log.info("Results go to %s. To resume, add: --out %s", folder, folder)
    archive = _archive_in(folder / ARCHIVE, plan, workers)
    if not archive.chosen:
        raise InputError(f"No sequence beat the random bot as {archive.character}: none to mount.")

    def against_baseline(part: str, mounts: Mapping[str, tuple[str, ...]]) -> list[PaperMatch]:
        file = str(folder / ARCHIVE)
        entrants = [
            Entrant(label, "action-sequence", {"archive": file, "only": "+".join(firsts)})
            for label, firsts in mounts.items()
        ]
        event = plan_event(
            GAME,
            [BASELINE, *entrants],
            options={**options, "rounds": 1},
            pairs=[(0, place) for place in range(1, len(entrants) + 1)],
            games=size.rounds,
            seed=seed,
        )
        leads: dict[str, list[int]] = {label: [] for label in mounts}
        with run_event(event, folder / part, workers) as store:
            for result in store.results():
                if result.ending != "normal":
                    raise InputError(f"{result.culprit} forfeited a round:\n{result.detail}")
                ours = int(result.p1 == BASELINE.label)
                hp = result.rounds[0].points
                leads[(result.p1, result.p2)[ours]].append(hp[ours] - hp[1 - ours])
        return [PaperMatch(firsts, tuple(leads[label])) for label, firsts in mounts.items()]

    alone = against_baseline(ALONE, {each.actions[0]: each.actions[:1] for each in archive.chosen})
    # A game's seed comes from the labels, so these rounds are fresh.
    (together,) = against_baseline(TOGETHER, {"together": winners_of(alone)})
    return SequenceFindings(folder, archive, alone, together)


def winners_of(alone: list[PaperMatch]) -> tuple[str, ...]:
    """The first genes that won more rounds than they lost; if none did, the nearest one."""
    winners = [match for match in alone if match.won > match.lost]
    nearest = max(alone, key=lambda match: match.won - match.lost)
    return tuple(match.mounted[0] for match in winners or [nearest])


def print_findings(findings: SequenceFindings) -> None:
    """Print our figures beside the paper's."""
    summary = findings.summary()
    rows = [
        (" ".join(sequence.actions), f"{sequence.fitness:.1f}", *_cells(match))
        for sequence, match in zip(findings.archive.chosen, findings.alone, strict=True)
    ]
    rows.append(
        (f"Fresh rounds: {' + '.join(findings.together.mounted)}", "", *_cells(findings.together))
    )
    print_table(["Mounted against mcts", "Fitness", "Won", "Lost", "Mean HP lead"], rows)
    together = summary["together"]
    low, high = together["interval"]
    print(
        f"\n{summary['winners']} of {len(findings.alone)} sequences beat mcts alone"
        f" as {findings.archive.character}. The paper: {PAPER_WINNERS} of 8.\n"
        f"{'Together they' if summary['winners'] > 1 else 'The best one'} won"
        f" {together['win_rate']:.0%} of {together['rounds']} fresh rounds"
        f" (95% interval {low:.0%} to {high:.0%}). The paper: {PAPER_WIN_RATE:.0%}."
    )


def _cells(match: PaperMatch) -> tuple[int, int, str]:
    return match.won, match.lost, f"{fmean(match.leads):+.0f}"


def _archive_in(file: Path, plan: EvolutionPlan, workers: int) -> Archive:
    if not file.exists():
        return evolve_with_progress(plan, file, workers, None)
    archive = read_archive(file)
    if not plan.made(archive):
        raise InputError(
            f"{file.parent} holds another experiment, on the archive of `{archive.command}`."
            " Give the same flags as then, or another --out."
        )
    return archive
