"""Running events and tournaments into results folders."""

import logging
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from sparring.core import Game, InputError
from sparring.core.event import Event
from sparring.core.pool.cluster import Cluster
from sparring.core.pool.pins import Pins, pinning
from sparring.core.registry import installed
from sparring.core.runner import play
from sparring.core.store import Store, read_store, write_store
from sparring.core.store.database import DATABASE
from sparring.core.store.games_csv import (
    GAMES_CSV,
    WITHDRAWN_CSV,
    write_games_csv,
    write_withdrawn_csv,
)
from sparring.core.tournaments import Stage
from sparring.core.tournaments.standings import all_series
from sparring.core.tournaments.summaries import Summary, summarise
from sparring.tools.common.out_files import head_of
from sparring.tools.common.output import progress_bar
from sparring.tools.debugging.single_game import play_at_terminal, wants_terminal
from sparring.tools.report.pages import is_report, write_overall_report, write_report

RESULTS = Path("results")
BOT_LOG = "bots.log"
REPORT = "report.html"
log = logging.getLogger(__name__)


def new_results_folder() -> Path:
    """Make a folder that no other run has, named by the time."""
    stamp = time.strftime("%Y-%m-%d-%H%M%S")
    for attempt in count(1):
        folder = RESULTS / (stamp if attempt == 1 else f"{stamp}-{attempt}")
        with suppress(FileExistsError):
            folder.mkdir(parents=True)
            break
    return folder


def check_results_folder(folder: Path) -> None:
    """Raise an InputError if a run into `folder` would change a file that no run made."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file: --out takes a folder.")
    resumed = (folder / DATABASE).exists()

    def lists_games(file: Path) -> bool:
        return resumed and head_of(file).startswith(b"number,p1,p2,seed,")

    is_ours: dict[str, Callable[[Path], bool]] = {
        GAMES_CSV: lists_games,
        WITHDRAWN_CSV: lists_games,
        BOT_LOG: lambda file: resumed,
        REPORT: is_report,
    }
    for name, test in is_ours.items():
        if (file := folder / name).exists() and not (file.is_file() and test(file)):
            raise InputError(
                f"{file} exists already, and is not from these results:"
                " move it, or choose a new --out folder."
            )


def labels_in(folder: Path) -> set[str]:
    """The entrants of the tournament that a results folder holds, if it holds one."""
    for file in [*folder.glob(DATABASE), *sorted(folder.glob(f"*/{DATABASE}"))][:1]:
        with read_store(file) as store:
            return {entrant.label for entrant in store.event.entrants}
    return set()


def run_tournament(
    stages: Sequence[Stage],
    folder: Path,
    workers: int | None = None,
    cluster: str | Cluster | None = None,
    replace: Collection[str] = (),
) -> list[Summary]:
    """Play what the folder lacks, and write the reports. Several leagues get a folder each.

    Bots may join or leave the folder's event. The labels in `replace` may be new versions.
    """

    def run(stage: Stage, place: Path, pins: Pins | None = None) -> Summary:
        with run_event(
            stage.event, place, workers, cluster, stage.name, pins, grow=True, replace=replace
        ) as store:
            game = installed().game(store.event.game, store.event.settings)
            return write_stage_report(stage, store, game, has_overall=len(stages) > 1)

    try:
        if len(stages) == 1:
            return [run(stages[0], folder)]
        resumed = any((folder / stage.name / DATABASE).exists() for stage in stages)
        if (folder / DATABASE).exists() or ((folder / REPORT).exists() and not resumed):
            raise InputError(f"{folder} holds other results: choose a new --out folder.")
        for place in folder, *(folder / stage.name for stage in stages):
            check_results_folder(place)
        with pinning(it for stage in stages for it in stage.event.entrants) as pins:
            summaries = [run(stage, folder / stage.name, pins) for stage in stages]
    except KeyboardInterrupt:
        log.info("To play the rest, run the same command with --out %s", folder)
        raise
    write_overall_report(folder / REPORT, stages[0].event.game, summaries)
    return summaries


def write_stage_report(
    stage: Stage, store: Store, game: Game, has_overall: bool = False
) -> Summary:
    """Summarise one league's results, and write its report beside them."""
    played = all_series(store)
    summary = summarise(stage, store, game, played)
    write_report(store.path.parent / REPORT, summary, store, game, played, has_overall=has_overall)
    return summary


@contextmanager
def run_event(
    event: Event,
    folder: Path,
    workers: int | None = None,
    cluster: str | Cluster | None = None,
    title: str = "Playing",
    pins: Pins | None = None,
    grow: bool = False,
    replace: Collection[str] = (),
) -> Iterator[Store]:
    """Play the games that the folder lacks, write games.csv, and give the results."""
    check_results_folder(folder)
    with write_store(folder, event, [GAMES_CSV, REPORT], grow, replace) as store:
        if done := len(store):
            log.info("Resuming: %s has %d of the %d games.", folder, done, event.total)
        left, log_file = store.missing(), folder / BOT_LOG
        games = play(
            store.event, left, workers=workers, log_file=log_file, cluster=cluster, pins=pins
        )
        stopped = None
        with closing(games), progress_bar(title, event.total, done) as advance:
            for results in games:
                if wants_terminal(store.event, results):
                    stopped = results[0]
                    break
                store.add(results)
                advance(len(results))
        if stopped:
            store.add([play_at_terminal(store.event, stopped)])
        write_games_csv(store, folder / GAMES_CSV)
        write_withdrawn_csv(store, folder / WITHDRAWN_CSV)
        yield store
