"""Standings, duplicates, places and points, from results made up for the purpose."""

import pytest
from made_up_results import summary_of

from sparring.core import Merit, Outcome
from sparring.core.event import Entrant
from sparring.core.tournaments import Tournament
from sparring.core.tournaments.leagues import placings, sum_points
from sparring.core.tournaments.standings import Tally

pytestmark = pytest.mark.usefixtures("tally_installed")


def event(labels, **keys):
    return Tournament("tally", [Entrant(label, "random") for label in labels], **keys)


def first_label_wins(p1, p2, fixture, replay=b""):
    return Outcome((5, 2) if p1 < p2 else (2, 5), 1, replay)


def test_totals_cross_table_and_faults(tmp_path):
    def decide(p1, p2, fixture):
        if {p1, p2} == {"a", "c"} and fixture.repeat in {1, 2}:
            return "a"
        return Outcome((3, 3), 1) if {p1, p2} == {"b", "c"} else first_label_wins(p1, p2, fixture)

    summary = summary_of(tmp_path, event("cab", games=4), decide)
    lines = [(it.label, it.wins, it.draws, it.losses, it.faults) for it in summary.standings]
    assert lines == [("a", 6, 0, 2, 2), ("c", 2, 4, 2, 0), ("b", 0, 4, 4, 0)]
    assert summary.cross_table["c"]["a"] == Tally(2, 0, 2, score=204, conceded=10)
    (fault,) = summary.faults
    assert (fault.label, fault.games, fault.detail) == ("a", 2, "a failed in game 3")
    assert not summary.duplicates


def test_duplicates_are_counted_as_games_but_not_as_evidence(tmp_path):
    def decide(p1, p2, fixture):
        return first_label_wins(p1, p2, fixture, p1.encode())

    two, many = (summary_of(tmp_path / str(n), event("ab", games=n), decide) for n in (2, 100))
    assert not two.duplicates
    assert [(each.labels, each.games) for each in many.duplicates] == [(("a", "b"), 98)]
    assert many.standings[0].wins == 100
    assert many.standings[0].rating == two.standings[0].rating


def test_games_that_coincide_by_chance_all_count(tmp_path):
    def decide(p1, p2, fixture):
        upset = fixture.repeat % 10 < 2
        return first_label_wins(*((p2, p1) if upset else (p1, p2)), fixture, bytes([upset]))

    summary = summary_of(tmp_path, event("ab", games=1000), decide)
    assert not summary.duplicates
    assert 2 * summary.standings[0].rating.elo == pytest.approx(241, abs=1)  # 4 to 1


def test_a_gauntlet_ranks_no_opponent(tmp_path):
    opponents = [Entrant(label, "random") for label in "ac"]
    gauntlet = event("db", formats=["gauntlet"], opponents=opponents)
    summary = summary_of(tmp_path, gauntlet, first_label_wins)
    assert [it.label for it in summary.placings] == ["b", "d"]
    assert [it.label for it in summary.standings] == ["b", "d", "a", "c"]
    assert set(summary.cross_table["b"]) == {"a", "c"}


def test_places_earn_the_official_points_and_ties_share_the_higher():
    one = placings({str(bot): Merit((-bot,)) for bot in range(11)})
    assert [it.points for it in one] == [25, 18, 15, 12, 10, 8, 6, 4, 2, 1, 0]
    other = placings({"0": Merit((1,)), "1": Merit((2,)), "2": Merit((2,))})
    assert [(it.place, it.label) for it in other] == [(1, "1"), (1, "2"), (3, "0")]
    overall = sum_points({"one": one, "other": other})
    assert overall[0].figures == {"Points": 43, "one": 18, "other": 25}
    assert [(it.place, it.label) for it in overall[:4]] == [(1, "1"), (2, "0"), (2, "2"), (4, "3")]
