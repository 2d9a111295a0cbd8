"""The one round loop, and the checks that all its users get from it."""

from random import Random

import pytest
from fights import play_bots, terms_of

from sparring.bots.action_sequence.evolve import plan_evolution
from sparring.bots.action_sequence.fitness import FitnessHost, FitnessTrial
from sparring.bots.action_sequence.settings import Settings
from sparring.bots.baselines.random_fighter import RandomFighter
from sparring.bots.champion.training import league
from sparring.bots.champion.training.collect import Collector
from sparring.bots.champion.training.randomisation import RosterEntry
from sparring.bots.champion.weights import SHIPPED, load_weights
from sparring.core import Bot, InputError, Player, Round, Seat
from sparring.core.event import plan_event
from sparring.core.match import Referee
from sparring.core.pool import task_workers
from sparring.fightingice import Action, Asking, Key, RoundLoop, Tables, find_tables
from sparring.fightingice.characters.table_files import COLUMNS, write_tables
from sparring.fightingice.engines.native import realtime
from sparring.plugins.envs import FightEnv, FightVectorEnv


class Walker(Bot):
    def act(self, view):
        if view.control and view.ready:
            return Action.FORWARD_WALK if view.distance > 110 else Action.STAND_B
        return None


@pytest.mark.parametrize("asking", [Asking.EVERY_FRAME, Asking.WHEN_FREE])
@pytest.mark.parametrize("seat", [0, 1])
def test_a_caller_who_answers_as_a_bot_would_plays_the_same_game(seat, asking):
    terms = terms_of(rounds=2)
    logs, _ = play_bots(*((RandomFighter, Walker) if seat else (Walker, RandomFighter)), terms)
    loop = RoundLoop(terms.rules(), asking)
    loop.start_bot(Seat(1 - seat, "random", Player(RandomFighter), 1 - seat))
    for log in logs:
        loop.start_round()
        while loop.run():
            assert list(loop.views()) == [seat]
            loop.answer(seat, Walker().act(loop.views()[seat]))
        assert loop.end_round() == Round(tuple(log[-1]["hp"].clip(0)), len(log))


def test_it_refuses_what_would_crash_compiled_code():
    with pytest.raises(TypeError, match="takes Rules"):
        RoundLoop(terms_of())
    loop = RoundLoop(terms_of().rules())
    assert not loop.run()
    loop.start_bot(Seat(1, "walker", Player(Walker), 0))
    loop.start_round()
    assert loop.run()
    for seat in 1, 2, -1:
        with pytest.raises(ValueError, match="not waiting"):
            loop.answer(seat, Key.A)
    with pytest.raises(ValueError, match="expected an Action"):
        loop.answer(0, "kick")


@pytest.fixture
def overflowing(tmp_path):
    """The options of a character whose every action fires a projectile that hits nothing."""
    tables = find_tables("KESTREL")
    header, *lines = tables.motions.splitlines()
    changes = {"frameNumber": 2, "attack.StartUp": 1, "attack.Active": 9999, "attack.speedY": -1}
    changes |= {f"attack.hitArea{edge}": -900 for edge in ("Up", "Down")}
    rows = [line.split(",") for line in lines]
    for row in rows:
        for column, value in changes.items():
            row[COLUMNS.index(column)] = str(value)
    motions = "\n".join([header, *map(",".join, rows), ""])
    write_tables(tmp_path / "GUNNER", Tables("GUNNER", motions, tables.settings))
    return {"character": "GUNNER", "data": tmp_path}


def in_a_match(options):
    Referee(plan_event("fightingice", ["random", "rules"], options=options)).play(0)


def in_real_time(options):
    seats = tuple(Seat(index, "walker", Player(Walker), 0) for index in (0, 1))
    realtime.RealtimeEngine().play(terms_of("GUNNER", "GUNNER", options["data"]), seats, [])


def in_evolution(options):
    event = plan_evolution(Settings(rounds=1), options).event
    with task_workers(event, FitnessHost, event.entrants[1].label, workers=1) as measure:
        measure([FitnessTrial(("STAND_A", "STAND_B"), 0, 0)])


def in_an_environment(options):
    env = FightEnv(Walker, **options)
    env.reset(seed=0)
    while not env.step(0)[2]:
        pass


def in_a_vector_environment(options):
    env = FightVectorEnv(2, **options)
    env.reset(seed=0)
    while not env.step([0, 0])[2].any():
        pass


def in_training(options):
    collector = Collector([RosterEntry(find_tables("GUNNER", options["data"]))], 1)
    collector.play(load_weights(SHIPPED), lambda _: league.Pairing(league.ITSELF), Random(0))


@pytest.mark.parametrize(
    "play",
    [
        in_a_match,
        in_real_time,
        in_evolution,
        in_an_environment,
        in_a_vector_environment,
        in_training,
    ],
)
def test_every_user_reports_lost_projectiles(play, overflowing, monkeypatch):
    monkeypatch.setattr(realtime, "FRAME_NS", 1)
    with pytest.raises(InputError, match=r"^These tables put over 64 projectiles in flight"):
        play(overflowing)
