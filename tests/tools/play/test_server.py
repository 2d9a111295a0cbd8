"""Whom the page's server answers, and what `sparring play` refuses."""

import json
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from websockets import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from sparring.tools.cli import main
from sparring.tools.play.commands import NewGame
from sparring.tools.play.server import PageServer, listen


@pytest.fixture(scope="module")
def served():
    server = PageServer("reversi.html")
    with server.serving(listen(0)) as address:
        yield server, urlsplit(address).netloc


def open_socket(host, origin=None):
    return connect(f"ws://{host}/socket", origin=origin or f"http://{host}", proxy=None)


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/", {}, 200),
        ("/page.js", {}, 200),
        ("/", {"Host": "example.com"}, 403),
        ("/page.js", {"Origin": "http://example.com"}, 403),
        ("/server.py", {}, 404),
        ("/../server.py", {}, 404),
    ],
)
def test_only_the_pages_own_files_are_served(served, path, headers, status):
    with closing(HTTPConnection(served[1])) as client:
        assert client.host == "127.0.0.1"
        client.request("GET", path, headers=headers)
        assert client.getresponse().status == status


@pytest.mark.parametrize("origin", ["http://example.com", "http://127.0.0.1", "null"])
def test_another_origin_gets_no_socket(served, origin):
    with pytest.raises(InvalidStatus, match="403"), open_socket(served[1], origin):
        pass


@pytest.mark.parametrize(
    "message",
    [
        "not JSON",
        b"\xff",
        '{"type": "Stop"}',
        '{"type": "NewGame", "game": 1, "seat": 2}',
        '{"type": "Keys", "game": 1, "round": 1, "frame": 1, "keys": 128}',
        '{"type": "Move", "game": 1, "ply": 0, "action": 1, "think_ms": -1}',
        pytest.param('{"type": "NewGame", "game": 1, "seat": 0}' + " " * 2000, id="long"),
    ],
)
def test_a_bad_message_closes_only_its_own_socket(served, message):
    server, host = served
    with open_socket(host) as good, open_socket(host) as bad:
        bad.recv(60)
        bad.send(message)
        with pytest.raises(ConnectionClosed):
            bad.recv(60)
        good.send('{"type": "NewGame", "game": 7, "seat": 1}')
        assert server.next_command() == NewGame(7, 1)


def test_a_tab_that_reads_nothing_holds_no_other_up():
    server = PageServer("reversi.html")
    with server.serving(listen(0)) as address:
        host = urlsplit(address).netloc
        with (
            connect(f"ws://{host}/socket", max_queue=1, close_timeout=0, proxy=None),
            open_socket(host) as reading,
        ):
            reading.recv(60)
            for number in range(40):  # more than the system's buffers hold
                server.show(position=[number, "x" * 500_000])
                assert json.loads(reading.recv(60))["position"][0] == number


def test_many_tabs_are_all_shown_a_change(served):
    server, host = served
    with ExitStack() as stack:
        tabs = [stack.enter_context(open_socket(host)) for _ in range(30)]
        for tab in tabs:
            tab.recv(60)
        server.show(position=1)
        assert {tab.recv(60) for tab in tabs} == {'{"position":1}'}


def test_a_preferred_port_that_is_taken_gives_way(served):
    taken = int(served[1].split(":")[1])
    with listen(None, taken) as listener:
        assert listener.getsockname()[1] != taken


def test_bad_input(served, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sparring.tools.play.session.PlaySession.host", None)  # it would not return
    for arguments, message in {
        "--size 7": "4, 6 or 8",
        "--hp 100": "hp",
        "--bot entertaner": "Did you mean 'entertainer'",
        "--name=": "1 to 100 printable",
        "--port 70000": "0 to 65535",
        f"--bot random --port {served[1].split(':')[1]}": "cannot be used",
        "--game fightingice --bot java:MctsAi": "people play on the simulator",
        "--game fightingice --bot uct": "does not play fightingice",
    }.items():
        assert main(["play", "--no-browser", *arguments.split()]) == 2
        assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
