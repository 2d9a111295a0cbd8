"""`sparring play`, as a person uses it: in a real browser."""

import csv
import json
import re
import shutil
import signal
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from sparring.plugins.reversi.rules import rules_for
from sparring.tools.cli import main
from sparring.tools.play.page_state import PageState
from sparring.tools.play.server import serving

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
NAME = "<b>Ada</b>"
posix = pytest.mark.skipif(sys.platform == "win32", reason="it sends Ctrl-C as a signal")


@pytest.fixture(scope="module")
def page():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=QUIET.split())
        page, errors = browser.new_page(reduced_motion="reduce"), []
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        assert not errors


@contextmanager
def playing(page, folder, *arguments):
    command = [sys.executable, "-P", "-m", "sparring.tools", "play", "--no-browser", *arguments]
    with subprocess.Popen(
        [*command, "--name", NAME, "--size", "4", "--out", folder],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a CI may ignore it
    ) as process:
        try:
            page.goto(re.search(r"http\S+", process.stdout.readline())[0])
            yield
            process.send_signal(signal.SIGINT)
            assert process.wait(120) == 0
        finally:
            process.kill()


def ready(page):
    """Whether it is the person's move, once it is either that or the end."""
    board = page.wait_for_selector("[data-phase=yours], [data-phase=over]")
    return board.get_attribute("data-phase") == "yours"


def move(page):
    ply = page.get_attribute("#board", "data-ply")
    page.locator(".legal").first.click()
    page.wait_for_selector(f"#board:not([data-ply='{ply}'])")


def rows_in(folder):
    with (folder / "games.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@posix
def test_a_person_plays_and_the_games_are_stored(page, tmp_path, capsys):
    with playing(page, tmp_path):
        assert ready(page)
        marked = [square.get_attribute("id") for square in page.locator(".legal").all()]
        assert marked == ["b1", "a2", "d3", "c4"]
        assert page.locator(".name").all_inner_texts() == [f"{NAME} (you)", "entertainer"]
        page.click("#a1")
        page.wait_for_selector("#notice:has-text('a1 is not a legal move')")
        assert page.locator(".score").all_inner_texts() == ["2", "2"]
        move(page)
        page.reload()
        while ready(page):
            move(page)
        scores = page.locator(".score").all_inner_texts()
        discs = [page.locator(f"#board .disc.{it}").count() for it in ("black", "white")]
        assert scores == [*map(str, discs)]
        assert page.inner_text("#status").endswith(f"{scores[0]} to {scores[1]}.")
        page.click("text=New game as White")
        page.wait_for_selector("#white:has-text('(you)')")
    (game,) = rows_in(tmp_path)
    assert [game[key] for key in ("p1", "p1_score", "p2_score")] == [NAME, *scores]

    with playing(page, tmp_path):
        assert ready(page)
        move(page)
        page.click("text=New game as White")
        page.wait_for_selector("#white:has-text('(you)')")
        assert ready(page)
        move(page)
    endings = sorted((it["ending"], it["p1"], it["p1_score"]) for it in rows_in(tmp_path))
    assert endings == [
        ("exit", NAME, "0"),
        ("exit", "entertainer", "16"),
        ("normal", NAME, scores[0]),
    ]
    assert (tmp_path / "report.html").exists()
    assert main(["replay", "verify", str(tmp_path)]) == 0
    capsys.readouterr()
    assert main(["closeness", str(tmp_path), "--players", "entertainer", "--json"]) == 0
    both = json.loads(capsys.readouterr().out)[0]
    assert (both["games"], both["forfeits"]) == (1, 2)
    assert both["closeness"]["ties"] == 100 * (scores[0] == scores[1])


@posix
def test_a_bots_illegal_move_is_shown(page, tmp_path):
    source = "from sparring.core import Bot\nclass Cheat(Bot):\n    act = lambda self, view: 0"
    (tmp_path / "cheat.py").write_text(source)
    bot = f"{tmp_path / 'cheat.py'}:Cheat"
    with playing(page, tmp_path / "out", "--bot", bot, "--colour", "white"):
        assert not ready(page)
        assert "forfeits. act returned 0: a1 is not legal" in page.inner_text("#status")
    assert [game["ending"] for game in rows_in(tmp_path / "out")] == ["illegal"]


@pytest.mark.parametrize(
    ("path", "body", "headers", "status"),
    [
        ("/state", "{}", {}, 200),
        ("/state", "{}", {"Host": "example.com"}, 403),
        ("/new", '{"colour": "white"}', {"Origin": "http://example.com"}, 403),
        ("/new", '{"colour": "green"}', {}, 400),
        ("/move", '{"action": 1, "game": 1, "ply": 0}', {}, 409),
        ("/move", "not JSON", {}, 400),
        ("/move", "", {"Content-Length": "99999999"}, 400),
        ("/server.py", None, {}, 404),
    ],
)
def test_the_server_answers_only_its_own_page(path, body, headers, status):
    table = PageState("person", "bot")
    table.begin(0, rules_for(4).first)
    with serving(table, 0) as address, closing(HTTPConnection(urlsplit(address).netloc)) as client:
        assert client.host == "127.0.0.1"
        client.request("GET" if body is None else "POST", path, body, headers)
        assert client.getresponse().status == status


def test_bad_input(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "sparring.tools.play.session.PlaySession.host", None
    )  # it would never return
    with serving(PageState("person", "bot"), 0) as address:
        for arguments, message in {
            "--size 7": "4, 6 or 8",
            "--bot entertaner": "Did you mean 'entertainer'",
            "--name=": "1 to 100 printable",
            "--port 70000": "0 to 65535",
            f"--bot random --port {urlsplit(address).port}": "cannot be used",
        }.items():
            assert main(["play", "--no-browser", *arguments.split()]) == 2
            assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
