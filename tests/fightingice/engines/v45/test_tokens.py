"""The gateways that we open on engine 4.5 serve nobody who lacks their token."""

from contextlib import closing

import psutil
import pytest
from engine_fights import needs
from fights import terms_of

from sparring.core import Bot, EngineError, Fault, Player, Seat
from sparring.fightingice.engines.catalogue import make_engine
from sparring.fightingice.engines.java.jvm import LOOPBACK, SILENCE_SECONDS
from sparring.fightingice.engines.v45.pipeline import ENTRY_POINT, Pipeline, call
from sparring.fightingice.engines.v45.referee import HeadlessReferee

pytestmark = needs("4.5")


def ports_of(process):
    listening = [it.laddr for it in process.net_connections() if it.status == "LISTEN"]
    return {it.port for it in listening}


def is_served(port, token, command):
    try:
        with closing(Pipeline(LOOPBACK, port, SILENCE_SECONDS, token)) as pipeline:
            pipeline.ask([command])
    except (ConnectionError, EngineError):
        return False
    return True


def served(port, token, command, end=""):
    """Whether a command is answered with no token, with a wrong one, and with the right one."""
    return [is_served(port, it, command) for it in (None, "wrong" + end, token + end)]


class Finished(Exception):
    """Ends a game once the test has seen enough."""


@pytest.mark.parametrize("realtime", [False, True])
def test_only_the_holder_of_the_token_is_served(realtime):
    us = psutil.Process()
    children, ports, seen = set(us.children(recursive=True)), ports_of(us), {}

    class Caller(Bot):
        def act(self, view):
            if view.seat == 0 and not seen:  # in real time, frames go on until the JVM is stopped
                started = set(us.children(recursive=True)) - children
                (jvm,) = (it for it in started if it.name() == "java")
                token = jvm.environ()["SPARRING_PY4J_TOKEN"]
                seen["on the command line"] = token in " ".join(jvm.cmdline())
                for port in ports_of(jvm):
                    seen["java"] = served(port, token, call(ENTRY_POINT, "hashCode"))
                for port in ports_of(us) - ports:
                    # "p0" is the first seat's player. Python expects an end mark after a token.
                    seen["python"] = served(port, token, call("p0", "getScreenData", None), "\ne")
                raise Finished

    seats = tuple(Seat(n, f"bot {n}", Player(Caller), n) for n in (0, 1))
    with closing(make_engine("4.5", realtime)) as engine, pytest.raises(Fault, match="Finished"):
        engine.play(terms_of(rounds=1), seats, [])
    assert seen.pop("java") == [False, False, True]
    assert seen.pop("python", None) == ([False, False, True] if realtime else None)
    assert seen == {"on the command line": False}


def test_each_jvm_has_a_new_token():
    with closing(HeadlessReferee()) as first, closing(HeadlessReferee()) as second:
        assert first.jvm.token != second.jvm.token
