"""A stand-in for an OpenAI-compatible server, on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockLlm(ThreadingHTTPServer):
    """`answer(request)` gives text, a whole choice, or a status, a body and maybe headers."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.models = ["tiny"]
        self.answer = lambda request: '{"actions": ["JUMP"]}'
        self.requests, self.keys = [], []


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        models = {"data": [{"id": name} for name in self.server.models]}
        self.send(*((200, json.dumps(models)) if self.path == "/v1/models" else (404, "Not found")))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.append(self.headers["Authorization"])
        if self.path != ("/v1/completions" if "prompt" in request else "/v1/chat/completions"):
            self.send(404, "Not found")
        elif isinstance(answer := self.server.answer(request), tuple):
            self.send(*answer)
        else:
            choice = answer if isinstance(answer, dict) else {"message": {"content": answer}}
            self.send(200, json.dumps({"choices": [choice], "usage": {"total_tokens": 9}}))

    def send(self, status, body, headers=None):
        with suppress(ConnectionError):  # the client gave up
            self.send_response(status)
            self.send_header("Content-Length", str(len(body.encode())))
            for header in (headers or {}).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with MockLlm() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
