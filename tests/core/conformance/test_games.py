"""Each check fails on a game that has its fault, and on no other."""

import re

import pytest
from unisolated import without_isolation

from sparring.core.conformance import check_game, states
from sparring.core.conformance.findings import Violation
from sparring.core.event import Limits


@pytest.fixture(autouse=True)
def _flawed(install_plugins):
    install_plugins(flaws="flawed")


@pytest.fixture
def _in_this_process(monkeypatch):
    without_isolation(monkeypatch)
    monkeypatch.setattr(states, "PLIES", 100)
    monkeypatch.setattr(states, "MAX_PLIES", 100)


@pytest.mark.parametrize(
    ("game", "skipped"),
    [("digits", ["state functions", "state holds everything"]), ("pile", ["settings"])],
)
def test_a_sound_game_passes(game, skipped):
    findings = check_game(game).findings
    assert [each.check for each in findings if each.result != "passed"] == skipped
    assert "failed" not in {each.result for each in findings}


@pytest.mark.usefixtures("_in_this_process")
@pytest.mark.parametrize(
    ("game", "flaw", "check", "words"),
    [
        ("digits", "error in __init__", "loading", "KeyError"),
        ("pile", "action out of range", "state functions", "from 0 to 2"),
        ("pile", "legal writes", "state functions", "Only play may change"),
        ("pile", "wrong count", "state functions", "number of actions that it wrote"),
        ("pile", "no return", "state functions", "play returned None"),
        ("pile", "seat 2", "state functions", "seat that moves next"),
        ("pile", "overrun", "state functions", "play wrote outside the state"),
        ("pile", "endless", "state functions", "return 0 when the game is over"),
        ("digits", "unstarted seat", "whole games", "start.* once on each seat"),
        ("digits", "no actions", "whole games", "never empty"),
        ("digits", "refused action", "whole games", "Accept every action"),
        ("digits", "float", "whole games", "of integers and bytes"),
        ("digits", "shared view", "views never change", "copies or tuples"),
        ("digits", "unseeded", "same seed, same game", r"Random\(seed\)"),
        ("digits", "state on self", "no state between games", "not on self"),
        ("digits", "swallowed fault", "forfeits", "let a seat's Fault pass"),
        ("digits", "unchecked answer", "forfeits", "raise seat.illegal"),
        ("digits", "one replay", "replays", "Put every action"),
        ("digits", "wrong verify", "replays", "step 0 differs"),
        ("digits", "addresses", "replays", "without the addresses"),
        ("digits", "lost option", "settings", "for every option"),
        ("digits", "no full score", "declarations", "Set full_score"),
        ("digits", "unknown default bot", "declarations", "'nobody'.*default_bots"),
        ("digits", "bare sample", "declarations", r"\(rules, view\)"),
        ("flagless", "", "declarations", "argument stones to __init__"),
    ],
)
def test_a_flaw_fails_its_check_and_names_the_plugin_and_the_fix(game, flaw, check, words):
    report = check_game(game, options={"flaw": flaw} | ({"turns": 5} if game == "digits" else {}))
    assert [finding.check for finding in report.failures] == [check]
    assert re.search(f"(?s)of plugin 'flaws'.*{words}", report.explanation())


def test_a_function_that_reads_a_global_is_found():
    from flawed import Pile

    with pytest.raises(Violation, match=r"gave scores.*arguments alone"):
        states.nothing_hidden(Pile("global").rules, seed=0)


@pytest.mark.parametrize(("flaw", "words"), [("hang", "still running"), ("segfault", "ended")])
def test_a_hang_or_crash_is_a_finding_that_shows_where(flaw, words):
    limits = Limits(call_seconds=0.4 if flaw == "hang" else 10)
    (failure,) = check_game("digits", options={"flaw": flaw}, limits=limits).failures
    assert failure.check == "whole games"
    assert re.search(rf"(?s){words}.*flawed.py\", line \d+ in _ask", failure.detail)
