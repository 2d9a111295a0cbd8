"""A fight in `sparring play`: in a real browser, and frame by frame through the page's socket."""

import json
import random
from contextlib import closing, contextmanager

import psutil
import pytest
from browsing import serious_findings
from playing import NAME, PlayCommand, activate, fits_width, posix, visit
from websockets.sync.client import connect

from sparring.core.registry import installed
from sparring.core.store import read_store
from sparring.fightingice import DELAY, Action, Key
from sparring.tools.cli import main

pytestmark = posix
BOT = """
import os
from sparring.core import Bot
from sparring.fightingice import Action

class Walker(Bot):
    def act(self, view):
        self.note(f"{view.frame} {os.getpid()}")
        return Action.DASH if view.distance > 200 else Action.FORWARD_WALK
"""
# A gamepad that tests can press, and the page's socket, which they can close.
DEVICES = """
window.gamepad = { axes: [0, 0], buttons: Array.from({ length: 16 }, () => ({ pressed: false })) };
navigator.getGamepads = () => [null, gamepad];
window.WebSocket = class extends WebSocket {
  constructor(address) { super(address); window.socket = this; }
};
"""


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    """Any hit wins a round."""
    folder = tmp_path_factory.mktemp("fight")
    (folder / "walker.py").write_text(BOT)
    flags = "--game", "fightingice", "--hp", "1", "--rounds", "2"
    bot = f"{folder / 'walker.py'}:Walker"
    with closing(PlayCommand(folder / "out", *flags, "--bot", bot)) as command:
        yield command


def last_game(command):
    """The newest stored game, which must verify, and the keys of each round."""
    with read_store(command.folder) as store:
        *_, result = store.results()
        with closing(installed().game("fightingice", store.event.settings)) as game:
            verdict = game.verify(result.replay)
            assert (verdict.steps, verdict.difference) == (result.steps, None)
            return result, [it.keys for it in game.recording(result.replay).rounds]


def new_game(page, seat, by="pointer"):
    old = page.wait_for_selector("#tables table")
    activate(page, f"[data-seat='{seat}']", by)
    old.wait_for_element_state("hidden")
    page.wait_for_selector("[data-phase=paused]")


def repeat_until(page, status, act, resume):
    """A busy machine may stall the fight, and then the page pauses it."""
    while status not in page.inner_text("#status"):
        (resume if page.inner_text("#toggle") == "Resume" else act)()
        page.wait_for_timeout(100)


@pytest.mark.parametrize("by", ["pointer", "keyboard"])
@pytest.mark.parametrize("width", [360, 1280])
def test_a_round(page, command, width, by):
    visit(page, command.address(), width)
    new_game(page, 0, by)
    assert page.inner_text("h1").startswith(f"{NAME} against ")
    fireball = page.locator(f"[data-action='{Action.STAND_D_DF_FA:d}']")
    arrows = [it.get_attribute("aria-label") for it in fireball.locator(".arrow").all()]
    assert arrows == ["down", "down and forward", "forward"]
    if by == "keyboard":  # the page is the same either way, and the checker is slow
        assert serious_findings(page) == []
    assert fits_width(page)
    controls = page.locator("#toggle").bounding_box()
    assert controls["y"] + controls["height"] <= 640, "Playing must need no scrolling."

    def kick():
        return page.click("#pad .button-B") if by == "pointer" else page.keyboard.press("x")

    activate(page, "#toggle", by)
    repeat_until(page, "You win round 1", kick, lambda: activate(page, "#toggle", by))
    assert page.inner_text("#status") == "You win round 1, with 1 HP to 0."
    assert "STAND_B" in page.inner_text("#moves .latest")


