"""Reversi in `sparring play`, as a person uses it: in a real browser."""

import time
from contextlib import closing
from datetime import datetime

import pytest
from browsing import serious_findings
from playing import NAME, PlayCommand, activate, fits_width, posix, rows_in, visit

from sparring.core.stats.timing import TimeHistogram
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
def command(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reversi")
    (folder / "first.py").write_text(BOT)
    flags = "--size", "4", "--bot", f"{folder / 'first.py'}:First"
    with closing(PlayCommand(folder / "out", *flags)) as command:
        yield command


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
def test_a_whole_game(page, command, width, by):
    visit(page, command.address(), width)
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


def test_a_bots_illegal_move_is_shown(page, command):
    page.goto(command.address())
    new_game(page, 1)
    assert not ready(page)
    assert "forfeits. act returned 0: a1 is not legal" in page.inner_text("#status")


def test_not_your_turn_is_said_only_until_it_is(page, command):
    page.emulate_media(reduced_motion="no-preference")  # so the page pauses before the bot's move
    page.goto(command.address())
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


def test_games_outlast_the_server_in_their_order(page, command):
    page.goto(address := command.address())
    new_game(page, 0)
    before = len(command.results())
    page.goto(f"{address}nothing")
    time.sleep(3)  # nobody thinks while the page is closed
    opened = time.perf_counter()
    page.goto(address)
    ready(page)
    move(page)
    open_ms = 1000 * (time.perf_counter() - opened)
    command.close("SIGHUP")
    page.wait_for_selector("#notice:has-text('The server has stopped')")
    page.wait_for_selector("#status:has-text('stored as your forfeit')")
    times = TimeHistogram()
    times.add(command.results()[before].p1_times)
    assert 0 < times.summary().worst <= 1.04 * open_ms  # it is rounded up by 3.2%

    assert command.address() == address
    page.wait_for_selector(f"#record:has-text('Game {before + 2} ')")
    assert "left unfinished" in page.inner_text("#record")
    assert ready(page)
    assert page.inner_text("#notice") == ""
    move(page)
    new_game(page, 0)
    command.close()  # this game is left before any move, and is not stored

    left = [(it.p1, it.ending, it.steps, it.detail) for it in command.results()[before:]]
    assert left == [
        (NAME, "exit", 2, "The game was cut short when the server stopped."),
        (NAME, "exit", 2, "The game was given up."),
    ]
    games, rows = (rows_in(command.folder / name) for name in ("games.csv", "times.csv"))
    numbered = [(str(order), it["number"]) for order, it in enumerate(games, 1)]
    assert [(it["order"], it["number"]) for it in rows] == numbered
    moments = [datetime.fromisoformat(it[key]) for it in rows for key in ("started", "ended")]
    assert moments == sorted(moments)
    assert 0 <= time.time() - moments[-1].timestamp() < 600
    assert (command.folder / "report.html").exists()
    assert main(["replay", "verify", str(command.folder)]) == 0
