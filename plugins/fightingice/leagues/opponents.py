"""The official MCTS opponents that each engine comes with, and our stand-ins for them."""

from collections.abc import Mapping
from typing import Any

from sparring.core.errors import InputError, unknown
from sparring.fightingice.engines.catalogue import ENGINES
from sparring.fightingice.versions import ENTRIES, VERSIONS, engine_folder
from sparring.plugins.fightingice import JAVA

STAND_INS = {"MctsAi": "mcts", "MctsAi23i": "mcts-23i", "MctsAiZoning": "mcts-zoning"}


def has_2026_rules(options: Mapping[str, Any]) -> bool:
    """Whether a game with these options is played by the rules of engine 7.1."""
    return _version(options) == "7.1"


def official_opponent(options: Mapping[str, Any], zoning: bool = False) -> str:
    """The name of the engine's own opponent, or on the simulator that of its stand-in."""
    version = _version(options)
    if version not in VERSIONS:
        raise unknown("rule set", version, {it.rule_set for it in VERSIONS.values()})
    entry = VERSIONS[version].opponents[zoning]
    if options.get("engine", "native") == "native":
        return STAND_INS[entry]
    folder = engine_folder(version) / ENTRIES
    if not (folder / f"{entry}.jar").is_file():
        raise InputError(
            f"This league needs {entry}.jar, which is not in {folder}."
            f" Run sparring engine install {version} --again, or leave out --engine to play"
            f" our stand-in for it, {STAND_INS[entry]}, on the simulator."
        )
    return JAVA + entry


def _version(options: Mapping[str, Any]) -> str:
    """The engine in use, or the one whose rules the simulator plays."""
    engine = str(options.get("engine", "native"))
    if engine not in ENGINES:
        raise unknown("engine", engine, ENGINES)
    return str(options.get("rules") or "4.5") if engine == "native" else engine
