"""The official leagues' schedules and rankings."""

import json

import pytest
from made_up_results import summary_of

from sparring.core import InputError, Outcome, Round
from sparring.core.event import Entrant
from sparring.core.tournaments import Tournament, plan_tournament
from sparring.plugins.fightingice.leagues.classic import Speedrunning


def league(name, labels, **keys):
    bots = [Entrant(label, "random") for label in labels]
    return Tournament("fightingice", bots, formats=[name], **keys)


def outcome(rounds, swapped):
    rounds = tuple(Round(hp[::-1] if swapped else hp, frames) for *hp, frames in rounds)
    scores = tuple(sum(it.points[s] > it.points[1 - s] for it in rounds) for s in (0, 1))
    return Outcome(scores, 1, rounds=rounds)


def test_standard_ranks_by_rounds_then_hp_and_not_by_games(tmp_path):
    games = {
        "ab": [(1, 0, 9), (1, 0, 9), (0, 50, 9)],
        "ac": [(1, 0, 9), (1, 0, 9), (0, 10, 9)],
        "bc": [(70, 0, 9)] * 3,
    }

    def decide(p1, p2, _):
        return outcome(games[min(p1, p2) + max(p1, p2)], p1 > p2)

    table = summary_of(tmp_path, league("standard", "abc"), decide).placings
    figures = [(it.label, *it.figures.values()) for it in table]
    assert figures == [("b", 8, 520), ("a", 8, 8), ("c", 2, 20)]


def test_a_forfeit_gives_the_other_every_round_at_full_hp(tmp_path):
    table = summary_of(tmp_path, league("standard", "ab"), lambda *_: "a").placings
    assert [(it.label, *it.figures.values()) for it in table] == [("b", 6, 2400), ("a", 0, 0)]


def test_speedrunning_takes_the_mean_with_70_seconds_for_a_failure(tmp_path):
    games = {
        "steady": [(5, 0, 3000)] * 3,
        "rash": [(5, 0, 600), (0, 5, 600), (300, 5, 3600)],  # a win on time is no knock-out
        "quick": [(5, 0, 1200)] * 3,
    }

    def decide(p1, p2, fixture):
        bot = p2 if p1 == "mcts" else p1
        forfeits = {0: "quick", 1: "mcts", 2: "mcts"} if bot == "quick" else {}
        return forfeits.get(fixture.repeat) or outcome(games[bot], p1 == "mcts")

    summary = summary_of(tmp_path, league("speedrunning", games), decide)
    assert summary.games == 30
    seconds = [(it.place, it.label, it.figures["Seconds"]) for it in summary.placings]
    assert sorted(seconds) == [(1, "quick", (70 + 7 * 20) / 8), (2, "rash", 50), (2, "steady", 50)]
    assert Speedrunning().default_opponents({"engine": "4.5"}) == ["java:MctsAi"]


def test_style_goes_by_the_character_under_the_rules_of_7_1(shared):
    options = {"data": shared / "fightingice/characters", "character": ["garnet"]}
    (stage,) = plan_tournament(league("style", "ab", options=options))
    assert stage.event.settings["rules"] == "7.1"
    assert stage.league.counting("GARNET").__name__ == "rushdown"
    assert stage.league.counting("NEZ").__name__ == "zoning"
    with pytest.raises(InputError, match="use the format rushdown or zoning"):
        plan_tournament(league("style", "ab"))


THROWER = """
from sparring.core import Bot
from sparring.fightingice import Action

class Thrower(Bot):
    def act(self, view):
        return Action.STAND_D_DF_FA if self.rng.random() < 0.9 else Action.BACK_STEP
"""


def test_points_are_summed_over_formats_and_characters(sparring, tmp_path):
    (tmp_path / "thrower.py").write_text(THROWER)
    event = "--bots", "thrower.py:Thrower", "rules", "--format", "standard", "zoning"
    event += "--each", "character", "KESTREL", "BASALT", "--rounds", 1, "--workers", 1
    whole = json.loads(sparring("tournament", *event, "--out", "cup", "--json").stdout)
    names = [each["name"] for each in whole["leagues"]]
    assert names == ["standard-KESTREL", "zoning-KESTREL", "standard-BASALT", "zoning-BASALT"]
    for line in whole["placings"]:
        places = [
            it["place"]
            for each in whole["leagues"]
            for it in each["placings"]
            if it["label"] == line["label"]
        ]
        assert line["figures"]["Points"] == sum({1: 25, 2: 18}[place] for place in places)
    thrown = {it["label"]: it["figures"]["Projectiles"] for it in whole["leagues"][1]["placings"]}
    assert thrown["thrower.py:Thrower"] > thrown["rules"]
    page = (tmp_path / "cup/report.html").read_text(encoding="utf-8")
    for name in names:
        assert f'href="{name}/report.html"' in page
        assert (tmp_path / "cup" / name / "report.html").is_file()
