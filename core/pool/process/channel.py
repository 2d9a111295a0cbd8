"""The pipes between a child process and its parent."""

import pickle
import threading
from contextlib import suppress
from typing import IO, Any


class Channel:
    """Carries Python objects to and from a process of our own."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._sending = threading.Lock()
        self.bytes_sent = 0

    def send(self, message: object) -> None:
        """Send a message. Raises OSError if the other side has gone."""
        body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        with self._sending:
            self.bytes_sent += self._outgoing.write(len(body).to_bytes(8) + body)
            self._outgoing.flush()

    def receive(self) -> Any:
        """The next message. Raises EOFError if the other side has gone."""
        return pickle.loads(self._read(int.from_bytes(self._read(8))))

    def close(self) -> None:
        """Release both pipes."""
        self._incoming.close()
        with suppress(OSError):
            self._outgoing.close()

    def _read(self, size: int) -> bytes:
        if len(data := self._incoming.read(size)) < size:
            raise EOFError
        return data
