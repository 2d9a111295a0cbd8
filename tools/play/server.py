"""The page's server. It listens on loopback, and answers only its own page."""

import asyncio
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from queue import Empty, SimpleQueue

import msgspec
from websockets import CloseCode, ConnectionClosed, Headers, Request, Response
from websockets.asyncio.server import ServerConnection, broadcast, serve

from sparring.core import InputError
from sparring.tools.play.commands import Command, Stop, decode_command

HOST = "127.0.0.1"
PAGES = Path(__file__).with_name("pages")
MAX_MESSAGE = 1024
_SOCKET = "/socket"
_HEADERS = {
    "Cache-Control": "no-store",
    "Connection": "close",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_CLOSING_SECONDS = 2
_NAP_SECONDS = 0.25
"""Windows lets Ctrl-C through only between waits."""
_SILENT = logging.Logger("websockets")
_SILENT.addHandler(logging.NullHandler())  # it would report every tab that closes


def listen(port: int | None, preferred: int = 0) -> socket.socket:
    """A socket on `port`. Without that, it is on the preferred port if possible, or else on any."""
    try:
        return socket.create_server((HOST, preferred if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        raise InputError(f"Port {port} cannot be used: {error.strerror}. Try another.") from None


class PageServer:
    """Shows one state in every open tab, and queues their commands. No tab can hold a game up."""

    def __init__(self, page: str, drawing: str = "") -> None:
        """`page` is the name of an HTML file in PAGES. It may load `drawing` as drawing.js."""
        self._files = {file.name: file.read_bytes() for file in PAGES.iterdir()}
        self._page, self._files["drawing.js"] = page, drawing.encode()
        self._commands: SimpleQueue[Command | Stop] = SimpleQueue()
        # Only the server's thread uses these two.
        self._state: dict[str, object] = {}
        self._tabs: set[ServerConnection] = set()

    @contextmanager
    def serving(self, listener: socket.socket) -> Iterator[str]:
        """Serve in the background, and give the page's address."""
        self._port = listener.getsockname()[1]
        self._loop, closing = asyncio.new_event_loop(), asyncio.Event()
        thread = threading.Thread(target=self._run, args=[listener, closing], daemon=True)
        thread.start()
        try:
            yield f"http://{HOST}:{self._port}/"
        finally:
            self._loop.call_soon_threadsafe(closing.set)
            thread.join(_CLOSING_SECONDS)

    def show(self, **parts: object) -> None:
        """Replace some parts of the state. They must be fit for JSON, and not change afterwards."""
        self._loop.call_soon_threadsafe(self._update, parts)

    def next_command(self) -> Command | Stop:
        """Wait for what a tab, or `stop`, asks for next."""
        while True:
            with suppress(Empty):
                return self._commands.get(timeout=_NAP_SECONDS)

    def stop(self) -> None:
        """Queue a Stop. A signal handler may call this."""
        self._commands.put(Stop())

    def _run(self, listener: socket.socket, closing: asyncio.Event) -> None:
        async def until_closed() -> None:
            async with serve(
                self._attend,
                sock=listener,
                process_request=self._respond,
                compression=None,
                max_size=MAX_MESSAGE,
                logger=_SILENT,
            ):
                await closing.wait()

        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(until_closed())

    def _respond(self, connection: ServerConnection, request: Request) -> Response | None:
        """Answer a request for a file. None lets a socket open."""
        # Other sites can aim a browser here, by a script or a name that resolves to loopback.
        own = [name + f":{self._port}" * (self._port != 80) for name in (HOST, "localhost")]
        sender = request.headers.get_all("Host"), request.headers.get_all("Origin")
        if not any(sender in [([host], []), ([host], [f"http://{host}"])] for host in own):
            advice = "Open the address that `sparring play` printed.\n"
            return connection.respond(HTTPStatus.FORBIDDEN, advice)
        if request.path == _SOCKET:
            return None
        name = request.path.partition("?")[0].removeprefix("/") or self._page
        if name not in self._files:
            return connection.respond(HTTPStatus.NOT_FOUND, "There is no such page.\n")
        body, kind = self._files[name], f"{_TYPES[Path(name).suffix]}; charset=utf-8"
        headers = Headers(_HEADERS | {"Content-Type": kind, "Content-Length": str(len(body))})
        return Response(HTTPStatus.OK, HTTPStatus.OK.phrase, headers, body)

    async def _attend(self, tab: ServerConnection) -> None:
        # Otherwise one late frame makes each of the following wait for an acknowledgement.
        tab.transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._tabs.add(tab)
        broadcast([tab], _json(self._state))
        try:
            async for message in tab:
                self._commands.put(decode_command(message))
        except msgspec.DecodeError:
            await tab.close(CloseCode.INVALID_DATA, "This is no command of the page.")
        except ConnectionClosed:
            pass
        finally:
            self._tabs.remove(tab)

    def _update(self, parts: dict[str, object]) -> None:
        self._state |= parts
        broadcast(self._tabs, _json(parts))


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
