"""Which forfeits count as one kind, from real tracebacks."""

import json
import traceback
from random import Random

import pytest

from sparring.core.tournaments.forfeits import Forfeits, group_forfeits


def trace(function, *arguments):
    try:
        function(*arguments)
    except Exception:
        return traceback.format_exc()


def counts(*details):
    forfeits = (Forfeits("bot", "error", 1, *each) for each in enumerate(details))
    return [group.games for group in group_forfeits(forfeits)]


def throw(error, depth=0):
    if depth:
        throw(error, depth - 1)
    raise error


def wrap(error):
    try:
        throw(error)
    except Exception as cause:
        raise RuntimeError("failed") from cause


def test_messages_and_the_depth_of_a_search_make_no_new_kind():
    assert counts(*(trace(throw, KeyError(key), key % 7) for key in range(1000))) == [1000]
    messages = "", "a\nOSError: b", "board\n  x.\n  .o\nto move"
    assert counts(*(trace(throw, ValueError(message)) for message in messages)) == [3]


def gather(error):
    trace(throw, error)  # gives it a traceback, as a failed task's exception has
    raise ExceptionGroup("tasks", [error])


@pytest.mark.parametrize("fail", [throw, wrap, gather])
def test_each_type_is_a_kind_even_inside_another_exception(fail):
    errors = KeyError(1), IndexError(), KeyError(2)
    assert counts(*(trace(fail, error) for error in errors)) == [2, 1]


def test_each_line_is_a_kind_and_so_is_each_call_of_a_library():
    assert counts(
        trace(lambda: {}[0]),
        trace(lambda: {}[0]),
        trace(lambda: Random().choice([])),
        trace(lambda: Random().choice([])),
    ) == [1, 1, 1, 1]


def test_a_folder_makes_no_new_kind():
    here = trace(lambda: json.loads("{"))
    assert counts(here, here.replace(__file__, r"C:\moved\test_forfeits.py")) == [2]


def test_java_exceptions():
    def java(name, message, line):
        return (
            f'Exception in thread "Thread-{message}" java.lang.{name}: {message}\n'
            f"\tat java.util.ArrayList.get(ArrayList.java:1)\n\tat Ai.processing(Ai.java:{line})\n"
        )

    same = java("Error", 1, 10), java("Error", 2, 10)
    assert counts(*same, java("Error", 1, 11), java("Exception", 1, 10)) == [2, 1, 1]


def test_groups_merge_in_any_order_and_keep_their_first_game():
    parts = [
        Forfeits("a", "illegal", 3, 9, "act returned 9"),
        Forfeits("b", "illegal", 1, 1, "act returned 1"),
        Forfeits("a", "timeout", 1, 0, "late"),
        Forfeits("a", "illegal", 2, 4, "act returned 4"),
    ]
    expected = [Forfeits("a", "illegal", 5, 4, "act returned 4"), parts[2], parts[1]]
    assert group_forfeits(parts) == group_forfeits(parts[::-1]) == expected
