"""Calls a py4j AI as engine 4.5 would."""

import inspect
from collections.abc import Callable, Iterable
from functools import partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

from sparring.core import Bot, GameInfo, InputError, Outcome, Round
from sparring.core.errors import require
from sparring.core.files.sources import imports_in
from sparring.core.registry.names import find_class, load_file
from sparring.core.registry.options import parameters_of
from sparring.fightingice import DELAY, RAW, Reply, View
from sparring.fightingice.bot_api.replies import REPLIES
from sparring.fightingice.engines.py4j_seats import BREAK_FRAMES, OPTION, Py4jOffer, empty_view
from sparring.plugins.ai_classes import without_tabs
from sparring.plugins.official_ais import (
    arguments_of,
    count_arguments,
    files_among,
    method_of,
    warn_of_threads,
)
from sparring.plugins.py4j_bots.backends import RealObjects, StandIns
from sparring.plugins.py4j_bots.gateway import extend_py4j
from sparring.plugins.py4j_bots.objects import JavaObject, refusals, refuse

_NEEDED = "initialize", "getInformation", "processing", "input"


class _Python2Tabs(SourceFileLoader):
    """Reads a file that mixes tabs with spaces, as the official sample machete.py does."""

    def source_to_code(self, data: Any, path: Any, **named: Any) -> CodeType:  # type: ignore[override]
        try:
            return super().source_to_code(data, path, **named)
        except TabError:
            return super().source_to_code(without_tabs(data), path, **named)


def load_ai(path: Path, name: str) -> type:
    """The class called `name` in a file."""
    if path.is_file() and "py4j.java_gateway" in imports_in(path.read_bytes(), "", False):
        require("java", "py4j")
    extend_py4j()
    load_file(path, _Python2Tabs)
    kind = find_class(path, name, lambda it: not _missing_methods(it), "py4j", "MyAI")
    if missing := ", ".join(_missing_methods(kind)):
        raise InputError(f"{path}:{name} is no py4j AI: make it a class that defines {missing}.")
    return kind  # type: ignore[no-any-return]


class Py4jBot(Bot):
    """A class written for `aiinterface.AIInterface`. Other options go to its constructor."""

    engine_options = (OPTION,)

    def __init__(
        self, ai_file: Path, ai_class: str, senseless: bool = False, **options: Any
    ) -> None:
        """`senseless` gives a black screen to an AI that reads the screen."""
        offer: Py4jOffer | None = options.pop(OPTION, None)
        kind = load_ai(ai_file, ai_class)
        refusals.clear()
        if offer:
            offer.warm_up()
        self._objects = (
            RealObjects(senseless, offer) if offer and offer.port else StandIns(senseless)
        )
        make = _constructor(kind, self._objects.gateway)
        self.ai = ai = self._call(partial(make, **arguments_of(make, options, ai_class)))
        self._screen_data = method_of(ai, "getScreenData")
        self._takes = count_arguments(ai.getInformation, 2)
        self._round = None if offer else 0
        """The round under way, if it falls to us to show each round's empty frames."""

    @classmethod
    def check_game(cls, game: Any, **options: Any) -> None:
        """Check its options, and say beforehand what it expects and will not get."""
        kind = load_ai(options["ai_file"], options["ai_class"])
        arguments_of(_constructor(kind, None), options, kind.__name__)
        warn_of_threads(kind, options["ai_file"], game)

    @classmethod
    def files(cls, **options: Any) -> Iterable[Path]:
        """The files that the user's class takes as options, such as weights."""
        kind = load_ai(options["ai_file"], options["ai_class"])
        return files_among(arguments_of(_constructor(kind, None), options, kind.__name__))

    def on_game_start(self, info: GameInfo) -> None:
        """Call `initialize`."""
        game = self._objects.game(info, type(self.ai).__name__)
        self._call(self.ai.initialize, game, info.seat == 0)

    def act(self, view: View) -> Reply:
        """Show the AI a frame, which may be an empty one, and return its raw keys."""
        if self._round is not None and view.round != self._round and view.frame >= 0:
            self._round = view.round
            for _ in range(BREAK_FRAMES + DELAY):
                self.act(empty_view(False))
        ai, objects = self.ai, self._objects
        frame = objects.frame(view)
        try:
            if self._takes == 2:
                ai.getInformation(frame, view.control)
            else:  # engines before 4.5 passed no `isControl`, and later ones the present frame too
                ai.getInformation(*(frame, view.control, frame)[: self._takes])
            self._screen_data(objects.screen())
            ai.processing()
            key = ai.input()
        except AttributeError as error:
            _explain(error)
            raise
        if refusals:
            raise refusals[0]
        return REPLIES[RAW | objects.bits_of(key)]

    def on_round_end(self, result: Round) -> None:
        """Call `roundEnd`."""
        self._call(method_of(self.ai, "roundEnd"), *result.points, result.steps)

    def on_game_end(self, outcome: Outcome) -> None:
        """Call `close`."""
        self._call(method_of(self.ai, "close"))
        del self.ai, self._screen_data
        self._objects.close()

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            result = function(*arguments)
        except AttributeError as error:
            _explain(error)
            raise
        if refusals:
            raise refusals[0]
        return result


def _explain(error: AttributeError) -> None:
    """Raise NotOffered if it is one of our stand-ins that lacks an attribute."""
    kind = error.obj if isinstance(error.obj, type) else type(error.obj)
    if issubclass(kind, JavaObject):
        refuse(f"{kind.__name__.removeprefix('Java')}.{error.name}")


def _constructor(kind: type, gateway: object) -> Callable[..., Any]:
    """The class, given the gateway: by that name, or else as its first required argument."""
    parameters = parameters_of(kind)
    if "gateway" in parameters:
        return partial(kind, gateway=gateway)
    first = next(iter(inspect.signature(kind).parameters.values()), None)
    is_required = first and first.default is first.empty and first.kind is not first.VAR_KEYWORD
    return partial(kind, gateway) if is_required else kind


def _missing_methods(kind: object) -> list[str]:
    return [name for name in _NEEDED if not (isinstance(kind, type) and hasattr(kind, name))]
