import pytest

from sparring.core.event import plan_event
from sparring.core.match import Referee


def share_of_rounds(bot, opponent, games, **options):
    referee = Referee(plan_event("fightingice", [bot, opponent], options=options, games=games))
    results = list(map(referee.play, range(games)))
    assert {each.ending for each in results} == {"normal"}
    return sum(each.p1_score if each.p1 == bot else each.p2_score for each in results) / (3 * games)


@pytest.mark.parametrize("rules", ["4.5", "7.1"])
@pytest.mark.parametrize("character", ["KESTREL", "BASALT"])
def test_rules_beats_random(character, rules):
    assert share_of_rounds("rules", "random", 100, character=character, rules=rules) >= 0.9


@pytest.mark.parametrize("character", ["ZEN", "GARNET", "LUD"])
def test_rules_beats_random_as_the_official_characters(shared, character):
    data = shared / "fightingice/characters"
    assert share_of_rounds("rules", "random", 50, character=character, data=data) >= 0.9


def test_our_characters_are_a_match_for_each_other():
    assert 0.3 < share_of_rounds("rules", "rules", 60, character=["KESTREL", "BASALT"]) < 0.7
