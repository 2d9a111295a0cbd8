"""Positions: built by hand, saved from a game, and played on."""

import numpy as np
import pytest
from fights import play_bots, terms_of

from sparring.bots.baselines.random_fighter import RandomFighter
from sparring.core import InputError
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


def test_an_action_may_be_given_by_its_name():
    assert FighterPosition(action="crouch") == FighterPosition(action=Action.CROUCH)
