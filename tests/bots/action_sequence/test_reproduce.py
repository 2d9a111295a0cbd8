"""`sparring reproduce action-sequence`."""

import csv
import json

import pytest

from sparring.tools.papers.action_sequence.experiment import PaperMatch, wilson_interval, winners_of

QUICK = "reproduce", "action-sequence", "--quick", "--out", "run", "--workers", 1


# Newcombe, Statistics in Medicine 17 (1998), table I, the score method.
@pytest.mark.parametrize(
    ("won", "played", "interval"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611))],
)
def test_the_interval_has_the_published_values(won, played, interval):
    assert wilson_interval(won, played) == pytest.approx(interval, abs=5e-5)


def test_the_winners_are_those_that_won_more_than_they_lost():
    leads = {"A": (5, 0, 0), "B": (9, -1, 0), "C": (400, -1, -1), "D": (1, 1, -400)}
    alone = [PaperMatch((name,), each) for name, each in leads.items()]
    assert winners_of(alone) == ("A", "D")
    assert winners_of(alone[1:3]) == ("B",)


def test_the_quick_experiment_reports_the_games_that_it_played(sparring, tmp_path):
    found = json.loads(sparring(*QUICK, "--json").stdout)
    assert [each["mounted"] for each in found["alone"]] == [
        each["actions"][:1] for each in found["chosen"]
    ]
    seeds = set()
    for stage, matches in ("alone", found["alone"]), ("together", [found["together"]]):
        games = list(csv.DictReader((tmp_path / "run" / stage / "games.csv").read_text().split()))
        seeds |= {game["seed"] for game in games}
        won = sum(int(game["p2_score" if game["p1"] == "mcts" else "p1_score"]) for game in games)
        assert sum(match["won"] for match in matches) == won
    assert len(seeds) == 12
    for name in ("figure-2.png", "fitness.png"):
        assert (tmp_path / "run" / name).read_bytes().startswith(b"\x89PNG")

    again = sparring(*QUICK)
    assert f"won {found['together']['win_rate']:.0%} of 4 fresh rounds (95%" in again.stdout
    assert "The paper: 99%" in again.stdout
    assert "Evolving" not in again.stderr
    assert "another experiment" in sparring(*QUICK, "--seed", 1, code=2).stderr
