"""The llm bot against the real llama.cpp server, with any small chat model."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
from fights import terms_of

from sparring.bots.common.llm_connection import Connection
from sparring.bots.llm.answers import schema_for
from sparring.bots.llm.bot import Llm
from sparring.bots.llm.server import ChatClient
from sparring.core import Outcome, Player, Seat, SetupError
from sparring.core.registry import installed
from sparring.fightingice import Action
from sparring.fightingice.engines.native.lockstep import NativeEngine

MODEL = os.environ.get("SPARRING_TEST_GGUF")
HELLO = [{"role": "user", "content": "Hello"}]
pytestmark = pytest.mark.skipif(
    not (MODEL and shutil.which("llama-server")),
    reason="needs llama-server on the PATH, and a chat model's file in SPARRING_TEST_GGUF",
)


@contextmanager
def llama_server():
    """Yields the url as soon as the server listens, which is before it has loaded the model."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 --ctx-size 2048"
    with subprocess.Popen(["llama-server", "--model", MODEL, *flags.split()]) as process:
        try:
            give_up = time.monotonic() + 60
            while not is_listening(port):
                assert process.poll() is None
                assert time.monotonic() < give_up
                time.sleep(0.002)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def url():
    with llama_server() as address:
        yield address


def client_of(url):
    return ChatClient(Connection(url, 120), None)


def test_it_waits_while_the_model_loads(caplog):
    client_of("http://127.0.0.1/v1")  # this loads the HTTP library, and sends nothing
    with llama_server() as url:
        assert client_of(url).complete(HELLO, None, max_tokens=4, temperature=0).text
    assert "status 503" in caplog.text


def test_a_prompt_that_is_too_long_is_reported_and_the_schema_is_kept(url):
    client, schema = client_of(url), schema_for([Action.BACK_JUMP], 1)
    with pytest.raises(SetupError, match=r"status 400.*exceed_context_size_error"):
        client.complete([{"role": "user", "content": "Well? " * 3000}], schema, max_tokens=40)
    answer = client.complete(HELLO, schema, max_tokens=100, temperature=0)
    assert json.loads(answer.text) == {"actions": ["BACK_JUMP"]}


def test_an_answer_that_runs_out_of_tokens_is_marked(url):
    assert client_of(url).complete(HELLO, schema_for([Action.JUMP], 1), max_tokens=2).cut_short


def test_a_whole_round(url):
    options = {"url": url, "latency": 600, "timeout": 300}
    Llm.check_game(None, **options)
    opponent = installed().player("random", "fightingice")
    seats = Seat(0, "llm", Player(Llm, options), 1), Seat(1, "random", opponent, 2)
    logs = []
    NativeEngine().play(terms_of(rounds=1), seats, logs)
    seats[0].finish(Outcome((0, 0), 0))
    shares = seats[0].bot.report_shares()
    for name in "answers that named an action", "actions chosen by the model":
        assert shares[name].part == shares[name].whole > 0
    assert logs[0]["key"][:, 0].any()
