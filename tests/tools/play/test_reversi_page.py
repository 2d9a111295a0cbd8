"""Reversi in `sparring play`, as a person uses it: in a real browser."""

import json
import time
from datetime import datetime

import pytest
from browsing import serious_findings
from playing import NAME, activate, fits_width, playing, posix, rows_in, window

from sparring.tools.cli import main

pytestmark = posix
# With the first legal move on both sides, Black must pass. The bot cheats as Black if told to.
BOT = """
from pathlib import Path
from sparring.core import Bot

class First(Bot):
    def __init__(self, cheats: bool = False):
        self.cheats = cheats

    def act(self, view):
        return 0 if self.cheats and view.seat == 0 else view.legal_actions[0]
"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reversi")
    (folder / "first.py").write_text(BOT)
    bot = f"{folder / 'first.py'}:First:cheats=true"
    with playing(folder / "out", "--size", "4", "--bot", bot) as address:
        yield address


def ready(page):
    """Whether it is the person's move, once it is either that or the end."""
    board = page.wait_for_selector("[data-phase=yours], [data-phase=over]")
    return board.get_attribute("data-phase") == "yours"


def new_game(page, seat, by="pointer"):
    old = page.wait_for_selector("#a1")
    activate(page, f"[data-seat='{seat}']", by)
    old.wait_for_element_state("hidden")


def choose(page, square, by="pointer"):
    if by == "pointer":
        return page.click(f"#{square}")
    page.keyboard.press("ArrowUp")
    here = page.evaluate("document.activeElement.id")
    for at, to, keys in zip(here, square, [("Left", "Right"), ("Up", "Down")], strict=True):
        for _ in range(abs(ord(to) - ord(at))):
            page.keyboard.press(f"Arrow{keys[to > at]}")
    return page.keyboard.press("Enter")


def move(page, by="pointer"):
    ply = page.get_attribute("#board", "data-ply")
    choose(page, page.locator("#board .legal").first.get_attribute("id"), by)
    page.wait_for_selector(f"#board:not([data-ply='{ply}'])")


@pytest.mark.parametrize("by", ["pointer", "keyboard"])
@pytest.mark.parametrize("width", [360, 1280])
def test_a_whole_game(browser, address, width, by):
    scheme = "dark" if by == "keyboard" else "light"
    with window(browser, width, reduced_motion="reduce", color_scheme=scheme) as page:
        page.goto(address)
        new_game(page, 0, by)
        assert ready(page)
        marked = [square.get_attribute("id") for square in page.locator("#board .legal").all()]
        assert marked == ["b1", "a2", "d3", "c4"]
        assert page.inner_text("#black .name") == f"{NAME} (you)"
        choose(page, "a1", by)
        assert "a1 is not a legal move" in page.inner_text("#notice")
        assert serious_findings(page) == []
        assert fits_width(page)
        said = []
        while ready(page):
            move(page, by)
            ready(page)
            assert page.inner_text("#notice") == ""
            said.append(page.inner_text("#status"))
        assert "You had no move and passed. Your move." in said
        scores = page.locator(".score").all_inner_texts()
        discs = [page.locator(f"#board .disc.{it}").count() for it in ("black", "white")]
        assert scores == [*map(str, discs)]
        assert said[-1].endswith(f"{scores[0]} to {scores[1]}.")


def test_a_bots_illegal_move_is_shown(browser, address):
    with window(browser) as page:
        page.goto(address)
        new_game(page, 1)
        assert not ready(page)
        assert "forfeits. act returned 0: a1 is not legal" in page.inner_text("#status")


def test_many_tabs_show_one_game(browser, address):
    with window(browser) as first:
        tabs = [first, *(first.context.new_page() for _ in range(6))]  # past a browser's 6 polls
        for tab in tabs:
            tab.goto(address)
        new_game(tabs[-1], 0)
        ready(tabs[-1])
        choose(tabs[-1], "b1")
        first.wait_for_selector("[data-ply='2'][data-phase=yours]")
        assert first.locator(".score").all_inner_texts() == ["3", "3"]


def test_games_outlast_the_server_in_their_order(browser, tmp_path, capsys):
    flags = "--size", "4", "--bot", "greedy"
    with window(browser, reduced_motion="reduce") as page:
        with playing(tmp_path, *flags, "--colour", "white", stop="SIGHUP") as address:
            time.sleep(3)  # nobody thinks before the page is open
            opened = time.perf_counter()
            page.goto(address)
            ready(page)
            move(page)
            waits = [time.perf_counter() - opened]
            opened = time.perf_counter()
            page.reload()
            while ready(page):
                move(page)
                waits.append(time.perf_counter() - opened)
            new_game(page, 1)
            assert ready(page)
            move(page)
        page.wait_for_selector("#notice:has-text('The server has stopped')")
        page.wait_for_selector("#status:has-text('stored as your forfeit')")

        with playing(tmp_path, *flags, stop="SIGTERM") as again:
            assert again == address
            page.wait_for_selector("#record:has-text('Game 3')")
            assert "1 left unfinished" in page.inner_text("#record")
            assert ready(page)
            assert page.inner_text("#notice") == ""
            move(page)
            new_game(page, 0)  # this one is left before any move, and is not stored

    games, times = rows_in(tmp_path / "games.csv"), rows_in(tmp_path / "times.csv")
    endings = [(it["p1"], it["ending"]) for it in games]
    assert endings == [("greedy", "normal"), ("greedy", "exit"), (NAME, "exit")]
    assert [it["number"] for it in times] == [it["number"] for it in games]
    moments = [datetime.fromisoformat(it[key]) for it in times for key in ("started", "ended")]
    assert moments == sorted(moments)
    assert 0 <= time.time() - moments[-1].timestamp() < 600
    assert (tmp_path / "report.html").exists()
    assert main(["replay", "verify", str(tmp_path)]) == 0

    capsys.readouterr()
    assert main(["closeness", str(tmp_path), "--players", NAME, "--json"]) == 0
    both = json.loads(capsys.readouterr().out)[0]
    assert (both["games"], both["forfeits"], both["think_ms"]["calls"]) == (1, 2, len(waits))
    assert 0 < both["think_ms"]["worst"] <= 1.04 * 1000 * max(waits)  # it is rounded up by 3.2%