def test_a_gamepad_plays_a_game_that_outlasts_a_lost_connection(page, command, capsys):
    def press(button):
        page.evaluate(
            """async (button) => {
              for (const pressed of [true, false]) {
                gamepad.buttons[button].pressed = pressed;
                for (let wait = 0; wait < 2; wait++) await new Promise(requestAnimationFrame);
              }
            }""",
            button,
        )

    page.add_init_script(DEVICES)
    page.goto(command.address())
    new_game(page, 1)
    page.evaluate("gamepad.axes = [0.1, 0.9]")
    press(9)
    page.wait_for_selector("[data-phase=playing]:not([data-frame='0'])")

    page.context.set_offline(True)
    page.wait_for_selector("#notice:has-text('slow to answer')")
    page.route("**/", lambda route: route.abort())
    page.context.set_offline(False)
    page.evaluate("socket.close()")
    page.wait_for_selector("#notice:has-text('The game is paused until it is back')")
    page.unroute("**/")
    page.wait_for_selector("[data-phase=paused]")
    frame = page.get_attribute("#stage", "data-frame")
    page.reload()
    page.wait_for_selector(f"[data-phase=paused][data-frame='{frame}']")
    assert int(frame) > 0

    repeat_until(page, "You win, 2 to 0.", lambda: press(0), lambda: press(9))
    result, rounds = last_game(command)
    assert (result.p2, result.p2_score, result.ending) == (NAME, 2, "normal")
    assert rounds[0][1, 1] == Key.DOWN
    assert Key.A in rounds[1][:, 1]

    assert main(["closeness", str(command.folder), "--players", NAME, "--json"]) == 0
    (line,) = json.loads(capsys.readouterr().out)
    assert (line["games"], line["forfeits"], line["rounds"]) == (1, len(command.results()) - 1, 2)
    assert (line["closeness"]["won"], line["closeness"]["mean_lead"]) == (100, 1)
    assert main(["analyse", str(command.folder), "--bot", NAME]) == 0
    assert "_A " in capsys.readouterr().out


class Tab:
    """What a page does, without a browser."""

    def __init__(self, socket):
        self.socket, self.state = socket, {}
        self.wait_for(lambda: self.state.get("position"))

    def wait_for(self, condition):
        while not condition():
            self.state |= json.loads(self.socket.recv(120))

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, "game": self.state["game"]["id"], **fields}))

    def new_game(self, seat):
        before = self.state["game"]["id"]
        self.send("NewGame", seat=seat)
        self.wait_for(lambda: self.state["game"]["id"] != before and self.state["position"])

    def play(self, keys):
        before = self.state["position"]
        self.send("Keys", round=before["round"], frame=before["frame"] + 1, keys=keys)
        self.wait_for(lambda: self.state["position"] != before)


@contextmanager
def tab_at(address):
    with connect(f"ws{address.removeprefix('http')}socket", proxy=None) as socket:
        yield Tab(socket)


def test_each_key_is_stored_even_if_the_system_shuts_down(command):
    rng = random.Random(0)
    pressed = [rng.randrange(128) for _ in range(2 * DELAY)]  # too few for anyone to be hit
    with tab_at(command.address()) as tab:
        tab.new_game(0)
        for key in pressed:
            tab.send("Keys", round=1, frame=0, keys=127)  # from a tab that lags behind
            tab.play(key)
            assert tab.state["position"]["snapshot"]["fighters"][0]["keys"] == key
        tab.new_game(1)
        tab.play(Key.UP)
    given_up, rounds = last_game(command)
    assert rounds[0][1:, 0].tolist() == pressed
    assert {it.time.step - int(it.text.split()[0]) for it in given_up.notes} == {DELAY}

    # A shutdown signals every process, the bot's too.
    bot = psutil.Process(int(given_up.notes[0].text.split()[1]))
    assert bot in psutil.Process().children(recursive=True)
    bot.terminate()
    command.close("SIGTERM")
    result, rounds = last_game(command)
    assert (result.ending, result.culprit) == ("exit", NAME)
    assert rounds[0][1:, 1].tolist() == [Key.UP]
