"""The page's server. It listens on loopback, and answers only its own page."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any, Literal

import msgspec

from sparring.core import InputError
from sparring.tools.play.page_state import PageState, Refused

HOST = "127.0.0.1"
MAX_BODY = 1024
POLL_SECONDS = 20
FILES = {
    "/": ("page.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


class _Poll(msgspec.Struct):
    seen: int = -1


class _Move(msgspec.Struct):
    action: int
    game: int
    ply: int


class _Restart(msgspec.Struct):
    colour: Literal["black", "white"]


@contextmanager
def serving(page: PageState, port: int) -> Iterator[str]:
    """Serve in the background, and give the page's address."""
    try:
        server = _Server((HOST, port), _Handler)
    except OSError as error:
        raise InputError(f"Port {port} cannot be used: {error.strerror}. Try another.") from None
    server.page = page
    with server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://{HOST}:{server.server_port}/"
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    page: PageState
    allow_reuse_address = sys.platform != "win32"  # there it lets two servers share a port


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 2 * POLL_SECONDS

    def handle(self) -> None:
        with suppress(ConnectionError):  # the tab was closed
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is the user's."""

    def parse_request(self) -> bool:
        """Other sites can aim a browser here, by a form or a name that resolves to loopback."""
        if not super().parse_request():
            return False
        host, port = self.headers["Host"], self.server.server_port
        own = {name + f":{port}" * (port != 80) for name in (HOST, "localhost")}
        if host in own and self.headers["Origin"] in {None, f"http://{host}"}:
            return True
        self._refuse(HTTPStatus.FORBIDDEN, "Open the address that `sparring play` printed.")
        return False

    def do_GET(self) -> None:
        if self.path in FILES:
            name, kind = FILES[self.path]
            self._send(HTTPStatus.OK, files(__package__).joinpath(name).read_bytes(), kind)
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")

    def do_POST(self) -> None:
        try:
            self._send(HTTPStatus.OK, msgspec.json.encode(self._answer()))
        except Refused as refusal:
            self._refuse(HTTPStatus.CONFLICT, str(refusal))
        except (msgspec.DecodeError, ValueError) as error:
            self._refuse(HTTPStatus.BAD_REQUEST, str(error))

    def _answer(self) -> dict[str, Any]:
        length, page = int(self.headers["Content-Length"] or 0), self.server.page
        if not 0 <= length <= MAX_BODY:
            raise ValueError(f"A request has {MAX_BODY} bytes at most.")
        body = self.rfile.read(length)
        match self.path:
            case "/state":
                return page.state(msgspec.json.decode(body, type=_Poll).seen, POLL_SECONDS)
            case "/move":
                move = msgspec.json.decode(body, type=_Move)
                page.move(move.action, move.game, move.ply)
            case "/new":
                page.restart(msgspec.json.decode(body, type=_Restart).colour)
            case _:
                raise ValueError("There is no such request.")
        return {}

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self._send(status, msgspec.json.encode({"error": reason}))

    def _send(self, status: HTTPStatus, body: bytes, kind: str = "application/json") -> None:
        self.send_response(status)
        described = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (HEADERS | described).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
