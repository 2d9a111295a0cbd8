"""Running events and tournaments into results folders."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from sparring.core.errors import InputError
from sparring.core.event import Event
from sparring.core.pool.cluster import Cluster
from sparring.core.pool.pins import Pins, pinning
from sparring.core.registry import installed
from sparring.core.runner import play
from sparring.core.store import Store, write_store
from sparring.core.store.database import DATABASE
from sparring.core.store.games_csv import GAMES_CSV, write_games_csv
from sparring.core.tournaments import Stage
from sparring.core.tournaments.standings import all_series
from sparring.core.tournaments.summaries import Summary, summarise
from sparring.tools.out_files import check_results_folder
from sparring.tools.output import progress_bar
from sparring.tools.report.pages import write_overall_report, write_report

RESULTS = Path("results")
BOT_LOG = "bots.log"
REPORT = "report.html"
log = logging.getLogger(__name__)


def new_results_folder() -> Path:
    """A folder that no other run has, named by the time."""
    stamp = time.strftime("%Y-%m-%d-%H%M%S")
    for attempt in count(1):
        folder = RESULTS / (stamp if attempt == 1 else f"{stamp}-{attempt}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return folder


def run_tournament(
    stages: Sequence[Stage],
    folder: Path,
    workers: int | None = None,
    cluster: str | Cluster | None = None,
) -> list[Summary]:
    """Play what the folder lacks, and write the reports. Several leagues get a folder each."""
    try:
        if len(stages) == 1:
            return [_run_stage(stages[0], folder, workers, cluster)]
        resumed = any((folder / stage.name / DATABASE).exists() for stage in stages)
        if (folder / DATABASE).exists() or ((folder / REPORT).exists() and not resumed):
            raise InputError(f"{folder} holds other results: choose a new --out folder.")
        for place in folder, *(folder / stage.name for stage in stages):
            check_results_folder(place)
        with pinning(it for stage in stages for it in stage.event.entrants) as pins:
            summaries = [_run_stage(it, folder / it.name, workers, cluster, pins) for it in stages]
    except KeyboardInterrupt:
        log.info("To play the rest, run the same command with --out %s", folder)
        raise
    write_overall_report(folder / REPORT, stages[0].event.game, summaries)
    return summaries


def _run_stage(
    stage: Stage,
    folder: Path,
    workers: int | None,
    cluster: str | Cluster | None,
    pins: Pins | None = None,
) -> Summary:
    with run_event(stage.event, folder, workers, cluster, stage.name, pins) as store:
        game = installed().game(store.event.game, store.event.settings)
        played = all_series(store)
        summary = summarise(stage, store, game, played)
        write_report(folder / REPORT, summary, store, game, played)
    return summary


@contextmanager
def run_event(
    event: Event,
    folder: Path,
    workers: int | None = None,
    cluster: str | Cluster | None = None,
    title: str = "Playing",
    pins: Pins | None = None,
) -> Iterator[Store]:
    """Play the games that the folder lacks, write games.csv, and give the results."""
    check_results_folder(folder)
    with write_store(folder, event, outputs=[GAMES_CSV, REPORT]) as store:
        if done := len(store):
            log.info("Resuming: %s has %d of the %d games.", folder, done, event.total)
        log_file = folder / BOT_LOG
        games = play(
            store.event,
            store.missing(),
            workers=workers,
            log_file=log_file,
            cluster=cluster,
            pins=pins,
        )
        with closing(games), progress_bar(title, event.total, done) as advance:
            for results in games:
                store.add(results)
                advance(len(results))
        write_games_csv(store, folder / GAMES_CSV)
        yield store
