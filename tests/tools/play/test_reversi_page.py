"""Reversi in `sparring play`, as a person uses it: in a real browser."""

import json
import time
from datetime import datetime

import pytest
from browsing import serious_findings
from playing import NAME, activate, fits_width, playing, posix, rows_in, visit

from sparring.tools.cli import main

pytestmark = posix
# It plays the first legal move as White, and an illegal one as Black.
BOT = """
from sparring.core import Bot

class First(Bot):
    def act(self, view):
        return view.legal_actions[0] if view.seat else 0
"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reversi")
    (folder / "first.py").write_text(BOT)
    bot = f"{folder / 'first.py'}:First"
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


def move(page, square=None, by="pointer"):
    ply = page.get_attribute("#board", "data-ply")
    choose(page, square or page.locator("#board .legal").first.get_attribute("id"), by)
    page.wait_for_selector(f"#board:not([data-ply='{ply}'])")


@pytest.mark.parametrize("by", ["pointer", "keyboard"])
@pytest.mark.parametrize("width", [360, 1280])
def test_a_whole_game(page, address, width, by):
    visit(page, address, width)
    new_game(page, 0, by)
    assert ready(page)
    marked = [square.get_attribute("id") for square in page.locator("#board .legal").all()]
    assert marked == ["b1", "a2", "d3", "c4"]
    assert page.inner_text("#black .name") == f"{NAME} (you)"
    choose(page, "a1", by)
    assert "a1 is not a legal move" in page.inner_text("#notice")
    if by == "keyboard":  # the page is the same either way, and the checker is slow
        assert serious_findings(page) == []
    assert fits_width(page)
    said = []
    for square in "b1", "d3", "a2", "d1", "a4", "d4":
        move(page, square, by)
        ready(page)
        assert page.inner_text("#notice") == ""
        said.append(page.inner_text("#status"))
    passed = "You had no move and passed. Your move."
    assert said == [*["Your move."] * 2, passed, *["Your move."] * 2, "You lose, 7 to 9."]
    assert page.locator(".score").all_inner_texts() == ["7", "9"]
    assert [page.locator(f"#board .disc.{it}").count() for it in ("black", "white")] == [7, 9]


def test_a_bots_illegal_move_is_shown(page, address):
    page.goto(address)
    new_game(page, 1)
    assert not ready(page)
    assert "forfeits. act returned 0: a1 is not legal" in page.inner_text("#status")


def test_not_your_turn_is_said_only_until_it_is(page, address):
    page.emulate_media(reduced_motion="no-preference")  # so the page pauses before the bot's move
    page.goto(address)
    new_game(page, 0)
    ready(page)
    objection = page.evaluate(
        """async () => {
          b1.click();
          await new Promise((go) => new MutationObserver(() => board.dataset.ply == 1 && go())
            .observe(board, { attributes: true }));
          a1.click();
          return notice.textContent;
        }"""
    )
    assert objection == "It is not your turn yet."
    assert ready(page)
    assert page.inner_text("#notice") == ""


def test_games_outlast_the_server_in_their_order(page, tmp_path, capsys):
    flags = "--size", "4", "--bot", "greedy"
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
