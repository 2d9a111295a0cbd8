"""Imports a submission's AI, in the process that plays it."""

import sys
from contextlib import chdir
from dataclasses import replace

from sparring.core import InputError, Player
from sparring.core.registry import installed
from sparring.core.registry.names import load_bot_class
from sparring.plugins.ai_classes import AiClass, Style
from sparring.plugins.entries.exports import load_export
from sparring.plugins.entries.finding import Jar
from sparring.plugins.entries.libraries import are_in_use
from sparring.plugins.entries.submission import Submission


def load_submission(submission: Submission, game: str) -> Player:
    """Its player, whose files include its zip and its requirements."""
    ai = submission.ai
    if not are_in_use(submission):
        raise InputError(
            f"{submission.path} needs libraries of its own, so it cannot play inside this process."
        )
    try:
        if isinstance(ai, Jar):
            player = _load_jar(ai)
        else:
            player = load_export(ai.file) if ai.is_export else _load_class(ai, submission, game)
    except InputError as error:
        raise InputError(submission.shown(str(error))) from None
    parts = filter(None, [submission.archive, submission.requirements])
    return replace(player, files=(*player.files, *(it.absolute() for it in parts)))


def _load_class(ai: AiClass, submission: Submission, game: str) -> Player:
    folder = submission.working_folder()
    sys.path += [it for it in map(str, submission.folders) if it not in sys.path]
    with chdir(folder):
        if ai.style is Style.SPARRING:
            return Player(load_bot_class(ai.file, ai.name), folder=folder)
        return replace(installed().player(ai.bot_name, game), folder=folder)


def _load_jar(jar: Jar) -> Player:
    from sparring.fightingice.engines.java.jars import data_folders

    data = (it for folder, _ in data_folders(jar.file) for it in sorted(folder.rglob("*")))
    files = jar.file, *(it for it in data if it.is_file())
    return Player(hosted=str(jar.file), files=files, folder=jar.file.parent)
