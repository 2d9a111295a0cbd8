"""The bot class of an entry for engines 7.x."""

import time
from typing import Any, ClassVar

import pyftg

from sparring.core.intrinsics import clock_ns
from sparring.fightingice.bot_api.blind_view import SOUND, senses_of
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.engines.bot_driver import BotDriver, reporting
from sparring.fightingice.engines.entry import Entry, EntryRunner
from sparring.fightingice.engines.v7.frames import answer_frame, key_fields, round_from
from sparring.fightingice.sound.wire import stereo_in


class PyftgEntry(pyftg.AIInterface):  # type: ignore[misc]
    """An exported bot on an engine 7.x. It takes no arguments, like the official samples."""

    entry: ClassVar[Entry]

    def __init__(self) -> None:
        self.runner = EntryRunner(self.entry)
        self._driver: BotDriver | None = None
        self._key, self._raw = 0, b""

    def name(self) -> str:
        """The name that the engine shows."""
        return type(self).__name__

    def is_blind(self) -> bool:
        """Whether the bot plays by ear."""
        return senses_of(self.entry.player.bot) == SOUND

    def initialize(self, game_data: Any, player_number: bool) -> None:
        """Start a game. The engine names the characters, but sends no tables."""
        began = time.perf_counter()
        first, second = map(self.entry.tables, game_data.character_names)
        rule_set, hp = self.entry.version.rule_set, tuple(game_data.max_hps)
        rules = Terms((first, second), rule_set, hp, sounds=self.entry.sounds).rules()
        self._driver = self.runner.start_bot(
            int(not player_number), rules, lambda *_: stereo_in(self._raw)
        )
        self.runner.ready(began)

    def get_non_delay_frame_data(self, frame_data: Any) -> None:
        """Note when a frame arrived. The bot never sees this undelayed frame."""
        self._present, self._arrived = frame_data, clock_ns()

    def get_information(self, frame_data: Any, is_control: bool) -> None:
        """Keep the delayed frame for `processing`."""
        self._delayed, self._control = frame_data, is_control

    def get_screen_data(self, screen_data: Any) -> None:
        """Unused."""

    def get_audio_data(self, audio_data: Any) -> None:
        """Keep the audio for `processing`."""
        self._raw = audio_data.raw_data_bytes

    def processing(self) -> None:
        """Ask the bot."""
        self.runner.expect_call()
        self._key = 0
        with reporting(self.runner.fail):
            if self._driver:
                # The engine sends HP limits in time mode too, where both start at 0.
                if self._present.current_frame_number == 0:
                    self._driver.time_mode = not self._present.character_data[0].hp
                frames = self._delayed, self._present
                self._key = answer_frame(self._driver, *frames, self._control, self._arrived)

    def input(self) -> Any:
        """The keys that the bot has chosen."""
        return pyftg.Key(**key_fields(self._key))

    def round_end(self, round_result: Any) -> None:
        """End a round."""
        self.runner.end_round(round_from(round_result))
        with reporting(self.runner.fail):
            if self._driver:
                self._driver.end_round(round_result.current_round, round_from(round_result))

    def game_end(self) -> None:
        """End a game."""
        self.runner.end_game()

    def close(self) -> None:
        """End the game too: a bot that is late on the last frame gets no `game_end`."""
        self.runner.end_game()
