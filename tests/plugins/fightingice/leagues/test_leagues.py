"""The official leagues' schedules and rankings."""

import json
import shutil
from collections import defaultdict
from dataclasses import replace

import pytest
from made_up_results import summary_of

from sparring.core import InputError, Outcome, Round
from sparring.core.event import Entrant
from sparring.core.tournaments import Tournament, plan_tournament
from sparring.fightingice.characters.roster import OWN_CHARACTERS
from sparring.fightingice.versions import ENGINE_JAR, ENTRIES, folder_for
from sparring.plugins.fightingice.leagues import style
from sparring.plugins.fightingice.leagues.classic import Speedrunning, Standard
from sparring.plugins.fightingice.leagues.competitions import COMPETITIONS
from sparring.tools.report.summary import cross_labels


@pytest.fixture
def data(tmp_path):
    """Our own characters under the official names."""
    for name in ("ZEN", "GARNET", "LUD", "NEZ"):
        shutil.copytree(OWN_CHARACTERS / "KESTREL", tmp_path / "data" / name)
    return tmp_path / "data"


@pytest.fixture
def engine_with(tmp_path, monkeypatch):
    """Makes an engine look installed, with these entries. No other engine is."""
    monkeypatch.setenv("SPARRING_DATA", str(tmp_path / "home"))

    def install(version, *entries):
        (folder_for(version) / ENTRIES).mkdir(parents=True)
        for file in ENGINE_JAR, *(ENTRIES / f"{entry}.jar" for entry in entries):
            (folder_for(version) / file).touch()

    return install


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


def test_in_2026_the_baseline_joins_standard_and_a_draw_is_half_a_win(tmp_path, data):
    def decide(p1, p2, _):
        rounds = {
            ("a", "b"): [(5, 5, 9)] * 3,
            ("a", "mcts-23i"): [(1, 1, 9)] * 3,
            ("b", "mcts-23i"): [(90, 0, 9), (0, 1, 9), (0, 1, 9)],
        }
        return outcome(rounds[min(p1, p2), max(p1, p2)], p1 > p2)

    options = {"data": data, "character": "NEZ", "rules": "7.1"}
    summary = summary_of(tmp_path / "out", league("standard", "ab", options=options), decide)
    assert summary.games == 6
    figures = [(it.label, *it.figures.values()) for it in summary.placings]
    assert figures == [("a", 0, 12, 36), ("b", 2, 6, 210)]
    assert cross_labels(summary) == (["a", "b"], ["a", "b", "mcts-23i"])


def test_a_baseline_that_the_user_enters_is_ranked_and_plays_once(data):
    options = {"data": data, "character": "GARNET", "rules": "7.1"}
    bots = ["random", "mcts-23i"]
    (stage,) = plan_tournament(Tournament("fightingice", bots, (), ["standard"], options=options))
    assert [it.label for it in stage.event.entrants] == sorted(stage.ranked, reverse=True) == bots


@pytest.mark.parametrize(
    ("character", "opponent"), [("garnet", "mcts-23i"), ("NEZ", "mcts-zoning")]
)
def test_style_is_five_games_in_each_seat_against_the_opponent(data, character, opponent):
    options = {"data": data, "character": [character]}
    (stage,) = plan_tournament(league("style", "ab", options=options))
    assert stage.event.settings["rules"] == "7.1"
    assert stage.ranked == {"a", "b"}
    fixtures = map(stage.event.fixture, range(stage.event.total))
    seats = sorted(tuple(it.label for it in fixture.entrants) for fixture in fixtures)
    assert seats == sorted([("a", opponent), (opponent, "a"), ("b", opponent), (opponent, "b")] * 5)


def test_style_needs_a_character_that_has_one():
    with pytest.raises(InputError, match="use the format rushdown or zoning"):
        plan_tournament(league("style", "ab"))


def test_style_ranks_by_rounds_and_counters_alike_and_then_by_hp(tmp_path, monkeypatch):
    games = {
        "winner": [(9, 0, 900)] * 3,
        "stylist": [(50, 0, 900), (70, 70, 3600), (0, 5, 600)],
        "neither": [(0, 5, 600)] * 3,
    }
    counters = {"winner": (2, 2, 2), "stylist": (3, 3, 3), "neither": (1, 1, 1)}
    means = {label: dict(zip("xyz", it, strict=True)) for label, it in counters.items()}
    monkeypatch.setattr(style, "_mean_counters", lambda *_: defaultdict(dict, means))

    def decide(p1, p2, _):
        bot = p2 if p1 == "mcts-23i" else p1
        return outcome(games[bot], p1 != bot) if bot in games else bot

    table = summary_of(tmp_path, league("rushdown", [*games, "broken"]), decide).placings
    # Mean place, rounds won and drawn, HP left, speed, and the place on style.
    assert [(it.place, it.label, *list(it.figures.values())[:6]) for it in table] == [
        (1, "stylist", 1.5, 10, 10, 1200, (900 + 3600 + 4200) / 3, 1),
        (2, "winner", 1.5, 30, 0, 270, 900, 2),
        (3, "neither", 3, 0, 0, 0, 4200, 3),
        (4, "broken", 3.5, 0, 0, 0, 4200, 4),
    ]


