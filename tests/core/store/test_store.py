import csv
import sqlite3
from array import array
from contextlib import closing

import numpy as np
import pytest

from sparring.core import InputError, Round
from sparring.core.event import Entrant, Limits, plan_event
from sparring.core.match import Referee
from sparring.core.stats.timing import TimeHistogram, pack_times
from sparring.core.store import read_store, write_store
from sparring.core.store.games_csv import write_games_csv
from sparring.core.tournaments.standings import standings

pytestmark = pytest.mark.usefixtures("tally_installed")


def event_of(bots=("random", "random"), games=4, **settings):
    return plan_event("tally", bots, games=games, **settings)


def fill(folder, event, numbers):
    results = list(map(Referee(event).play, numbers))
    with write_store(folder, event) as store:
        store.add(results)
    return results


def test_results_come_back_as_stored(tmp_path):
    event = event_of()
    result = Referee(event).play(2)._replace(rounds=(Round((3, -4), 5),))
    with write_store(tmp_path, event) as store:
        store.add([result])
    with read_store(tmp_path) as store:
        assert (store.event, list(store.results())) == (event, [result])
        assert list(store.missing()) == [0, 1, 3]


def test_more_games_extend_an_event(tmp_path):
    fill(tmp_path, event_of(), range(4))
    with write_store(tmp_path, event_of(games=6)) as store:
        assert list(store.missing()) == [4, 5]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "seed changed from 0 to 1"),
        ({"games": 1}, "--games must be at least 2"),
        ({"options": {"turns": 3}}, "turns changed"),
        ({"limits": Limits(3)}, "limits changed"),
        ({"bots": ["random", "slow"]}, "its bots are random, random#2"),
        ({"bots": ["random", Entrant("random#2", "slow")]}, "options of random#2 changed"),
    ],
)
def test_another_event_is_refused_and_nothing_is_lost(tmp_path, change, message):
    results = fill(tmp_path, event_of(), range(2))
    with pytest.raises(InputError, match=message):
        fill(tmp_path, event_of(**change), [])
    with read_store(tmp_path) as store:
        assert (store.event, list(store.results())) == (event_of(), results)


def test_a_raised_number_of_games_can_be_taken_back(tmp_path):
    fill(tmp_path, event_of(games=1000), range(4))
    with write_store(tmp_path, event_of(games=4)) as store:
        assert list(store.missing()) == []
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("delete",)


def test_forfeits_that_look_alike_are_no_duplicates(tmp_path):
    event = event_of(games=40)
    normal = Referee(event).play(0)._replace(p1_score=1, p2_score=0)
    forfeit = normal._replace(p1_score=0, p2_score=1, ending="error", culprit=normal.p1, digest=1)
    with write_store(tmp_path, event) as store:
        store.add((forfeit if number else normal)._replace(number=number) for number in range(40))
        assert standings(store)[0].rating.low > 100


def test_a_second_runner_is_refused(tmp_path):
    with write_store(tmp_path, event_of()), pytest.raises(InputError, match="Another run"):
        fill(tmp_path, event_of(), [])


def test_someone_elses_files_are_never_overwritten(tmp_path):
    (tmp_path / "games.csv").write_text("mine")
    with (
        pytest.raises(InputError, match="exists already"),
        write_store(tmp_path, event_of(), ["games.csv"]),
    ):
        pass
    (tmp_path / "results.sqlite").write_text("mine too, and no database")
    with pytest.raises(InputError, match="no results database"):
        fill(tmp_path, event_of(), [])
    assert (tmp_path / "results.sqlite").read_text() == "mine too, and no database"


def test_a_newer_format_is_refused(tmp_path):
    fill(tmp_path, event_of(), [0])
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="format 99: upgrade"), read_store(tmp_path):
        pass


def test_a_full_disk_is_explained_and_keeps_what_was_stored(tmp_path):
    event = event_of()
    (stored,) = fill(tmp_path, event, [0])

    def overfill():
        with write_store(tmp_path, event) as store:
            store.query("PRAGMA max_page_count = 1")
            store.add([stored._replace(number=1, replay=bytes(100_000))])

    with pytest.raises(InputError, match="disk is full"):
        overfill()
    with read_store(tmp_path) as store:
        assert list(store.results()) == [stored]


def test_the_csv_is_in_schedule_order_and_names_stay_text(tmp_path):
    labels = "=cmd()", 'a,"b"\nc'
    fill(tmp_path, event_of([Entrant(label, "random") for label in labels]), [3, 0, 1])
    with read_store(tmp_path) as store:
        write_games_csv(store, tmp_path / "games.csv")
    with (tmp_path / "games.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["number"] for row in rows] == ["0", "1", "3"]
    assert (rows[0]["p1"], rows[0]["p2"], rows[0]["steps"]) == ("'=cmd()", labels[1], "20")


def test_think_times_add_up_to_within_their_stated_error():
    times = np.random.default_rng(0).lognormal(12, 2, 600_001).astype(np.int64)
    histogram = TimeHistogram()
    for part in (times[:1], times[1:], times[:0]):
        histogram.add(pack_times(array("q", part.tobytes())))
    summary = histogram.summary()
    assert summary.calls == len(times)
    truths = np.percentile(times, [50, 99, 100]) / 1e6
    for found, truth in zip((summary.median, summary.p99, summary.worst), truths, strict=True):
        assert truth <= found <= truth * 1.032
