"""A py4j gateway with no Java behind it."""

import time
from collections.abc import Callable
from functools import cache, singledispatch
from importlib.util import find_spec
from typing import Any, NoReturn

from sparring.fightingice.engines.py4j_seats import BREAK_FRAMES
from sparring.fightingice.rules import tables
from sparring.fightingice.rules.commands import HISTORY_FRAMES
from sparring.fightingice.rules.hits import COMBO_FRAMES
from sparring.plugins.py4j_bots import java_util
from sparring.plugins.py4j_bots.command_center import BITS, CommandCenter, JavaKey
from sparring.plugins.py4j_bots.frames import AttackData, CharacterData, FrameData, HitArea
from sparring.plugins.py4j_bots.game_data import GameData, ScreenData
from sparring.plugins.py4j_bots.objects import JavaAction, JavaError, JavaObject, JavaState, refuse
from sparring.plugins.py4j_bots.simulator import Simulator

_SYSTEM = {
    "currentTimeMillis": lambda: int(1000 * time.time()),
    "nanoTime": time.perf_counter_ns,
    "gc": lambda: None,
    "out": {"println": print},
}
_JVM = {
    "aiinterface": {"CommandCenter": CommandCenter},
    "enumerate": {"Action": JavaAction, "State": JavaState},
    "simulator": {"Simulator": Simulator},
    "struct": {
        "Key": JavaKey,
        **{it.__name__: it for it in (AttackData, CharacterData, FrameData, HitArea)},
        **{it.__name__: it for it in (GameData, ScreenData)},
    },
    "setting": {
        "GameSetting": {
            **{"STAGE_WIDTH": tables.STAGE_WIDTH, "STAGE_HEIGHT": tables.FLOOR},
            **{"FPS": tables.FRAMES_PER_SECOND, "ROUND_FRAME_NUMBER": tables.ROUND_FRAMES},
            **{"BREAKTIME_FRAME_NUMBER": BREAK_FRAMES, "ROUND_TIME": 60_000},
            **{"INPUT_LIMIT": HISTORY_FRAMES, "COMBO_LIMIT": COMBO_FRAMES},
            **{"GRAVITY": 1, "FRICTION": 1},
        }
    },
    "System": _SYSTEM,
    "java": {
        "lang": {"System": _SYSTEM},
        "util": {
            **dict.fromkeys(["LinkedList", "ArrayList"], java_util.LinkedList),
            "ArrayDeque": java_util.ArrayDeque,
            "HashMap": java_util.HashMap,
            "HashSet": java_util.HashSet,
        },
    },
}


class Package(JavaObject):
    """A dotted name under the gateway. As in py4j, any name exists until it is used."""

    def __init__(self, name: str, members: dict[str, Any]) -> None:
        self._name = name
        for key, it in members.items():
            setattr(self, key, Package(f"{name}.{key}", it) if isinstance(it, dict) else it)

    def __getattr__(self, name: str) -> "Package":
        if name.startswith("_"):
            raise AttributeError(name)
        return Package(f"{self._name}.{name}", {})

    def _refuse(self, *arguments: object) -> NoReturn:
        refuse(self._name)

    # It may be a static field, and no value may be made up for one.
    __call__ = __index__ = __float__ = __getitem__ = __neg__ = _refuse
    __lt__ = __le__ = __gt__ = __ge__ = __add__ = __radd__ = __sub__ = __rsub__ = _refuse
    __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _refuse

    def __bool__(self) -> bool:
        return len(vars(self)) > 1 or self._refuse()

    def __eq__(self, other: object) -> bool:
        return bool(self) and self is other

    def __str__(self) -> str:
        return self._name if self else ""

    __hash__ = JavaObject.__hash__


def new_gateway() -> Any:
    """What an AI's constructor is given in place of a JavaGateway."""
    closing = "close", "close_callback_server", "shutdown", "shutdown_callback_server", "detach"
    members = {
        **dict.fromkeys(closing, lambda *arguments, **named: None),
        "jvm": _JVM,
        "new_jvm_view": lambda *name: Package("gateway.jvm", _JVM),
        "new_array": lambda kind, length: [None] * length,
    }
    return Package("gateway", members)


def _get_field(target: JavaObject, name: str) -> Any:
    if name not in target.public_fields:
        raise JavaError(f"{type(target).__name__} has no public field {name}.")
    return getattr(target, name)


def _set_field(target: JavaObject, name: str, value: object) -> None:
    _get_field(target, name)
    if not isinstance(target, JavaKey):
        refuse(f"set_field on a {type(target).__name__}")
    target.bits = target.bits | BITS[name] if value else target.bits & ~BITS[name]


def _java_import(view: Package, name: str) -> None:
    *path, last = name.split(".")
    package = view
    for part in path:
        package = getattr(package, part)
    for each in [it for it in vars(package) if it[0] != "_"] if last == "*" else [last]:
        setattr(view, each, getattr(package, each))


@cache
def extend_py4j() -> None:
    """Have py4j's functions, which AIs import by name, take our objects as well as its own."""
    if not find_spec("py4j"):
        return
    from py4j import java_gateway

    ours: dict[str, Callable[..., Any]] = {
        "get_field": _get_field,
        "set_field": _set_field,
        "get_method": getattr,
        "java_import": _java_import,
    }
    for name, function in ours.items():
        either = singledispatch(getattr(java_gateway, name))
        either.register(JavaObject, function)
        setattr(java_gateway, name, either)
