"""The report and the viewer, in a real browser."""

import csv
import re
import shutil

import pytest
from made_up_results import stored

from sparring.core import Outcome
from sparring.core.event import Entrant
from sparring.core.registry import installed
from sparring.core.store import read_store
from sparring.core.tournaments import Tournament, plan_tournament
from sparring.fightingice import FightPosition
from sparring.tools.cli import main
from sparring.tools.report.pages import write_report
from sparring.tools.runs import run_tournament

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
MARKUP = "</script><script>alert(1)</script>\"'><img src=x onerror=alert(2)>{{ 7 * 7 }}"
FORMULA = "=cmd()"
QUITTER = """
from sparring.core import Bot

class Quitter(Bot):
    calls = 0

    def act(self, view):
        self.calls += 1
        if self.calls > 5:
            raise RuntimeError("</pre><b id=bold>enough</b>")
        return self.rng.choice(view.legal_actions)
"""
NOTER = """
from sparring.core import Bot
from sparring.fightingice import Action

class Noter(Bot):
    def act(self, view):
        if view.frame % 100 == 0:
            self.note(f"{{view.frame}} " + {!r})
        return Action.STAND_FB
"""
PIXEL = """([x, y]) => [
    ...document.querySelector("canvas").getContext("2d").getImageData(x, y, 1, 1).data
].slice(0, 3)"""


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET.split())


@pytest.fixture
def open_page(browser):
    """Afterwards, the page must have raised no error, run no alert and fetched nothing."""
    page, trouble = browser.new_page(offline=True), []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda it: it.type == "error" and trouble.append(it.text))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda it: it.is_navigation_request() or trouble.append(it.url))

    def go(file):
        page.goto(file.as_uri())
        if page.locator("#viewer").count():
            page.wait_for_selector("[data-showing]")
        return page

    yield go
    page.close()
    assert not trouble


def caption_at(page, index):
    page.locator("#scrub").fill(str(index))
    return page.inner_text("#caption")


def test_a_fight_plays_pauses_and_scrubs_through_the_recorded_frames(open_page, tmp_path):
    run_tournament(plan_tournament(Tournament("fightingice", ["random", "rules"])), tmp_path, 1)
    page = open_page(tmp_path / "report.html")
    assert "Over 16.67 ms" in page.inner_text("#times")
    assert page.locator("#times .budget").count() == 2

    page.select_option("#replay", "1")
    page.wait_for_selector("[data-showing='1']")
    with read_store(tmp_path) as store:
        game, result = installed().game("fightingice", store.event.settings), store.result(1)
    lines = list(game.playthrough(result.replay))
    assert page.get_attribute("#scrub", "max") == str(len(lines) - 1)
    for index in (0, 500, result.rounds[0].steps - 1, result.rounds[0].steps, len(lines) - 1):
        where, sides = lines[index].split(": ")
        words = [side.replace("=", " ").split() for side in sides.split(" | ")]
        shown = " | ".join(f"{it[3]}, HP {it[5]}, energy {it[7]}" for it in words)
        assert caption_at(page, index) == f"{where.capitalize()}: {shown}"

    caption_at(page, 0)
    assert page.evaluate(PIXEL, [400, 55]) == [0x38, 0xBD, 0xF8]  # the end of a full HP bar
    page.click("#play")
    page.wait_for_function("() => document.getElementById('scrub').value > 5")
    page.click("#play")
    paused = int(page.input_value("#scrub"))
    page.wait_for_timeout(200)
    page.keyboard.press("ArrowRight")
    assert int(page.input_value("#scrub")) == paused + 1


def test_names_stay_text_and_a_fault_can_be_watched(open_page, tmp_path):
    (tmp_path / "quitter.py").write_text(QUITTER)
    bots = [Entrant(MARKUP, "random"), Entrant(FORMULA, f"{tmp_path}/quitter.py:Quitter")]
    run_tournament(plan_tournament(Tournament("reversi", bots, games=2)), tmp_path / "out", 1)
    page = open_page(tmp_path / "out/report.html")
    for table in ("standings", "cross", "times"):
        assert page.locator(f"#{table} td.name").all_inner_texts() == [MARKUP, FORMULA]
    assert "</pre><b id=bold>enough</b>" in page.inner_text("#faults pre")
    assert not page.locator("img, #bold").count()
    with (tmp_path / "out/games.csv").open(encoding="utf-8") as file:
        assert {row["p1"] for row in csv.DictReader(file)} == {MARKUP, f"'{FORMULA}"}

    assert caption_at(page, 0) == "Start, black 2, white 2"
    white, black = (page.evaluate(PIXEL, [x, 327]) for x in (267, 333))  # d4 and e4
    assert min(white) > 200 > 50 > max(black)
    page.click("[data-watch]")
    page.wait_for_function("() => /Ply 11:/.test(document.getElementById('caption').textContent)")

    view = ["replay", "view", str(tmp_path / "out"), "--out", str(tmp_path / "one.html")]
    assert main([*view, "--number", "1"]) == 0
    assert f"Game 1: {FORMULA} 0:64 {MARKUP}" in open_page(tmp_path / "one.html").inner_text("h1")
    assert main([*view, "--number", "2"]) == 2


