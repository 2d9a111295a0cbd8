"""An evolution as the user sees it."""

import logging
from pathlib import Path

from sparring.bots.action_sequence.archive import Archive, read_archive
from sparring.bots.action_sequence.evolve import EvolutionPlan, checkpoint_of, evolve
from sparring.core.errors import InputError
from sparring.core.pool.cluster import Cluster
from sparring.tools.common.output import print_table, progress_bar

log = logging.getLogger(__name__)


def is_archive(file: Path) -> bool:
    """Whether a file is an archive. A damaged one is not, as it may hold someone's edits."""
    try:
        read_archive(file)
    except InputError:
        return False
    return True


def evolve_with_progress(
    plan: EvolutionPlan, out: Path, workers: int | None, cluster: Cluster | None
) -> Archive:
    """Run `evolve` under a progress bar."""
    with progress_bar("Evolving", plan.settings.generations, relative=False) as show:
        try:
            return evolve(plan, out, workers=workers, cluster=cluster, on_generation=show)
        except KeyboardInterrupt:
            if checkpoint_of(out).exists():
                log.info("To go on, run the same command again.")
            raise


def print_archive(archive: Archive, file: Path) -> None:
    """Print an archive's sequences, and how to play them."""
    rows = (
        ("chosen" * (each in archive.chosen), " ".join(each.actions), f"{each.fitness:.1f}")
        for each in (*archive.chosen, *archive.others)
    )
    print_table(["", "Sequence", "Fitness"], rows, text_columns=2)
    if not archive.chosen:
        log.warning("No sequence has a positive fitness, so none is chosen.")
    method = "method=improved," if archive.settings.method == "improved" else ""
    print(f"\nSaved for {archive.character}. Play it as action-sequence:{method}archive={file}")
