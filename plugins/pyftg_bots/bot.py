"""Calls a pyftg bot as pyftg's own client would."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pyftg import FrameData, GameData, RoundResult

from sparring.core import Bot, GameInfo, Outcome, Round
from sparring.fightingice import DELAY, RAW, BlindView, Reply, View, blindfold
from sparring.fightingice.bot_api.blind_view import SOUND_AND_FRAMES
from sparring.fightingice.bot_api.replies import REPLIES
from sparring.fightingice.rules.tables import MAX_ENERGY
from sparring.plugins.official_ais import (
    ai_names,
    arguments_of,
    files_among,
    hp_limits,
    method_of,
    warn_of_threads,
)
from sparring.plugins.pyftg_bots.audio import Audio, TrueChannels
from sparring.plugins.pyftg_bots.first_api import BLACK_SCREEN, OldAction, OldAudioData, OldState
from sparring.plugins.pyftg_bots.frames import Translator, blind_frame
from sparring.plugins.pyftg_bots.loading import (
    load_ai,
    refuse_screen_reader,
    takes_undelayed,
    undelayed_reader,
    uses_first_api,
)

log = logging.getLogger(__name__)

_EACH_FRAME = "get_non_delay_frame_data", "get_information", "get_audio_data", "processing"


class PyftgBot(Bot):
    """A class written for pyftg's AIInterface. Other options go to its constructor."""

    def __init__(
        self, ai_file: Path, ai_class: str, senseless: bool = False, **options: Any
    ) -> None:
        """`senseless` lets in a bot that reads the screen, and gives any bot silence."""
        kind = load_ai(ai_file, ai_class)
        if not senseless:
            refuse_screen_reader(kind, ai_file)  # here too, since an export has no game to check
        self.ai = kind(**arguments_of(kind, options, ai_class))
        self._is_old, self._takes_undelayed = uses_first_api(kind, ai_file), takes_undelayed(kind)
        self._screen = BLACK_SCREEN if senseless and self._is_old else None
        self._round, self._senseless = 0, senseless

    @classmethod
    def check_game(cls, game: Any, **options: Any) -> None:
        """Say beforehand what this bot expects and will not get."""
        kind = load_ai(options["ai_file"], options["ai_class"])
        arguments_of(kind, options, kind.__name__)
        if not options.get("senseless"):
            refuse_screen_reader(kind, options["ai_file"])
        warn_of_threads(kind, options["ai_file"], game)
        if method := undelayed_reader(kind):
            log.warning(
                "%s uses %s for the undelayed frame. It is given the delayed one there too.",
                *(kind.__name__, method),
            )

    @classmethod
    def files(cls, **options: Any) -> Iterable[Path]:
        """The files that the user's class takes as options, such as weights."""
        kind = load_ai(options["ai_file"], options["ai_class"])
        return files_among(arguments_of(kind, options, kind.__name__))

    def on_game_start(self, info: GameInfo) -> None:
        """Call `initialize`."""
        enums = (OldAction, OldState) if self._is_old else ()
        self._translator, self._silence = Translator(info.rules, *enums), self._audio_of(None)
        names = ai_names(method_of(self.ai, "name")() or type(self.ai).__name__, info.seat)
        self._says_it_is_blind = bool(method_of(self.ai, "is_blind")())
        game = GameData(hp_limits(info.rules.hp), [MAX_ENERGY] * 2, list(info.rules.names), names)
        method_of(self.ai, "initialize")(game, info.seat == 0)
        self._methods = [method_of(self.ai, name) for name in _EACH_FRAME]

    def act(self, view: View) -> Reply:
        """Show the bot a frame, and return its raw keys."""
        if view.round != self._round:
            self._round = view.round
            # Bots take these as the sign of a new round, and run out of old commands on them.
            for _ in range(DELAY):
                self._keys(FrameData(), False, self._silence)
        return self._show(view)

    def on_round_end(self, result: Round) -> None:
        """Call `round_end`."""
        told = RoundResult(self._round, list(result.points), result.steps)
        method_of(self.ai, "round_end")(told)

    def on_game_end(self, outcome: Outcome) -> None:
        """Call `game_end` and `close`."""
        method_of(self.ai, "game_end")()
        method_of(self.ai, "close")()

    def _show(self, view: View) -> Reply:
        return self._keys(self._translator.frame(view), view.control, self._silence)

    def _audio_of(self, heard: BlindView | None) -> Any:
        return OldAudioData(TrueChannels(heard)) if self._is_old else Audio(heard)

    def _keys(self, frame: FrameData, control: bool, audio: Any) -> Reply:
        get_undelayed, get_information, get_audio, processing = self._methods
        # The rules hide the undelayed frame. A bot that reads no other still gets to play.
        get_undelayed(frame)
        if self._takes_undelayed:
            get_information(frame, control, frame)
        else:
            get_information(frame, control)
        if self._screen:
            method_of(self.ai, "get_screen_data")(self._screen)
        get_audio(audio)
        processing()
        key = self.ai.input()
        try:
            buttons = (1 if key.A else 0) | (2 if key.B else 0) | (4 if key.C else 0)
            lever = (8 if key.D else 0) | (16 if key.L else 0) | (32 if key.R else 0)
            return REPLIES[RAW | buttons | lever | (64 if key.U else 0)]
        except AttributeError:
            raise TypeError(f"input() must return a pyftg.Key, not {key!r}") from None


class ListeningPyftgBot(PyftgBot):
    """For a class that reads the audio. If it also says that it is blind, it gets no fighters."""

    plays_by = SOUND_AND_FRAMES

    def warm_up(self, view: View) -> None:
        """Load what the audio's fields need."""
        _ = blindfold(view).mel

    def _show(self, view: View) -> Reply:
        if self._senseless:
            return super()._show(view)
        heard = view.heard
        frame = blind_frame(heard) if self._says_it_is_blind else self._translator.frame(view)
        return self._keys(frame, view.control, self._audio_of(heard))