@pytest.mark.parametrize(
    ("options", "usual", "in_zoning"),
    [
        ({"rules": "4.5"}, "mcts", "mcts"),
        ({"rules": "7.1"}, "mcts-23i", "mcts-zoning"),
        ({"engine": "4.5"}, "java:MctsAi", "java:MctsAi"),
        ({"engine": "7.0"}, "java:MctsAi23i", "java:MctsAi23i"),
        ({"engine": "7.1"}, "java:MctsAi23i", "java:MctsAiZoning"),
    ],
)
def test_default_opponents_are_those_that_the_engine_has(engine_with, options, usual, in_zoning):
    engine_with("4.5", "MctsAi")
    engine_with("7.0", "MctsAi23i")
    engine_with("7.1", "MctsAi23i", "MctsAiZoning")
    garnet, nez = ({**options, "character": name} for name in ("GARNET", "NEZ"))
    for each in style.StyleLeague(), Speedrunning():
        assert each.default_opponents(garnet) == [usual]
        assert each.default_opponents(nez) == [in_zoning]
    assert style.Rushdown().default_opponents(nez) == [usual]
    assert style.Zoning().default_opponents(garnet) == [in_zoning]
    assert Standard().baselines(nez) == [usual] * ("7.1" in options.values())
    assert Standard().baselines({**options, "character": "ZEN"}) == []


def test_a_missing_engine_or_opponent_is_an_error_that_says_how_to_get_it(engine_with):
    zoning = league("zoning", "a", options={"engine": "7.1"})
    with pytest.raises(InputError, match=r"not installed: run sparring engine install 7\.1"):
        plan_tournament(zoning)
    engine_with("7.1", "MctsAi23i")
    with pytest.raises(InputError, match=r"MctsAiZoning\.jar.*sparring engine install 7\.1"):
        plan_tournament(zoning)
    with pytest.raises(InputError, match=r"Unknown engine '7\.2'"):
        plan_tournament(league("zoning", "a", options={"engine": "7.2"}))


RUNAWAY = """
from sparring.core import Bot
from sparring.fightingice import Action

class Runaway(Bot):
    def act(self, view):
        return Action.BACK_STEP
"""


def test_the_2026_competition_sums_its_leagues_and_resumes(sparring, tmp_path, data):
    (tmp_path / "runaway.py").write_text(RUNAWAY)
    event = "competition", 2026, "--bots", "runaway.py:Runaway", "rules", "--data", data
    event += "--rounds", 1, "--workers", 1, "--out", "cup", "--json"
    sparring(*event, "--games", 1)
    resumed = sparring(*event)
    assert resumed.stderr.count("Resuming") == 4
    whole = json.loads(resumed.stdout)
    games = {each["name"]: each["games"] for each in whole["leagues"]}
    assert games == {"standard-GARNET": 6, "style-GARNET": 20, "standard-NEZ": 6, "style-NEZ": 20}
    assert len(whole["placings"]) == 2
    for line in whole["placings"]:
        places = [
            it["place"]
            for each in whole["leagues"]
            for it in each["placings"]
            if it["label"] == line["label"]
        ]
        assert line["figures"]["Points"] == sum({1: 25, 2: 18}[place] for place in places)
    for each, closer_is_better in (whole["leagues"][1], True), (whole["leagues"][3], False):
        distance = {it["label"]: it["figures"]["Distance"] for it in each["placings"]}
        assert (distance["rules"] > distance["runaway.py:Runaway"]) == closer_is_better
    page = (tmp_path / "cup/report.html").read_text(encoding="utf-8")
    for name in games:
        assert f'href="{name}/report.html"' in page
        assert (tmp_path / "cup" / name / "report.html").is_file()


def test_the_2021_competition_has_two_leagues_for_each_of_three_characters(data):
    year = COMPETITIONS["2021"]
    entered = replace(year, bots=["random", "rules"], options={**year.options, "data": data})
    assert {
        it.name: (len(it.event.entrants), it.event.total) for it in plan_tournament(entered)
    } == {
        f"{name}-{character}": size
        for name, size in {"standard": (2, 2), "speedrunning": (3, 20)}.items()
        for character in ("ZEN", "GARNET", "LUD")
    }


def test_a_competition_without_its_characters_plays_nothing(sparring, tmp_path, engine_with):
    refusal = sparring("competition", 2026, "--bots", "random", "--out", "cup", code=2).stderr
    assert "sparring engine install" in refusal
    assert not (tmp_path / "cup").exists()
