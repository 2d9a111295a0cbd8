"""Positions: built by hand, saved from a game, and played on."""

import numpy as np
import pytest
from fights import play_bots, terms_of

from sparring.bots.baselines.random_fighter import RandomFighter
from sparring.core import InputError
from sparring.core.event import plan_event
from sparring.core.match import Referee
from sparring.fightingice import (
    DELAY,
    Action,
    FighterPosition,
    FightPosition,
    Key,
    RoundLoop,
    Simulation,
    State,
    centre,
)
from sparring.fightingice.bot_api.round_loop import first_view
from sparring.fightingice.positions import position_of
from sparring.plugins.fightingice.game import Fighting


def test_a_position_built_by_hand_is_the_first_view():
    cornered = FighterPosition(centre=900, hp=30, energy=7)
    position = FightPosition(FighterPosition(centre=780, height=90), cornered, frame=3000)
    view = first_view(terms_of().rules(), 1, position)
    assert (view.frame, view.distance, view.me.hp, view.me.energy) == (3000, 120, 30, 7)
    assert (centre(view.me.body), view.me.facing_right, view.control) == (900, False, True)
    assert (view.opponent.hp, view.opponent.state) == (400, State.AIR)


def test_a_saved_frame_gives_the_same_views_and_the_same_rest_of_the_round(tmp_path):
    terms = terms_of(rounds=1)
    rules, ((log,), _) = terms.rules(), play_bots(RandomFighter, RandomFighter, terms)
    keys, whole, simulation = log["key"].tolist(), RoundLoop(rules), Simulation.new_round(rules)

    def play_on(loop):
        while loop.run():
            yield loop.views()
            for seat, key in enumerate(keys[loop.state.fight.frame + 1]):
                loop.answer(seat, Key(key))

    whole.start_round()
    views, projectiles = list(play_on(whole)), 0
    for frame in range(len(views)):
        simulation.step(*map(Key, keys[frame]))
        if frame % 97:
            continue
        following = log["key"][frame + 1 : frame + 1 + DELAY].T.tolist()
        position_of(rules, simulation.fight, 0, following).save(tmp_path / "a.toml")
        position, loop = FightPosition.load(tmp_path / "a.toml"), RoundLoop(rules)
        projectiles += len(position.projectiles)
        logged = loop.start_log()
        loop.start_round(position)
        assert list(play_on(loop)) == views[frame:]
        assert np.array_equal(logged.frames.written()[frame:], log[frame:])
        view = views[frame][1]
        assert first_view(rules, 1, view.position()).present() == view.present()
    assert projectiles


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version = 2", "upgrade sparring"),
        ("[p1]\ncenter = 5", "Did you mean 'centre'"),
        ("[p1]\nenergy = 301", "energy must be a whole number from 0 to 300"),
        ("[p2]\naction = 'stand_c'", "Unknown action 'STAND_C'"),
        ("[p2]\nhp = 0", "ends before a bot can act"),
        ("frame = 3590", "ends before a bot can act"),
        ("[[projectiles]]\nowner = 2\naction = 'AIR'\nbox = [0, 0, 0, 0]\nspeed_x = 1", "owner"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        first_view(terms_of().rules(), 0, FightPosition.load(tmp_path / "a.toml"))


def test_games_start_from_a_position_and_their_replays_stand_alone(tmp_path):
    fighters = FighterPosition(centre=60, hp=30), FighterPosition(centre=200, energy=300)
    FightPosition(*fighters, frame=3000, characters=("BASALT", "KESTREL")).save(tmp_path / "a.toml")
    event = plan_event(
        "fightingice", ["rules", "random"], options={"position": tmp_path / "a.toml"}
    )
    (tmp_path / "a.toml").unlink()
    referee = Referee(event)
    for result in map(referee.play, range(2)):
        lines = list(referee.game.playthrough(result.replay))
        assert lines[0].startswith("round 1, frame 3000: P1 keys=NONE STAND hp=30 energy=0")
        assert len(lines) == result.steps <= 3 * 600
        assert referee.game.verify(result.replay).difference is None
        assert referee.game.recording(result.replay).terms.rules().names == ("BASALT", "KESTREL")
    with pytest.raises(InputError, match="Only the native engine"):
        Fighting("7.1", start=FightPosition())


def test_an_action_may_be_given_by_its_name():
    assert FighterPosition(action="crouch") == FighterPosition(action=Action.CROUCH)
