"""The sound of a rehearsal: from our mixer, or from a generator such as the official one."""

import logging
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from sparring.core import EngineError, InputError
from sparring.fightingice import SoundSet
from sparring.fightingice.engines.java.jvm import LOOPBACK
from sparring.fightingice.engines.java.stock import EngineSession
from sparring.fightingice.sound import SAMPLE_RATE, Wave
from sparring.fightingice.sound.sets import SOUNDS_IN_GENERATOR, write_sounds
from sparring.plugins.entries.environment import VirtualEnvironment
from sparring.plugins.entries.run_uv import UvError
from sparring.tools.export.manifest import REQUIREMENTS
from sparring.tools.rehearse.entry_process import EntryProcess

Check = Callable[[], None]
"""Raises EngineError if the generator has stopped."""

_LAUNCHER = "main.py"
_JOINED = "Client connected as Sound Generative AI"
"""What the engine logs. A generator that joins after the game has started is not heard."""
_NO_MUSIC = Wave(np.zeros((1, SAMPLE_RATE), np.float32), SAMPLE_RATE)
log = logging.getLogger(__name__)


def check_generator(folder: Path) -> None:
    """Raise InputError unless a folder is laid out as the official generator's is."""
    if missing := [it for it in (_LAUNCHER, REQUIREMENTS) if not (folder / it).is_file()]:
        raise InputError(f"{folder} is no sound generator: it has no {' or '.join(missing)}.")


def sound_source(
    sounds: SoundSet, generator: Path | None, scratch: Path, python: str
) -> Callable[[EngineSession], Check | None]:
    """What makes a generator, or else our mixer, join an engine that is ready for a game."""
    if generator:
        return _GeneratorProgram(generator, sounds, scratch, python).connect
    return partial(_connect_mixer, sounds)


def _connect_mixer(sounds: SoundSet, session: EngineSession) -> None:
    from sparring.fightingice.engines.v7.sound_client import serve_audio  # it needs protobuf

    serve_audio(session, sounds)
    session.jvm.wait_for(lambda: _JOINED in session.jvm.log())


class _GeneratorProgram:
    """A copy of a generator's folder, with these sounds, and an environment of its own."""

    def __init__(self, source: Path, sounds: SoundSet, scratch: Path, python: str) -> None:
        self._folder = scratch / "generator"
        ignored = shutil.ignore_patterns(".*", "logs", "*.wav")
        shutil.copytree(source, self._folder, ignore=ignored)
        # The official generator fails without a file of music.
        with_music = sounds.with_music(sounds.music or _NO_MUSIC)
        write_sounds(with_music, self._folder / SOUNDS_IN_GENERATOR)
        log.info("Installing the generator's requirements into a new environment.")
        self._environment = VirtualEnvironment(scratch / "generator-environment", python)
        try:
            self._environment.install(self._folder / REQUIREMENTS)
        except UvError as error:
            raise InputError(f"The generator's requirements do not install:\n{error}") from None

    def connect(self, session: EngineSession) -> Check:
        """Start it, and wait for it to join."""
        environment = self._environment
        address = {"SERVER_HOST": LOOPBACK, "SERVER_PORT": str(session.port)}
        # It also plays the sound aloud, which fails on a machine with no speakers.
        variables = environment.variables() | address | {"ALSOFT_DRIVERS": "null"}
        command, output = [str(environment.python), _LAUNCHER], environment.folder / "output.log"
        program = EntryProcess(command, self._folder, variables, output)
        session.stack.callback(program.close)

        def check() -> None:
            if program.process.poll() is not None:
                raise EngineError(f"The sound generator has stopped:\n{program.output()}")

        def has_joined() -> bool:
            check()
            return _JOINED in session.jvm.log()

        session.jvm.wait_for(has_joined)
        return check
