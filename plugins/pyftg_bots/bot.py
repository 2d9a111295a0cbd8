"""Calls a pyftg bot as pyftg's own client would."""

import json
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pyftg import FrameData, GameData, RoundResult

from sparring.core import Bot, GameInfo, Outcome, Round
from sparring.core.registry.options import convert_options
from sparring.fightingice import DELAY, RAW, Reply, View
from sparring.fightingice.bot_api.replies import REPLIES
from sparring.fightingice.rules.tables import MAX_ENERGY
from sparring.plugins.pyftg_bots.frames import Translator, silence
from sparring.plugins.pyftg_bots.loading import (
    check_senses,
    load_ai,
    reads_undelayed,
    starts_threads,
)

log = logging.getLogger(__name__)

_DEFAULT_HP = 400
"""What the engine reports as the limit in time mode."""


class PyftgBot(Bot):
    """A class written for pyftg's AIInterface. Other options go to its constructor."""

    def __init__(
        self, ai_file: Path, ai_class: str, senseless: bool = False, **options: Any
    ) -> None:
        """`senseless` lets in a bot that reads sound or the screen."""
        kind = load_ai(ai_file, ai_class)
        if not senseless:
            check_senses(kind, ai_file)  # here too, since an export has no game to check
        self.ai = kind(**_arguments(kind, options))
        self._round = 0

    @classmethod
    def check_game(cls, game: Any, **options: Any) -> None:
        """Say beforehand what this bot expects and will not get."""
        kind = load_ai(options["ai_file"], options["ai_class"])
        _arguments(kind, options)
        if not options.get("senseless"):
            check_senses(kind, options["ai_file"])
        if not game.realtime and starts_threads(kind, options["ai_file"]):
            log.warning(
                "%s uses threads. The game waits only for processing(), and runs far faster than"
                " the clock: if it thinks in the background, add --realtime.",
                kind.__name__,
            )
        if reads_undelayed(kind):
            log.warning(
                "%s uses get_non_delay_frame_data. It is given the delayed frame there too.",
                kind.__name__,
            )

    @classmethod
    def files(cls, **options: Any) -> Iterable[Path]:
        """The files that the user's class takes as options, such as weights."""
        arguments = _arguments(load_ai(options["ai_file"], options["ai_class"]), options)
        return [it for it in arguments.values() if isinstance(it, Path) and it.is_file()]

    def on_game_start(self, info: GameInfo) -> None:
        """Call `initialize`. The bot is not told who its opponent is."""
        self._translator, self._silence = Translator(info.rules), silence()
        names = ["Opponent", "Opponent"]
        names[info.seat] = self.ai.name()
        self.ai.is_blind()
        limits = [hp or _DEFAULT_HP for hp in info.rules.hp]
        game = GameData(limits, [MAX_ENERGY] * 2, list(info.rules.names), names)
        self.ai.initialize(game, info.seat == 0)

    def act(self, view: View) -> Reply:
        """Show the bot a frame, and return its raw keys."""
        if view.round != self._round:
            self._round = view.round
            # Bots take these as the sign of a new round, and run out of old commands on them.
            for _ in range(DELAY):
                self._keys(FrameData(), False)
        return self._keys(self._translator.frame(view), view.control)

    def on_round_end(self, result: Round) -> None:
        """Call `round_end`."""
        self.ai.round_end(RoundResult(self._round, list(result.points), result.steps))

    def on_game_end(self, outcome: Outcome) -> None:
        """Call `game_end` and `close`."""
        self.ai.game_end()
        self.ai.close()

    def _keys(self, frame: FrameData, control: bool) -> Reply:
        ai = self.ai
        # The rules hide the undelayed frame. A bot that reads no other still gets to play.
        ai.get_non_delay_frame_data(frame)
        ai.get_information(frame, control)
        ai.get_audio_data(self._silence)
        ai.processing()
        key = ai.input()
        try:
            buttons = (1 if key.A else 0) | (2 if key.B else 0) | (4 if key.C else 0)
            lever = (8 if key.D else 0) | (16 if key.L else 0) | (32 if key.R else 0)
            return REPLIES[RAW | buttons | lever | (64 if key.U else 0)]
        except AttributeError:
            raise TypeError(f"input() must return a pyftg.Key, not {key!r}") from None


def _arguments(kind: type, options: dict[str, Any]) -> dict[str, Any]:
    """The arguments of the user's constructor. Numbers become text again, as it may want text."""
    given = {
        name: json.dumps(value) if isinstance(value, int | float) else value
        for name, value in options.items()
        if name not in {"ai_file", "ai_class", "senseless"}
    }
    return convert_options(kind, given, kind.__name__)
