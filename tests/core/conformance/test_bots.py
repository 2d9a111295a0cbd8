"""Each check fails on a bot that has its fault, and on no other."""

import pytest

from sparring.core import InputError
from sparring.core.conformance import check_bot
from sparring.core.event import Limits

# Only a test of a limit sets one that a busy machine could reach.
LENIENT = {"games": 2, "frame_ms": 10_000, "start_seconds": 100}
LONG_GAME = {"options": {"turns": 300}}


@pytest.fixture(autouse=True)
def _flawed(install_plugins):
    install_plugins(flaws="flawed")


def test_a_sound_bot_passes_every_check():
    report = check_bot("flawed", "digits", **LENIENT)
    assert [finding.result for finding in report.findings] == ["passed"] * 7
    report.assert_passed()


@pytest.mark.parametrize(
    ("flaw", "given", "check", "words"),
    [
        ("crash in warm-up", {}, "loading", "process ended.*os._exit"),
        ("slow start", {"start_seconds": 0.1}, "start-up time", "limit of 0.1 s.*in warm_up"),
        ("out of range", {}, "legal actions", "returned 10.*one of view.legal_actions"),
        ("first seat only", {}, "both seats", "second seat.*IndexError.*other seat"),
        ("hang", {"limits": Limits(call_seconds=1.5)}, "both seats", "timeout.*Bound its"),
        ("segfault", {}, "both seats", r"crash.*flawed.py\", line \d+ in act"),
        ("unseeded", {}, "same seed, same game", "new process.*self.rng"),
        ("class attribute", {}, "no state between games", "same process.*class attribute"),
        ("slow", {"frame_ms": None}, "frame times", "20 of 20 calls over 10 ms.*less work"),
        ("late loading", {"frame_ms": 25, **LONG_GAME}, "frame times", "stalls.*def warm_up"),
    ],
)
def test_a_flaw_fails_its_check_and_names_the_plugin_and_the_fix(flaw, given, check, words):
    report = check_bot(f"flawed:flaw={flaw}", "digits", **LENIENT | given)
    assert [finding.check for finding in report.failures] == [check]
    with pytest.raises(AssertionError, match=f"(?s)of plugin 'flaws'.*{words}"):
        report.assert_passed()


def test_a_crash_at_import_is_a_finding(tmp_path):
    (tmp_path / "bomb.py").write_text("import ctypes\nctypes.string_at(0)\n")
    (failure,) = check_bot(f"{tmp_path / 'bomb.py'}:Bomb", "digits").failures
    assert 'bomb.py", line 2' in failure.detail


def test_a_faulty_opponent_is_not_blamed_on_the_bot():
    with pytest.raises(InputError, match=r"The opponent flawed:flaw=out of range forfeited"):
        check_bot("flawed", "digits", opponent="flawed:flaw=out of range")


def test_a_plugins_scheme_may_name_a_file():
    check_bot("scheme:some.py:Class", "digits", **LENIENT).assert_passed()


def test_a_bot_may_warm_up_on_the_global_generator():
    check_bot("flawed:flaw=global generator", "digits", **LENIENT).assert_passed()