def test_links_open_the_viewer_at_their_frame_with_the_bots_note(open_page, tmp_path):
    (tmp_path / "noter.py").write_text(NOTER.format(MARKUP))
    FightPosition(frame=3000).save(tmp_path / "late.toml")
    bots = [Entrant("noter", f"{tmp_path}/noter.py:Noter"), "rules"]
    options = {"position": tmp_path / "late.toml"}
    out = tmp_path / "out"
    run_tournament(plan_tournament(Tournament("fightingice", bots, options=options)), out, 1)
    assert main(["analyse", str(out), "--moments", "0"]) == 0
    for file in out / "report.html", out / "analysis-noter.html":
        page = open_page(file)
        link = page.locator("a.bookmark").first
        game, number, frame = re.findall(r"\d+", link.inner_text())
        link.click()
        shown = page.locator(f"[data-showing='{game}'] #caption")
        shown.get_by_text(f"Round {number}, frame {frame}:").wait_for()
        page.goto("about:blank")

    view = ["replay", "view", str(out), "--out", str(tmp_path / "one.html"), "--round", "2"]
    assert main([*view, "--frame", "2999"]) == 2
    assert main([*view, "--frame", "3120"]) == 0
    page = open_page(tmp_path / "one.html")
    assert page.inner_text("#caption").startswith("Round 2, frame 3120:")
    assert page.inner_text("#notes") == f"noter, round 2, frame 3114: 3100 {MARKUP}"
    assert not page.locator("img").count()


@pytest.mark.parametrize(
    ("name", "frames", "caveat"),
    [("4.5-complete", 5205, None), ("4.30-other-tables", None, "frame 92")],
)
def test_the_engines_replays_open(open_page, shared, tmp_path, name, frames, caveat):
    file, data = shared / f"fightingice/replays/{name}.dat", shared / "fightingice/characters"
    view = ["replay", "view", file, "--data", data, "--out", tmp_path / "game.html"]
    assert main(list(map(str, view))) == 0
    page = open_page(tmp_path / "game.html")
    if caveat:
        assert caveat in page.inner_text(".warning")
    else:
        assert not page.locator(".warning").count()
        assert caption_at(page, frames - 1).startswith("Round 3")


def test_the_report_stays_small_for_many_games_and_bots(open_page, tmp_path):
    replay = b"\x93\x01\x91\x13\xc0"  # d3, and no more

    def decide(p1, p2, fixture):
        return Outcome((fixture.seed % 5, 2), 1, replay)

    with stored(tmp_path, Tournament("reversi", ["random"] * 150, games=1), decide) as results:
        write_report(tmp_path / "report.html", *results)
    assert (tmp_path / "report.html").stat().st_size < 600_000
    page = open_page(tmp_path / "report.html")
    rows = [page.locator(f"#{name} tbody tr").count() for name in ("standings", "cross")]
    assert (*rows, page.locator("#replay option").count()) == (150, 40, 16)


@pytest.mark.usefixtures("tally_installed")
def test_a_game_without_a_drawing_gets_the_rest(tmp_path, capsys):
    run_tournament(plan_tournament(Tournament("tally", ["random", "random"])), tmp_path, 1)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Cross table" in page
    assert "<canvas" not in page
    assert main(["replay", "view", str(tmp_path), "--out", str(tmp_path / "game.html")]) == 2
    assert "No plugin draws tally" in capsys.readouterr().err


@pytest.mark.usefixtures("tally_installed")
def test_a_long_gauntlets_cross_table_keeps_its_opponents(open_page, tmp_path):
    gauntlet = Tournament("tally", ["random"] * 50, ["slow", "untidy"], ["gauntlet"], games=1)
    with stored(tmp_path, gauntlet, lambda *_: Outcome((1, 0), 1)) as results:
        write_report(tmp_path / "report.html", *results)
    page = open_page(tmp_path / "report.html")
    assert page.locator("#cross th").all_inner_texts() == ["Bot", "slow", "untidy"]
    assert set(page.locator("#cross small").all_inner_texts()) == {"1-0-0"}
