"""A plugin whose bot ends the process when it is looked up."""

import os

from sparring.core import BotEntry, hookimpl


def __getattr__(name):
    if name == "Quitter":
        os._exit(0)
    raise AttributeError(name)


@hookimpl
def sparring_bots():
    return [BotEntry("quitter", f"{__name__}:Quitter", "reversi")]
