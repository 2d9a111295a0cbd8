"""Running an event into a results folder."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from sparring.core.event import Event
from sparring.core.games_csv import GAMES_CSV, write_games_csv
from sparring.core.pool import play_games
from sparring.core.store import Store, write_store
from sparring.tools.output import progress_bar

RESULTS = Path("results")
BOT_LOG = "bots.log"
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


@contextmanager
def run_event(event: Event, folder: Path, workers: int | None = None) -> Iterator[Store]:
    """Play the games that the folder lacks, write its files, and give its results."""
    with write_store(folder, event, outputs=[GAMES_CSV]) as store:
        if done := len(store):
            log.info("Resuming: %s has %d of the %d games.", folder, done, event.total)
        games = play_games(event, store.missing(), workers=workers, log_file=folder / BOT_LOG)
        try:
            with closing(games), progress_bar("Playing", event.total, done) as advance:
                for results in games:
                    store.add(results)
                    advance(len(results))
        except KeyboardInterrupt:
            log.info("To play the rest, run the same command with --out %s", folder)
            raise
        write_games_csv(store, folder / GAMES_CSV)
        yield store
