"""A py4j connection that sends many calls at once.

py4j's own client waits for each answer, and spends 80 microseconds on a call.
"""

import socket
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from py4j import protocol

from sparring.core.errors import EngineError

ENTRY_POINT: str = protocol.ENTRY_POINT_OBJECT_ID
_READERS: dict[int, Any] = {
    ord(protocol.INTEGER_TYPE): int,
    ord(protocol.LONG_TYPE): int,
    ord(protocol.BOOLEAN_TYPE): b"true".__eq__,
    ord(protocol.STRING_TYPE): lambda text: (
        protocol.unescape_new_line(text.decode()) if b"\\" in text else text.decode()
    ),
}
_SUCCESS = (protocol.RETURN_MESSAGE + protocol.SUCCESS).encode()
# Fewer than the sockets' buffers hold, or both sides could wait to write.
_AT_ONCE = 500


@lru_cache(maxsize=4096, typed=True)
def call(target: str, method: str, *arguments: object) -> str:
    """The command that calls a method of the Java object with this id."""
    parts = "".join(map(protocol.get_command_part, arguments))
    return f"{protocol.CALL_COMMAND_NAME}{target}\n{method}\n{parts}{protocol.END_COMMAND_PART}"


def calls(targets: Iterable[str], methods: Sequence[str]) -> list[str]:
    """Each of these methods without arguments, for each target in turn."""
    start, end = protocol.CALL_COMMAND_NAME, protocol.END_COMMAND_PART
    return [f"{start}{target}\n{method}\n{end}" for target in targets for method in methods]


def object_id(java_object: Any) -> str:
    """The id by which commands name the Java object behind one of py4j's proxies."""
    return str(protocol.get_command_part(java_object)).removeprefix(protocol.REFERENCE_TYPE).strip()


def release(target: str) -> str:
    """The command that lets Java collect an object."""
    start = protocol.MEMORY_COMMAND_NAME + protocol.MEMORY_DEL_SUBCOMMAND_NAME
    return f"{start}{target}\n{protocol.END_COMMAND_PART}"


class Pipeline:
    """Sends py4j commands in batches. An answer is a number, a boolean, text or an object's id."""

    def __init__(self, host: str, port: int, timeout: float, token: str | None) -> None:
        """`token` is None for a gateway that demands none."""
        self._socket = socket.create_connection((host, port), timeout)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._answers = self._socket.makefile("rb")
        self.local_port: int = self._socket.getsockname()[1]
        if token:
            try:
                self.ask([f"{protocol.AUTH_COMMAND_NAME}\n{token}\n"])
            except BaseException:
                self.close()
                raise

    def ask(self, commands: Sequence[str]) -> list[Any]:
        """An answer for each command. Raises OSError if the engine has gone, or is silent."""
        answers = []
        for start in range(0, len(commands), _AT_ONCE):
            some = commands[start : start + _AT_ONCE]
            self._socket.sendall("".join(some).encode())
            answers += [self._read() for _ in some]
        return answers

    def close(self) -> None:
        """Hang up."""
        self._answers.close()
        self._socket.close()

    def _read(self) -> Any:
        line = self._answers.readline()
        if not line.endswith(b"\n"):
            raise ConnectionError("The engine hung up.")
        if not line.startswith(_SUCCESS):
            raise EngineError(f"A call into the engine failed: {line[:2000]!r}")
        return _READERS.get(line[2], bytes.decode)(line[3:-1])
