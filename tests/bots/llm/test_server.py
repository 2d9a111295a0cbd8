"""The client against a mock of each thing that real servers do."""

import json
import threading
import time
from email.utils import formatdate
from itertools import product

import pytest
from mock_llm import serving

from sparring.bots.common import llm_connection as connection
from sparring.bots.common.llm_connection import MAX_REPLY_BYTES, Connection
from sparring.bots.llm.server import Answer, ChatClient
from sparring.core import SetupError

HELLO = [{"role": "user", "content": "Hello"}]
OPTIONAL = {"response_format", "seed", "temperature"}


def client_of(url, timeout=60, **extra):
    return ChatClient(Connection(url, timeout), "tiny", extra)


def ask(client):
    return client.complete(HELLO, {"type": "object"}, seed=1, temperature=0, max_tokens=9)


def in_turn(server, *replies):
    """The last reply is repeated."""
    server.answer = lambda request: replies[min(len(server.requests), len(replies)) - 1]


@pytest.fixture
def pauses(server, monkeypatch):
    """The client's pauses, at their real lengths. They are noted instead of taken."""
    noted = []

    class Instant(threading.Event):
        def wait(self, seconds):
            noted.append(seconds)

    monkeypatch.setattr(connection, "FIRST_PAUSE", 0.5)
    monkeypatch.setattr(connection, "threading", type("Threading", (), {"Event": Instant}))
    return noted


@pytest.mark.parametrize("path", ["", "/", "/v1/", "/v1/chat/completions"])
def test_the_url_may_be_written_in_the_usual_ways(server, path):
    assert "JUMP" in ask(client_of(server.url.removesuffix("/v1") + path)).text


@pytest.mark.parametrize("status", [408, 409, 429, 502, 503, 504, 529])
def test_a_busy_server_gets_the_same_request_after_growing_pauses(server, pauses, status):
    in_turn(server, *[(status, "Busy")] * 5, "JUMP")
    assert ask(client_of(server.url)).text == "JUMP"
    assert pauses == [0.5, 1, 2, 4, 4]
    assert server.requests == server.requests[:1] * 6


@pytest.mark.parametrize("status", [429, 500, 503])
@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "7"}, 7),
        ({"retry-after": "1.5"}, 1.5),
        ({"Retry-After": "3", "retry-after-ms": "2500"}, 2.5),
        ({"Retry-After": "3", "retry-after-ms": "soon"}, 3),
        *(({"Retry-After": it}, 0.5) for it in ["0", "-1", "nan", "soon", formatdate(0)]),
        ({"Retry-After": "Sun, 06 Nov 99999 08:49:37 GMT"}, 0.5),
    ],
)
def test_it_waits_as_long_as_the_server_asks(server, pauses, status, headers, seconds):
    in_turn(server, (status, "Busy", headers), "JUMP")
    ask(client_of(server.url))
    assert pauses == [seconds]


def test_the_wait_may_be_given_as_a_date(server, pauses):
    in_turn(server, (429, "Busy", {"Retry-After": formatdate(time.time() + 500, usegmt=True)}), "")
    ask(client_of(server.url, timeout=1000))
    assert pauses == [pytest.approx(500, abs=30)]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((429, "Busy", {"Retry-After": "3600"}), "another 3600 s would pass.*Busy"),
        ((429, "Busy", {"Retry-After": "inf"}), "would pass"),
        ((429, json.dumps({"error": {"code": "insufficient_quota"}})), "no quota left"),
        ((429, json.dumps({"error": {"type": "insufficient_quota", "code": 1}})), "no quota left"),
        ((404, "No such model"), "No such model"),
    ],
)
def test_what_waiting_will_not_mend_fails_at_once(server, pauses, reply, message):
    in_turn(server, reply)
    with pytest.raises(SetupError, match=message):
        ask(client_of(server.url))
    assert (len(server.requests), pauses) == (1, [])


