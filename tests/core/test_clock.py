"""One clock serves deadlines in Python and in compiled code."""

import ctypes
import runpy
import sys
import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import numba

from sparring.core import intrinsics
from sparring.core.intrinsics import clock_ns
from sparring.fightingice import View

WINDOWS_TICK_NS = 16_000_000


def test_python_and_compiled_code_read_the_clock_of_time_ns():
    compiled_clock = numba.njit(lambda: clock_ns())
    readings = [time.time_ns(), clock_ns(), compiled_clock(), clock_ns()]
    readings.append(time.time_ns() + WINDOWS_TICK_NS)
    assert readings == sorted(readings)


def test_on_windows_python_reads_the_precise_system_time(monkeypatch):
    moment = datetime(2026, 1, 2, 3, 4, 5, 678_901, UTC)

    def microseconds_since(year):
        return (moment - datetime(year, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1)

    def precise_time(place):
        ctypes.cast(place, ctypes.POINTER(ctypes.c_int64))[0] = 10 * microseconds_since(1601)

    kernel32 = SimpleNamespace(GetSystemTimePreciseAsFileTime=precise_time)
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        windows.setattr(ctypes, "PyDLL", {"kernel32": kernel32}.get)
        reading = runpy.run_path(intrinsics.__file__)["clock_ns"]()
    assert reading == 1000 * microseconds_since(1970)


def test_the_time_left_does_not_depend_on_a_coarse_time_ns(monkeypatch):
    monkeypatch.setattr("sparring.fightingice.bot_api.view.clock_ns", lambda: 1_000_000)
    assert View(deadline_ns=3_000_000).seconds_left == 0.002
