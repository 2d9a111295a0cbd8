"""Bots that listen, and the real recording of the engine's audio."""

import zlib

from sparring.fightingice import Action, BlindBot
from sparring.fightingice.replays.dat import read_dat


class Ear(BlindBot):
    """Each action follows from the exact samples, so any difference in them changes the game."""

    def on_game_start(self, info):
        self.views = []

    def act(self, view):
        self.views.append(view)
        luck = zlib.crc32(view.raw) + view.frame
        if luck % 3 and view.control:
            return Action.DASH
        return view.legal_actions[luck % len(view.legal_actions)]


def real_recording(shared):
    folder = shared / "fightingice"
    return read_dat(folder / "sound/ZEN-ZEN.dat", "7.1", folder / "characters")