def test_a_dropped_connection_is_retried_for_longer_if_the_server_was_there(server, pauses):
    def drop_requests(*numbers):
        server.requests.clear()
        server.answer = lambda request: 1 / 0 if len(server.requests) in numbers else "JUMP"

    server.handle_error = lambda *_: None
    client = client_of(server.url)
    drop_requests(1, 2, 3, 4)
    with pytest.raises(SetupError, match="cannot be reached"):
        ask(client)
    drop_requests(2, 3, 4, 5)
    assert ask(client) == ask(client)


@pytest.mark.parametrize("status", [400, 422, 500])
def test_exactly_the_refused_fields_are_left_out(server, pauses, status):
    limits = {"max_tokens", "max_completion_tokens"}
    for *choices, wrong_limit in product(*[(None, name) for name in OPTIONAL], limits):
        refused = {*choices, wrong_limit}
        server.answer = lambda request, it=refused: (status, "No") if it & set(request) else "JUMP"
        client = client_of(server.url)
        assert ask(client).text == "JUMP"
        server.requests.clear()
        ask(client)
        (request,) = server.requests
        assert set(request) == ({"model", "messages"} | OPTIONAL | limits) - refused
        assert request.get("max_tokens", request.get("max_completion_tokens")) == 9


@pytest.mark.parametrize("status", [400, 422, 500])
def test_a_refusal_for_another_reason_is_reported_and_keeps_the_schema(server, status):
    client = client_of(server.url)
    in_turn(server, (status, "The maximum context length is 512"))
    with pytest.raises(SetupError, match="maximum context length"):
        ask(client)
    in_turn(server, "JUMP")
    ask(client)
    assert server.requests[-1] == server.requests[0]


@pytest.mark.parametrize("replies", [[(400, "Oops")], [(500, "Oops")] * 3])
def test_a_refusal_that_passes_by_itself_keeps_the_schema(server, replies):
    client = client_of(server.url)
    in_turn(server, *replies, "JUMP")
    ask(client)
    ask(client)
    assert server.requests[-1] == server.requests[0]


def test_extra_fields_add_replace_and_remove_but_are_never_dropped(server):
    ask(client_of(server.url, top_k=1, temperature=0.5, seed=None))
    (request,) = server.requests
    assert (request["top_k"], request["temperature"], "seed" in request) == (1, 0.5, False)
    server.answer = lambda request: (422, "No seed") if "seed" in request else "JUMP"
    with pytest.raises(SetupError, match="No seed"):
        ask(client_of(server.url, seed=5))


@pytest.mark.parametrize(
    ("message", "text", "thoughts"),
    [
        ({"content": "JUMP", "reasoning": "DASH?", "tool_calls": []}, "JUMP", "DASH?"),
        ({"content": "", "reasoning_content": "DASH?", "reasoning": None}, "", "DASH?"),
        ({"content": None, "refusal": "No."}, "", ""),
        ({"content": [{"type": "thinking", "text": "DASH?"}, {"text": "JUMP"}]}, "JUMP", ""),
        ({}, "", ""),
    ],
)
def test_thoughts_are_kept_apart_and_other_fields_ignored(server, message, text, thoughts):
    in_turn(server, {"message": message, "finish_reason": "length", "logprobs": None})
    assert ask(client_of(server.url)) == Answer(text, thoughts, cut_short=True)


def test_no_proxy_from_the_environment_is_used(server, monkeypatch):
    with serving() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        ask(client_of(server.url))
    assert (len(server.requests), len(proxy.requests)) == (1, 0)


def test_no_redirect_is_followed(server):
    with serving() as other:
        in_turn(server, (307, "Moved", {"Location": f"{other.url}/chat/completions"}))
        with pytest.raises(SetupError, match="status 307"):
            ask(client_of(server.url))
    assert not other.requests


def test_a_reply_that_is_too_long_is_refused(server):
    in_turn(server, "A" * MAX_REPLY_BYTES)
    with pytest.raises(SetupError, match="over 1,048,576 bytes"):
        ask(client_of(server.url))
