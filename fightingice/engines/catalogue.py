"""The engines by name."""

from sparring.core.errors import InputError, unknown
from sparring.fightingice.engines.base import Engine
from sparring.fightingice.engines.native.lockstep import NativeEngine
from sparring.fightingice.engines.native.realtime import RealtimeEngine
from sparring.fightingice.engines.v7.engine import SocketEngine
from sparring.fightingice.engines.v45.headless import HeadlessEngine
from sparring.fightingice.engines.v45.realtime import Py4jEngine
from sparring.fightingice.versions import VERSIONS, is_installed

ENGINES = ("native", *VERSIONS)


def make_engine(name: str, realtime: bool = False, window: bool = False) -> Engine:
    """Make the engine of this name. It is not started yet."""
    if name not in ENGINES:
        raise unknown("engine", name, ENGINES)
    uses_py4j = name in VERSIONS and VERSIONS[name].protocol == "py4j"
    if window and not (uses_py4j and realtime):
        raise InputError("Only --engine 4.5 --realtime has a window.")
    if name == "native":
        return RealtimeEngine() if realtime else NativeEngine()
    if uses_py4j:
        return Py4jEngine(window) if realtime else HeadlessEngine()
    return SocketEngine(name, realtime)


def describe_engines() -> list[str]:
    """Each engine's name, and whether it can run here."""
    return ["native", *(each + " (not installed)" * (not is_installed(each)) for each in VERSIONS)]
