"""Two processes that each step their own copy of a game swap one number a step through a Link.

A swap goes through shared memory. The side that comes first spins for a moment, then yields its
core for a while, and then sleeps until the other side wakes it with a datagram on loopback.
"""

import ctypes
import socket
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import psutil

from sparring.core.files import shared_cells
from sparring.core.intrinsics import clock_ns, load_at, store_at, yield_core
from sparring.core.jit import compiled, entry_point, inlined
from sparring.core.records import Int64, Record, record

VALUE_BITS = 40
PENDING = -1
"""What `try_swap` returns when Python must `wait` and then try again."""
_COUNTS = 1 << 22
_SPIN_NS = 8_000
_SPIN_CREDIT = 4
_SPIN_AGAIN_EVERY = 128
_YIELD_NS = 2_000_000
_SLOW_YIELD_NS = 300_000
_FORGOTTEN_NS = 40_000_000
_SLEEP_SECONDS = 0.02
_LOOPBACK = "127.0.0.1"


@record
class Mailbox(Record):
    """What one side writes to shared memory. It fills two cache lines."""

    messages: Annotated[list[Int64], 2]
    """The number of a swap above its value. A side can be one swap ahead, so they alternate."""
    port: Int64
    """Where to wake this side while it sleeps, and otherwise 0."""
    left: Int64
    pid: Int64
    padding: Annotated[list[Int64], 11]


_PORT = Mailbox.port.offset  # type: ignore[attr-defined]


@record
class LinkState(Record):
    """One side's state, which compiled code takes."""

    mine: Int64
    theirs: Int64
    """The address of the other side's mailbox. `mine` is the address of this side's."""
    count: Int64
    posted: bool
    value: Int64
    """What was posted last."""
    spin_credit: int
    """Spinning only helps while both sides have a core, so it stops after some failures."""
    yield_from_ns: Int64
    """A yield to an unrelated busy process loses a time slice, so such yields are rationed."""


class OpponentLeft(Exception):
    """The other process has given this game up."""


def clear_link(file: Path, pids: tuple[int, int]) -> None:
    """Make a file ready for two processes, neither of which is using it."""
    file.touch()
    with file.open("r+b") as stream:
        stream.write(b"".join(bytes(Mailbox(pid=pid)) for pid in pids))


class Link:
    """One side's end. Values are from 0 up to, but not including, 2 ** VALUE_BITS."""

    def __init__(self, file: Path, heartbeat: memoryview) -> None:
        self._boxes = (Mailbox * 2).from_buffer(shared_cells(file))
        self._heartbeat = heartbeat
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind((_LOOPBACK, 0))
        self._socket.settimeout(_SLEEP_SECONDS)
        self._port = self._socket.getsockname()[1]
        self._try_swap = entry_point(try_swap, LinkState, int)

    def join(self, side: int) -> None:
        """Take one side of the link, which `clear_link` has made ready."""
        self._mine, self._theirs = self._boxes[side], self._boxes[1 - side]
        self.state = LinkState(ctypes.addressof(self._mine), ctypes.addressof(self._theirs))

    def leave(self) -> None:
        """Make the other side's next swap raise OpponentLeft."""
        self._mine.left = True
        self._wake_other()

    def swap(self, value: int) -> int:
        """Give a value, and return the other side's."""
        while (answer := self._try_swap(self.state, value)) == PENDING:
            self.wait()
        return answer

    def wait(self) -> None:
        """Wake the other side if it sleeps. Otherwise sleep until its value has come."""
        if self._wake_other():
            return
        count = self.state.count
        self._mine.port = self._port
        while True:
            has_left = self._theirs.left  # read first, since it may post a last value and leave
            if self._theirs.messages[count & 1] >> VALUE_BITS == count:
                break
            if has_left:
                raise OpponentLeft
            try:
                self._socket.recv(1)
            except (TimeoutError, ConnectionError):
                self._heartbeat[0] += 1
                self._theirs.left |= not _is_running(self._theirs.pid)
            self._mine.port = self._port
        self._mine.port = 0

    def _wake_other(self) -> bool:
        if port := self._theirs.port:
            self._theirs.port = 0
            with suppress(OSError):  # it also wakes by itself
                self._socket.sendto(b"!", (_LOOPBACK, port))
        return bool(port)


def _is_running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@compiled
def try_swap(link: LinkState, value: int) -> int:
    """The other side's value, or PENDING. Only the first try of a swap posts `value`."""
    if not link.posted:
        link.count = link.count % _COUNTS + 1
        link.posted, link.value = True, value
        store_at(link.mine + 8 * (link.count & 1), link.count << VALUE_BITS | value)
    if load_at(link.theirs + _PORT) or not (_has_come(link) or _spin(link) or _yield(link)):
        return PENDING
    link.posted = False
    return _message(link) & (1 << VALUE_BITS) - 1


@inlined
def _message(link: LinkState) -> int:
    return load_at(link.theirs + 8 * (link.count & 1))  # type: ignore[no-any-return]


@inlined
def _has_come(link: LinkState) -> bool:
    return _message(link) >> VALUE_BITS == link.count


@inlined
def _spin(link: LinkState) -> bool:
    if link.spin_credit > 0 or link.count % _SPIN_AGAIN_EVERY == 1:
        end = clock_ns() + _SPIN_NS
        while clock_ns() < end:
            if _has_come(link):
                link.spin_credit = _SPIN_CREDIT
                return True
        link.spin_credit = max(link.spin_credit - 1, 0)
    return False


@inlined
def _yield(link: LinkState) -> bool:
    now = clock_ns()
    end = now + _YIELD_NS
    while link.yield_from_ns <= now < end:
        before = now
        yield_core()
        now = clock_ns()
        if now - before > _SLOW_YIELD_NS:
            lost = min(now - before, _FORGOTTEN_NS)
            link.yield_from_ns = max(link.yield_from_ns, now - _FORGOTTEN_NS) + 8 * lost
        if _has_come(link):
            return True
    return False
