"""The engines by name."""

from sparring.core.errors import unknown
from sparring.fightingice.engines.base import Engine
from sparring.fightingice.engines.native import NativeEngine

ENGINES = ("native",)


def make_engine(name: str) -> Engine:
    """An engine, not yet started."""
    if name not in ENGINES:
        raise unknown("engine", name, ENGINES)
    return NativeEngine()


def describe_engines() -> list[str]:
    """Each engine's name, and whether it can run here."""
    return list(ENGINES)
