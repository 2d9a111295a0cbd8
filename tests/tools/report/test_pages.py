"""The report and the viewer, in a real browser."""

import csv
import re
from itertools import pairwise
from urllib.parse import parse_qsl, urlsplit

import pytest
from browsing import serious_findings
from made_up_results import stored

from sparring.core import Outcome
from sparring.core.event import Entrant
from sparring.core.registry import installed
from sparring.core.store import read_store
from sparring.core.tournaments import Tournament, plan_tournament
from sparring.fightingice import FightPosition, Key
from sparring.tools.cli import main
from sparring.tools.report.pages import write_report
from sparring.tools.runs import run_tournament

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
PIXEL = """([x, y]) => {
    const canvas = document.querySelector("canvas"), scale = canvas.width / viewer.dataset.width;
    return [...canvas.getContext("2d").getImageData(x * scale, y * scale, 1, 1).data].slice(0, 3);
}"""
# It notes each text that the picture has, and its height on the screen.
SPY = """{
    const { fillText, reset } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.reset = function () { window.texts = {}; reset.call(this); };
    CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
        texts[text] = this.font.match(/([\\d.]+)px/)[1] * this.getTransform().a / devicePixelRatio;
        fillText.call(this, text, ...rest);
    };
}"""
LONG = "a-bot-with-a-name-that-goes-on-and-on-and-on-and-on-version-"
WIDTHS = pytest.mark.parametrize("width", [360, 1280])


