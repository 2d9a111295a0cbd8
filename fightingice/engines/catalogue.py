"""The engines by name."""

from sparring.core.errors import unknown
from sparring.fightingice.engines.base import Engine
from sparring.fightingice.engines.headless import HeadlessEngine
from sparring.fightingice.engines.installed import VERSIONS, is_installed
from sparring.fightingice.engines.native import NativeEngine

ENGINES = ("native", *VERSIONS)


def make_engine(name: str) -> Engine:
    """An engine, not yet started."""
    if name not in ENGINES:
        raise unknown("engine", name, ENGINES)
    return NativeEngine() if name == "native" else HeadlessEngine()


def describe_engines() -> list[str]:
    """Each engine's name, and whether it can run here."""
    return ["native", *(each + " (not installed)" * (not is_installed(each)) for each in VERSIONS)]
