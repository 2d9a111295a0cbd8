"""`sparring compare`, as a user runs it."""

import json

import pytest

from sparring.tools.cli import main

BOTS = """
from sparring.core import Bot

class Corners(Bot):
    def act(self, view):
        def worth(action):
            edges = [min(line, 7 - line) for line in divmod(action, 8)]
            return (max(edges) == 0) - (max(edges) == 1) + self.rng.random() / 2
        return max(view.legal_actions, key=worth)

class First(Bot):
    def act(self, view):
        return view.legal_actions[0]

class Broken(Bot):
    def act(self, view):
        return 1 / 0
"""


@pytest.fixture
def compare(tmp_path, monkeypatch, capsys):
    (tmp_path / "b.py").write_text(BOTS)
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code):
        got = main(["compare", "--game", "reversi", "--workers", "1", *arguments])
        printed = capsys.readouterr()
        assert got == code, printed
        return printed

    return run


def test_the_verdict_is_the_same_for_any_workers_and_when_resumed(compare):
    def figures(*flags, code=0):
        printed = compare("b.py:Corners", "random", "--json", *flags, code=code)
        return {**json.loads(printed.out), "out": None}

    alone = figures()
    assert alone["verdict"] == "better"
    assert alone["elo"] > alone["elo_margin"]
    assert alone["games"] == 2 * sum(alone["counts"]) < 1000
    assert figures("--workers", "3") == alone
    capped = figures("--out", "again", "--max-games", "20", code=1)
    assert (capped["verdict"], capped["games"]) == ("inconclusive", 20)
    assert figures("--out", "again") == alone


def test_against_a_pool(compare):
    pool = "--pool", "random", "b.py:First"
    assert ": better\n" in compare("b.py:Corners", "random", *pool, code=0).out
    assert ": not better\n" in compare("random", "b.py:Corners", *pool, code=1).out


def test_stored_games_are_judged_again_by_the_lead(compare, tmp_path):
    flags = "b.py:Corners", "random", "--json", "--out", "out"
    wins, lead = (json.loads(compare(*flags, "--by", by, code=0).out) for by in ("wins", "hp"))
    assert lead["lead"] > lead["lead_margin"]
    assert lead["games"] < wins["games"]
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "<h2>Better</h2>" in page
    assert f"{lead['lead']:+.2f} ± {lead['lead_margin']:.2f} in score" in page
    assert "<h2>Standings</h2>" in page


def test_deterministic_bots_prove_nothing(compare):
    printed = compare("b.py:First", "b.py:First", code=1)
    assert ": inconclusive\n" in printed.out
    assert "[0, 0, 1, 0, 0]" in printed.out
    assert "98 duplicate games do not count" in printed.err


@pytest.mark.parametrize(
    "bots",
    [
        ["b.py:Broken", "random"],
        ["random", "b.py:Broken", "--workers", "2"],
        ["b.py:Corners", "random", "--pool", "random", "b.py:Broken"],
    ],
)
def test_a_forfeit_stops_it_with_no_verdict(compare, tmp_path, bots):
    text = compare(*bots, "--out", "out", code=1).out
    assert ": no verdict\n" in text
    assert "b.py:Broken forfeited" in text
    assert "ZeroDivisionError" in text
    assert "Elo" not in text
    games = (tmp_path / "out/games.csv").read_text()
    assert ",error," in games

    resumed = json.loads(compare(*bots, "--out", "out", "--json", code=1).out)
    assert (resumed["verdict"], resumed["elo"]) == (None, None)
    (fault,) = resumed["faults"]
    assert (fault["label"], fault["games"]) == ("b.py:Broken", games.count(",error,"))
    assert (tmp_path / "out/games.csv").read_text() == games


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--elo", "10", "0"], "must rise"),
        (["--by", "luck"], "Choices: hp, wins"),
        (["--by", "hp", "--model", "normalised"], "leave --model out"),
        (["--max-games", "1"], "at least 2 games"),
        (["--max-games", "1000000000"], "An event takes 1 to"),
        (["--pool", "randon"], "Did you mean 'random'"),
    ],
)
def test_bad_input_is_refused_before_any_game(compare, tmp_path, flags, message):
    assert message in compare("random", "random", *flags, code=2).err
    assert not (tmp_path / "results").exists()
