"""Features and masks, against the view that they are made from."""

import numpy as np
import pytest
from fights import play_bots, terms_of

from sparring.core import Bot, Fault
from sparring.fightingice import Action
from sparring.fightingice.bot_api.round_loop import first_view
from sparring.fightingice.features import ACTIONS, FEATURE_NAMES, FEATURES_VERSION, observe
from sparring.fightingice.learnt import PolicyBot
from sparring.fightingice.rules.geometry import centre


def named(view):
    return dict(zip(FEATURE_NAMES, observe(view)[0].tolist(), strict=True))


class Collector(Bot):
    def __init__(self):
        self.views = []

    def act(self, view):
        self.views.append(view)
        return self.rng.choice(view.legal_actions)


@pytest.fixture(scope="module")
def views():
    _, seats = play_bots(Collector, Collector)
    return [view for seat in seats for view in seat.bot.views[::3]]


def test_the_layout_changes_only_with_its_version():
    layout = len(FEATURE_NAMES), FEATURE_NAMES.index("opponent.hp"), len(ACTIONS)
    assert (FEATURES_VERSION, layout) == (1, (186, 97, 44))
    assert ACTIONS[0] == Action.NEUTRAL


def test_the_mask_is_the_legal_actions_and_nothing(views):
    assert {view.ready for view in views} == {True, False}
    for view in views:
        allowed = [ACTIONS[index] for index in np.flatnonzero(observe(view)[1])]
        assert allowed == [Action.NEUTRAL, *(view.legal_actions if view.ready else ())]


def test_features_tell_of_the_estimated_present(views):
    for view in views:
        features, now = named(view), view.present()
        assert max(map(abs, features.values())) <= 1
        forward = 1 if now.me.facing_right else -1
        gap = centre(now.opponent.body) - centre(now.me.body)
        assert features["dx"] == pytest.approx(forward * gap / 960)
        for side, fighter in (("me", now.me), ("opponent", now.opponent)):
            assert features[f"{side}.hp"] == pytest.approx(fighter.hp / 400)
            assert features[f"{side}.energy"] == pytest.approx(min(fighter.energy / 300, 1))
            assert features[f"{side}.action.{fighter.action.name}"] == 1
            assert features[f"{side}.state.{fighter.state.name}"] == 1
        theirs = [each for each in now.projectiles if each.owner != view.seat]
        assert features["opponent.shots.0.flying"] <= len(theirs)


def test_every_kind_of_feature_comes_into_play(views):
    varies = np.ptp([observe(view)[0] for view in views], axis=0) > 0
    still = {name for name, moved in zip(FEATURE_NAMES, varies, strict=True) if not moved}
    assert {name for name in still if ".action." not in name and ".shots.1" not in name} == {
        "me.facing"
    }


def test_both_seats_see_the_start_of_a_mirror_match_alike():
    rules = terms_of("KESTREL", "KESTREL").rules()
    first, second = (named(first_view(rules, seat)) for seat in range(2))
    assert first == pytest.approx(second, abs=0.02)
    assert first["me.x"] < 0 < first["opponent.x"]


@pytest.mark.parametrize("choice", [44, -1, Action.STAND_B])
def test_a_choice_out_of_range_names_the_range(choice):
    class Wild(PolicyBot):
        def choose(self, features, mask):
            return choice

    with pytest.raises(Fault, match="0 to 43"):
        play_bots(Wild, Collector)
