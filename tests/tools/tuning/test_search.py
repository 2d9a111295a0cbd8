"""The search itself, on made-up games whose true value is known."""

from itertools import islice
from random import Random

import pytest

pytest.importorskip("optuna")

from simulated_tuning import false_claims

from sparring.core import Outcome
from sparring.core.contracts.result import result_of
from sparring.core.registry.names import split_options
from sparring.tools import comparisons
from sparring.tools.tuning import search
from sparring.tools.tuning.report import figures_of
from sparring.tools.tuning.search import Search, Tuning


@pytest.fixture
def games_worth(monkeypatch):
    """Replaces each game by a draw around `worth(options)`, and returns the list of fixtures."""

    def install(worth, at_once=1):
        played = []

        def play(event, numbers, **_):
            results = draw(event, numbers)
            yield from iter(lambda: list(islice(results, at_once)), [])

        def draw(event, numbers):
            for fixture in map(event.fixture, numbers):
                played.append(fixture)
                seat = int(fixture.entrants[0].label == "random")
                name = fixture.entrants[seat].bot
                lead = Random(f"{fixture.seed} {name}").gauss(worth(split_options(name)[1]), 10)
                scores = round(lead) * (1 - seat), round(lead) * seat
                yield result_of(fixture, Outcome(scores, 1), 1)

        monkeypatch.setattr(comparisons, "play", play)
        monkeypatch.setattr(search, "write_outputs", lambda *_: None)
        return played

    return install


def test_it_finds_the_peak_and_stops_hopeless_trials(games_worth, tmp_path):
    played = games_worth(lambda options: -abs(int(options.get("simulations", 0)) - 70), at_once=20)
    vary = ["simulations=1..100", "exploration=0.5..2"]
    tuner = Search(Tuning("reversi", "uct", vary, ["random"], 30, 40, 100))
    figures = figures_of(tuner, tuner.run(tmp_path), tmp_path)

    best = figures["best"]["simulations"]
    assert abs(best - 70) <= 5
    assert figures["confirmed"]
    assert figures["lead"] == pytest.approx(70 - abs(best - 70), abs=figures["lead_margin"])
    assert figures["importances"]["simulations"] > 0.5
    assert sum(trial["games"] for trial in figures["trials"]) < 0.7 * 31 * 40
    seeds_of_trials, fresh = ({it.seed for it in part} for part in (played[:-200], played[-200:]))
    assert (len(seeds_of_trials), len(fresh), seeds_of_trials & fresh) == (40, 100, set())


def test_a_lucky_winner_is_not_called_a_gain(games_worth, tmp_path):
    games_worth(lambda options: 0, at_once=200)
    led, claimed = false_claims("uct", ["simulations=1..100"], 20, tmp_path, trials=3)
    assert led >= 10
    assert claimed <= 1


def test_no_setting_is_played_twice(games_worth, tmp_path):
    games_worth(lambda options: 0)
    tuner = Search(Tuning("reversi", "uct", ["simulations=1,2,3"], ["random"], 5, 4, 20))
    tuner.run(tmp_path)
    assert [it.state for it in tuner.history.trials] == ["complete"] * 4 + ["duplicate"] * 2


def test_an_interrupted_search_goes_on_as_if_it_was_not(games_worth, tmp_path):
    def run(folder, stop_at=None):
        def worth(options):
            if len(played) == stop_at:
                raise KeyboardInterrupt
            return float(options.get("exploration", 0))

        played = games_worth(worth)
        tuner = Search(Tuning("reversi", "uct", ["exploration=1..9"], ["random"], 13, 10, 20))
        return tuner.run(tmp_path / folder).gains, tuner.history, len(played)

    *whole, games = run("whole")
    with pytest.raises(KeyboardInterrupt):
        run("parts", stop_at=games - 55)
    assert run("parts") == (*whole, 56)
