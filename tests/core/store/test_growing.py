"""An event whose entrants change must hold what it would with those entrants from the start."""

import random
from itertools import combinations

import pytest
from msgspec.structs import replace

from sparring.core import InputError
from sparring.core.contracts.bot import Outcome
from sparring.core.contracts.result import result_of
from sparring.core.event import Entrant, Event, Limits, derive_seed
from sparring.core.store import read_store, write_store


def event_of(versions, games=2, settings=None, pairs=None):
    entrants = tuple(Entrant(it, it, code=f"{versions[it]}-", own_code=False) for it in versions)
    pairs = pairs or tuple(combinations(range(len(entrants)), 2))
    return Event("fightingice", settings or {}, entrants, pairs, games, 0, Limits())


def result_in(event, number):
    """Like a real game's, it depends on the seed and on both bots' versions."""
    fixture = event.fixture(number)
    steps = derive_seed(fixture.seed, *(it.code for it in fixture.entrants))
    return result_of(fixture, Outcome((1, 0), steps), 1)


def run(folder, event, replace=(), limit=None):
    """Play what is missing, and return those games."""
    with write_store(folder, event, grow=True, replace=replace) as store:
        played = [result_in(event, number) for number in store.missing()][:limit]
        store.add(played)
    return played


@pytest.mark.parametrize("seed", range(8))
def test_after_any_history_no_game_is_wrong_lost_or_played_twice(tmp_path, seed):
    rng, ever, games = random.Random(seed), [], 1
    for _ in range(12):
        labels = ["a", *rng.sample("bcdef", rng.randint(1, 4))]
        rng.shuffle(labels)
        games += rng.random() < 0.2
        event = event_of({label: rng.choice([1, 1, 1, 2]) for label in labels}, games)
        limit = rng.choice([None, None, 3])
        ever += [it.steps for it in run(tmp_path, event, labels, limit)]
        with read_store(tmp_path) as store:
            stored = list(store.results())
            kept = [steps for (steps,) in store.query("SELECT steps FROM withdrawn_games")]
            assert store.event == event
        assert stored == [result_in(event, it.number) for it in stored]
        assert limit or len(stored) == event.total
        assert sorted(ever) == sorted({*kept, *(it.steps for it in stored)})


def test_a_withdrawn_bots_games_can_be_read(tmp_path):
    played = run(tmp_path, event_of({"a": 1, "b": 1, "c": 1}, games=1))
    assert run(tmp_path, event_of({"a": 1, "c": 1}, games=1)) == []
    with read_store(tmp_path) as store:
        assert store.withdrawn() == ["b"]
        assert [store.result(-1), store.result(-2)] == [
            played[0]._replace(number=-1),
            played[2]._replace(number=-2),
        ]


@pytest.mark.parametrize(
    ("event", "message"),
    [
        (event_of({"a": 1, "b b": 2, "c": 2}), "code of b b changed.* --replace 'b b'$"),
        (event_of({"x": 1, "y": 1}), "its bots are a, b b, c"),
        (event_of({"a": 1, "b b": 1, "c": 1}, pairs=((0, 1), (0, 2))), "the format changed"),
        (event_of({"a": 1, "d": 1}, games=1), "--games must be at least 2"),
        (replace(event_of({"a": 1, "d": 1}), seed=1), "seed changed"),
    ],
)
def test_other_changes_are_refused_and_touch_nothing(tmp_path, event, message):
    run(tmp_path, event_of({"a": 1, "b b": 1, "c": 1}))
    before = (tmp_path / "results.sqlite").read_bytes()
    with pytest.raises(InputError, match=message):
        run(tmp_path, event, replace=["c"])
    assert (tmp_path / "results.sqlite").read_bytes() == before


def test_a_late_bot_may_bring_its_own_character(tmp_path):
    def event(tables, **characters):
        settings = {"character": characters, "tables": tables}
        return event_of(dict.fromkeys(characters, 1), settings=settings)

    run(tmp_path, event_of({"a": 1, "b": 1}, settings={"character": "X", "tables": {"X": 1}}))
    assert len(run(tmp_path, event({"X": 1, "Y": 1}, a="X", b="X", c="Y"))) == 4
    with pytest.raises(InputError, match="the character of b changed"):
        run(tmp_path, event({"X": 1, "Y": 1}, a="X", b="Y", c="Y"))
    with pytest.raises(InputError, match="tables changed"):
        run(tmp_path, event({"X": 1, "Y": 2}, a="X", b="X", c="Y"))
    assert run(tmp_path, event({"X": 1}, a="X", b="X")) == []
    # It returns with other tables, so its old games do not.
    assert len(run(tmp_path, event({"X": 1, "Y": 2}, a="X", b="X", c="Y"))) == 4
