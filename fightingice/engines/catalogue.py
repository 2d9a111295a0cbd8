"""The engines by name."""

from sparring.core.errors import InputError, unknown
from sparring.fightingice.engines.base import Engine
from sparring.fightingice.engines.headless import HeadlessEngine
from sparring.fightingice.engines.installed import VERSIONS, is_installed
from sparring.fightingice.engines.native import NativeEngine
from sparring.fightingice.engines.realtime import RealtimeEngine
from sparring.fightingice.engines.stock7 import SocketEngine
from sparring.fightingice.engines.stock45 import Py4jEngine

ENGINES = ("native", *VERSIONS)


def make_engine(name: str, realtime: bool = False, window: bool = False) -> Engine:
    """An engine, not yet started."""
    if name not in ENGINES:
        raise unknown("engine", name, ENGINES)
    if window and not (name == "4.5" and realtime):
        raise InputError("Only --engine 4.5 --realtime has a window.")
    if name == "native":
        return RealtimeEngine() if realtime else NativeEngine()
    if name == "4.5":
        return Py4jEngine(window) if realtime else HeadlessEngine()
    return SocketEngine(name, realtime)


def describe_engines() -> list[str]:
    """Each engine's name, and whether it can run here."""
    return ["native", *(each + " (not installed)" * (not is_installed(each)) for each in VERSIONS)]