@pytest.fixture(scope="module")
def tab(browser):
    """One tab serves every test, since opening one is slow."""
    page = browser.new_page(offline=True)
    page.set_default_timeout(120_000)
    page.add_init_script(SPY)
    page.trouble, page.fetched = [], []
    page.on("pageerror", lambda error: page.trouble.append(error))
    page.on("console", lambda it: it.type == "error" and page.trouble.append(it.text))
    page.on("dialog", lambda dialog: (page.trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda it: it.is_navigation_request() or page.fetched.append(it.url))
    return page


@pytest.fixture
def open_page(tab):
    """Afterwards, the page must have raised no error, run no alert and fetched nothing unasked."""

    def go(file, fragment="", width=1280, scheme="light"):
        tab.goto("about:blank")
        tab.set_viewport_size({"width": width, "height": 740})
        tab.emulate_media(color_scheme=scheme)
        tab.goto(file.as_uri() + fragment)
        if tab.locator("#viewer").count():
            tab.wait_for_selector("[data-showing]", state="attached")
        return tab

    tab.trouble.clear()
    tab.fetched.clear()
    yield go
    assert not tab.trouble + tab.fetched


@pytest.fixture(scope="module")
def fights(tmp_path_factory):
    """The folder of six fights, its game, and the first fight that `rules` won 3:0."""
    folder = tmp_path_factory.mktemp("fights")
    bots = [Entrant(f"{LONG}1", "random"), Entrant(f"{LONG}2", "random"), "rules"]
    event = Tournament("fightingice", bots, games=2, options={"hp": 150})
    run_tournament(plan_tournament(event), folder, 1)
    with read_store(folder) as store:
        game = installed().game("fightingice", store.event.settings)
        return folder, game, next(store.results("p1 = 'rules' AND p1_score = 3"))


def hp_drops(game, result):
    """Each step on which HP drops, with the loss."""
    hp = [list(map(int, re.findall(r"hp=(-?\d+)", it))) for it in game.playthrough(result.replay)]
    losses = (max(a - b for a, b in zip(*pair, strict=True)) for pair in pairwise(hp))
    return [(step, loss) for step, loss in enumerate(losses, 1) if loss > 0]


def wait_for_address(page, **fields):
    wanted = {name: str(value) for name, value in fields.items()}.items()
    page.wait_for_url(lambda url: wanted <= dict(parse_qsl(urlsplit(url).fragment)).items())


def position(page):
    return int(page.input_value("#scrub"))


def listed(page):
    return list(map(int, page.locator("#games td:first-child").all_inner_texts()))


def tab_to(page, selector):
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate("it => document.activeElement.matches(it)", selector):
            return
    pytest.fail(f"Tab does not reach {selector}")


def caption_at(page, index):
    page.locator("#scrub").fill(str(index))
    return page.inner_text("#caption")


def test_a_fight_plays_pauses_and_scrubs_through_the_recorded_frames(open_page, fights):
    folder, game, result = fights
    page = open_page(folder / "report.html", f"#game={result.number}")
    assert "Over 16.67 ms" in page.inner_text("#times")
    assert page.locator("#times .budget").count() == 3

    lines = list(game.playthrough(result.replay))
    assert page.get_attribute("#scrub", "max") == str(len(lines) - 1)
    for index in (0, 99, result.rounds[0].steps - 1, result.rounds[0].steps, len(lines) - 1):
        where, sides = lines[index].split(": ")
        words = [side.replace("=", " ").split() for side in sides.split(" | ")]
        shown = " | ".join(f"{it[3]}, HP {max(int(it[5]), 0)}, energy {it[7]}" for it in words)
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

    caption_at(page, len(lines) - 1)
    assert {"rules wins 3:0", "HP 0"} <= set(page.evaluate("texts"))
    assert page.evaluate(PIXEL, [365, 97]) == [0xFD, 0xE0, 0x47]  # the third star
    caption_at(page, result.rounds[0].steps - 1)
    assert page.inner_text("#event").endswith("K.O.\nrules wins round 1")

    keys = game.recording(result.replay).rounds[0].keys
    frame = next(at for at, held in enumerate(keys[:, 1]) if held == Key.RIGHT)
    caption_at(page, frame)
    assert page.locator(".keys").last.locator(".lit").all_inner_texts() == ["→"]


@WIDTHS
def test_a_pointer_goes_from_the_cross_table_to_a_hit(open_page, fights, width):
    folder, game, result = fights
    page = open_page(folder / "report.html", "", width, "dark" if width == 360 else "light")
    assert page.evaluate("document.documentElement.scrollWidth") == width
    cut = "all => all.filter(it => it.scrollWidth > it.clientWidth + 1).length"
    assert not page.locator(".name, #cross th").evaluate_all(cut)
    assert page.locator("#cross td.name").first.bounding_box()["width"] < 0.35 * width

    page.click(f"#cross a[href='#bot=rules&against={result.p2}']")
    page.get_by_text("1 to 2 of 2").wait_for()
    page.click(f"[aria-label='Watch game {result.number}']")
    page.wait_for_selector(f"#viewer[data-showing='{result.number}']:focus")
    texts = page.evaluate("texts")
    assert min(texts.values()) > 11
    assert any(text.endswith(f"-{result.p2[-1]}") for text in texts)

    (first, _), (second, loss), *_ = hp_drops(game, result)
    page.click("#next-mark", click_count=2)
    assert position(page) == second
    assert f"for {loss} HP" in page.inner_text("#event")
    assert f"-{loss}" in page.evaluate("texts")
    assert not serious_findings(page)
    page.click("#previous-mark")
    assert position(page) == first
    page.click("#next-round")
    page.click("#forward")
    wait_for_address(page, game=result.number, round=2, frame=1)
    page.reload()
    page.get_by_text("Round 2, frame 1:").wait_for()

    assert page.locator("#timeline").bounding_box()["width"] > 300
    page.click("#timeline")
    assert position(page) == pytest.approx(result.steps / 2, rel=0.01)
    page.click("#timeline", position={"x": 3, "y": 30})
    assert position(page) == 0


@WIDTHS
def test_the_keyboard_alone_does_the_same(open_page, fights, width):
    folder, game, result = fights
    page = open_page(folder / "report.html", "", width)
    press = page.keyboard.press
    tab_to(page, f"#cross a[href='#bot=rules&against={result.p2}']")
    press("Enter")
    page.wait_for_selector("#games:focus")
    tab_to(page, f"[aria-label='Watch game {result.number}']")
    press("Enter")
    page.wait_for_selector(f"#viewer[data-showing='{result.number}']:focus")

    hit, second_round = hp_drops(game, result)[0][0], result.rounds[0].steps
    steps = {"ArrowRight": 1, "n": hit, "Shift+N": second_round, "End": result.steps - 1, "Home": 0}
    for key, step in (steps | {"Shift+ArrowRight": 10, "Alt+ArrowRight": 10}).items():
        press(key)
        assert position(page) == step, key
    tab_to(page, "#back")
    press("Space")
    assert (position(page), page.inner_text("#play")) == (9, "Play")
    tab_to(page, "#speed")
    press("ArrowDown")
    press("ArrowRight")
    assert (position(page), page.input_value("#speed")) == (10, "2")


def test_back_and_forward_return_to_each_game_and_a_wrong_address_says_so(open_page, fights):
    page = open_page(fights[0] / "report.html", "#game=1&round=2&frame=30")
    page.select_option("#replay", "2")
    page.wait_for_selector("[data-showing='2']")
    page.go_back()
    page.locator("[data-showing='1']").get_by_text("Round 2, frame 30:").wait_for()
    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector("[data-showing='1']")
    page.select_option("#replay", "3")
    page.go_back()
    page.go_forward()
    page.locator("[data-showing='3'] #play").click()
    page.wait_for_function("() => scrub.value > 0")

    page.evaluate("location.hash = 'game=3&round=-4&frame=x'")
    page.get_by_text("Round 1, frame 0:").wait_for()
    page.evaluate("location.hash = 'game=77'")
    page.get_by_text("does not hold game 77").wait_for()
    assert page.is_hidden("canvas")


def test_a_site_filters_and_shows_every_game_of_several_leagues(open_page, tmp_path):
    (tmp_path / "quitter.py").write_text(QUITTER)
    bots = [Entrant(MARKUP, "random"), "greedy", Entrant("q", f"{tmp_path}/quitter.py:Quitter")]
    event = Tournament("reversi", bots, games=14, each={"size": [4, 6]})
    league = run_tournament(plan_tournament(event), tmp_path / "out", 1)[1].out
    assert main(["replay", "site", str(tmp_path / "out"), "--out", str(tmp_path / "site")]) == 0
    with read_store(league) as store:
        results = list(store.results())

    page = open_page(tmp_path / "site/index.html", width=360)
    assert not serious_findings(page)
    page.get_by_text("28 (error)").last.click()
    forfeits = [it.number for it in results if it.culprit]
    page.wait_for_selector(f"[data-showing='{forfeits[0]}']")
    assert listed(page) == forfeits[:10]
    page.click("#later", click_count=2)
    assert listed(page) == forfeits[20:]
    page.click(f"[aria-label='Watch game {forfeits[-1]}']")
    page.wait_for_selector(f"#viewer[data-showing='{forfeits[-1]}']:focus")
    page.keyboard.press("End")
    assert page.inner_text("#event").endswith("q forfeits (error)")
    assert min(page.evaluate("texts").values()) > 11
    assert [url.rpartition("/")[2] for url in page.fetched] == [
        f"{forfeits[0]}.js",
        f"{forfeits[-1]}.js",
    ]

    page.select_option("#bot", MARKUP)
    page.select_option("#fault", "none")
    fair = [it for it in results if not it.culprit]
    for name, sign in ("won", 1), ("drawn", 0), ("lost", -1):
        page.select_option("#result", name)
        leads = [(it.p1_score - it.p2_score) * (1 if it.p1 == MARKUP else -1) for it in fair]
        wanted = [
            it.number for it, by in zip(fair, leads, strict=True) if (by > 0) - (by < 0) == sign
        ]
        assert listed(page) == wanted[:10]
    assert not page.locator("img").count()
    page.get_by_text("All leagues").click()
    page.wait_for_selector("#points")
    page.fetched.clear()

    assert main(["replay", "site", str(league), "--out", str(tmp_path / "one")]) == 0
    assert "All leagues" not in (tmp_path / "one/index.html").read_text(encoding="utf-8")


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

    view = ["replay", "view", str(out), "--out", str(tmp_path / "one.html"), "--round", "2"]
    assert main([*view, "--frame", "2999"]) == 2
    assert main([*view, "--frame", "3120"]) == 0
    page = open_page(tmp_path / "one.html")
    assert page.inner_text("#caption").startswith("Round 2, frame 3120:")
    assert page.inner_text("#notes") == f"noter, round 2, frame 3114: 3100 {MARKUP}"
    page.keyboard.press("Space")
    assert page.inner_text("#play") == "Pause"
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
        assert not page.locator(".warning:visible").count()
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
    page.locator("#cross td a").last.click()
    page.get_by_text("1 to 1 of 1").wait_for()
    page.get_by_text("How?").click()
    page.get_by_text(f"sparring replay view FOLDER --number {listed(page)[0]}").wait_for()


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
    page.get_by_text("1 to 10 of 100").wait_for()
