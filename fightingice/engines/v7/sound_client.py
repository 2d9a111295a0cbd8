"""Stands in for the official sound generator, from which engines 7.x take the bots' audio."""

import threading
import time

from sparring.fightingice.engines.bot_driver import reporting
from sparring.fightingice.engines.java.engine_logs import follow_keys
from sparring.fightingice.engines.java.jvm import SILENCE_SECONDS
from sparring.fightingice.engines.java.stock import EngineSession
from sparring.fightingice.engines.v7 import messages
from sparring.fightingice.engines.v7.client import STATE_FOLLOWS, Connection
from sparring.fightingice.replays.dat import FRAME_BYTES
from sparring.fightingice.replays.soundtrack import Soundtrack
from sparring.fightingice.sound.sound_set import SoundSet

_JOIN_AS_GENERATOR = b"\x03"
_POLL_SECONDS = 0.0002


def serve_audio(session: EngineSession, sounds: SoundSet) -> None:
    """Join an engine that runs in real time, and send it each frame's audio from a thread."""

    def next_records(start: int) -> bytes:
        """The engine logs a frame's keys just after it has sent us the frame."""
        deadline = time.monotonic() + SILENCE_SECONDS
        while len(records := session.records(start)) < FRAME_BYTES and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        return records

    track = Soundtrack(session.terms.rules(), follow_keys(next_records), sounds)
    connection = Connection(session, _JOIN_AS_GENERATOR, messages.SpectateRequest())
    connection.socket.settimeout(None)  # the session keeps the deadline

    def serve() -> None:
        with reporting(session.failures.append):
            while connection.read(1) == STATE_FOLLOWS:
                state = connection.receive(messages.PlayerGameState)
                if state.state_flag == messages.PROCESSING:
                    frame = state.frame_data
                    stereo = track.of_frame(frame.current_round, frame.current_frame_number)
                    connection.send_bytes(stereo.T.astype("<f4").tobytes())

    threading.Thread(target=serve, daemon=True).start()
