"""Bots that forfeit."""

import os

from sparring.core import Bot


class Illegal(Bot):
    def act(self, view):
        return view.legal_actions[0] if sum(view.scores) < 8 else 99


class Crashes(Bot):
    def act(self, view):
        os._exit(3)
