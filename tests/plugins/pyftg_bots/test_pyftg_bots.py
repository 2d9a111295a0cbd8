"""Bots written for pyftg, on our simulator."""

from dataclasses import asdict, replace
from pathlib import Path

import pytest

pytest.importorskip("pyftg")

import listeners
import pyftg
import pyftg_recorder
from fights import terms_of
from pyftg import FrameData, GameData, RoundResult

from sparring.core import Fault, InputError, Seat
from sparring.core.event import plan_event
from sparring.core.registry import installed
from sparring.fightingice import DELAY, Action, Key
from sparring.fightingice.engines.native.lockstep import NativeEngine
from sparring.fightingice.versions import is_installed
from sparring.plugins.fightingice.game import outcome_of
from sparring.tools.benchmarks._pyftg import NAMES, play_officially

RECORDER = f"pyftg:{pyftg_recorder.__file__}:Recorder"
MINIMAL = """
from pathlib import Path
from pyftg import AIInterface, Key

class Mine(AIInterface):
    def __init__(self, keys: str = "B", weights: Path | None = None): self.keys = keys
    def name(self): return "Mine"
    def is_blind(self): return True
    def initialize(self, game_data, player_number): pass
    def get_non_delay_frame_data(self, frame_data): pass
    def get_information(self, frame_data, is_control): pass
    def get_screen_data(self, screen_data): self.screen = screen_data
    def get_audio_data(self, audio_data): self.audio = audio_data
    def processing(self): pass
    def input(self): return Key(**dict.fromkeys(self.keys, 1))
    def round_end(self, round_result): pass
    def game_end(self): pass
    def close(self): pass
"""
LISTENING = """
from pyftg import AIInterface, Key

class Mine(AIInterface):
    def __init__(self): self.kept = []
    def is_blind(self): return BLIND
    def get_non_delay_frame_data(self, frame): self.undelayed = frame
    def get_information(self, frame, is_control): self.frame = frame
    def get_audio_data(self, audio):
        self.kept.append((self.frame, self.undelayed, audio))
        self.size = len(audio.raw_data_bytes)
    def input(self): return Key()
"""
EARLIER = """
class Mine(AIInterface):
    states = []
    def get_information(self, frame, is_control, non_delay):
        self.states += [it.state for it in frame.character_data if it]
    def input(self):
        key = Key()
        key.A = True
        return key
"""


def play(first, second, terms):
    """The logs of a game, and its seats."""
    players = (installed().player(name, "fightingice") for name in (first, second))
    seats, logs = tuple(Seat(n, f"P{n}", player, n) for n, player in enumerate(players)), []
    NativeEngine().play(terms, seats, logs)
    for seat in seats:
        seat.finish(outcome_of(terms, logs))
    return logs, seats


@pytest.fixture(scope="module")
def game():
    terms = terms_of(rule_set="7.1", rounds=2, hp=(100, 90))
    logs, seats = play(RECORDER, RECORDER, terms)
    return terms, logs, [seat.bot.ai for seat in seats]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda old="", new="": Path("mine.py").write_text(MINIMAL.replace(old, new, 1))


def plan(name):
    return plan_event("fightingice", [name, "random"])


def test_calls_come_in_pyftgs_order(game):
    _, logs, (bot, _) = game
    frame = ["get_non_delay_frame_data", "get_information", "get_audio_data", "processing", "input"]
    rounds = [call for log in logs for call in [*frame * (len(log) - 1), "round_end"]]
    assert bot.calls == ["initialize", *rounds, "game_end", "close"]


def test_the_game_and_its_rounds_are_told_as_they_are(game):
    _, logs, (first, second) = game
    assert (first.player, second.player) == (True, False)
    names = ["KESTREL", "BASALT"], ["Opponent", "Recorder"]
    assert second.game == GameData([100, 90], [300, 300], *names)
    assert first.results == [
        RoundResult(number, log[-1]["hp"].clip(0).tolist(), len(log))
        for number, log in enumerate(logs, 1)
    ]


def test_frames_are_delayed_and_the_undelayed_one_is_never_given(game):
    _, logs, (bot, _) = game
    assert len(bot.frames) == sum(len(log) - 1 - DELAY for log in logs)
    for (number, frame), told in bot.frames.items():
        true = logs[number - 1][frame]
        assert [each.hp for each in told.character_data] == true["hp"].tolist()
        assert [each.action.name for each in told.character_data] == [
            Action(action).name for action in true["action"].tolist()
        ]
    assert bot.undelayed == bot.frames


@pytest.mark.engine
@pytest.mark.skipif(not is_installed("7.1"), reason="engine 7.1 is not installed")
def test_every_field_is_what_engine_7_1_sends_to_pyftgs_own_client(game):
    terms, _, ours = game
    theirs = [pyftg_recorder.Recorder(), pyftg_recorder.Recorder()]
    play_officially(terms, theirs)
    for mine, real in zip(ours, theirs, strict=True):
        assert mine.results == real.results
        assert replace(mine.game, ai_names=NAMES) == real.game
        assert asdict(mine.audio) == asdict(real.audio)
        assert any(frame.projectile_data for frame in mine.frames.values())
        for when, frame in mine.frames.items():
            assert comparable(frame.to_dict()) == comparable(real.frames[when].to_dict()), when
            assert mine.controls[when] == real.controls[when]


def comparable(value):
    """Less the engine's random identifiers, and the slots that it keeps for its sounds."""
    if isinstance(value, dict):
        keys = value.keys() - {"identifier", "projectile_attack"}
        return {key: comparable(value[key]) for key in keys}
    return list(map(comparable, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("key", list(Key))
def test_each_key_arrives_and_options_reach_the_constructor(write, key):
    write()
    (log,), _ = play(
        f"pyftg:mine.py:Mine:keys={key.name[0]}", "rules", terms_of(rounds=1, hp=(1, 1))
    )
    assert set(log["key"][DELAY + 1 :, 0].tolist()) == {key}


@pytest.mark.parametrize("method", ["name", "get_screen_data", "game_end", "close"])
@pytest.mark.parametrize("base", ["AIInterface", ""])
def test_a_bot_needs_no_method_that_it_does_not_use(write, method, base):
    write()
    text = MINIMAL.replace(f"def {method}", "def unused").replace("(AIInterface)", f"({base})")
    Path("mine.py").write_text(text)
    (log,), _ = play("pyftg:mine.py:Mine", "rules", terms_of(rounds=1, hp=(1, 1)))
    assert log["key"][-1, 0] == Key.B


@pytest.mark.parametrize(
    ("imports", "stand"),
    [
        ("from pyftg.ai_interface import AIInterface; from pyftg.struct import *", 0),
        ("from pyftg import AIInterface; from pyftg.struct import *; enumerate('')", 0),
        ("from pyftg import AIInterface, Key, State, Gateway", 0),
        ("from pyftg.aiinterface import AIInterface; from pyftg.struct.key import Key", 0),
        ("from pyftg import *", 0),
        ("from pyftg import AIInterface; from pyftg.models.key import Key", "stand"),
    ],
)
def test_a_bot_for_an_earlier_pyftg_gets_that_versions_values(write, imports, stand):
    write()
    Path("mine.py").write_text(imports + EARLIER)
    (log,), seats = play("pyftg:mine.py:Mine", "rules", terms_of(rounds=1, hp=(1, 1)))
    assert log["key"][-1, 0] == Key.A
    assert seats[0].bot.ai.states[0].value == stand
    if stand == 0:
        assert seats[0].bot.ai.states[0] is pyftg.State.STAND


def test_a_wrong_input_forfeits_with_the_cause(write):
    write("return Key(**dict.fromkeys(self.keys, 1))", "pass")
    with pytest.raises(Fault, match=r"input\(\) must return a pyftg.Key, not None"):
        play("pyftg:mine.py:Mine", "random", terms_of())


def test_a_bot_that_needs_the_screen_is_told(write):
    write("def processing(self): pass", "def processing(self): print(self.screen.display_bytes)")
    with pytest.raises(InputError, match=r"reads the screen .*mine.py, line 14.*does not supply"):
        plan("pyftg:mine.py:Mine")
    plan("pyftg:mine.py:Mine:senseless=true")
    with pytest.raises(Fault, match="does not supply"):
        play("pyftg:mine.py:Mine", "random", terms_of())


def listen(source, options=""):
    """What a pyftg bot keeps of each frame of a game, and the views of its blind opponent."""
    Path("mine.py").write_text(source)
    names = f"{listeners.__file__}:Ear", f"pyftg:mine.py:Mine{options}"
    _, (ear, seat) = play(*names, terms_of(rounds=1, hp=(10, 10)))
    assert any(view.stereo.any() for view in ear.bot.views)
    return list(zip(seat.bot.ai.kept[DELAY:], ear.bot.views, strict=True))


@pytest.mark.parametrize("blind", [False, True])
def test_a_bot_that_reads_audio_hears_the_game_and_sees_it_unless_it_is_blind(write, blind):
    for (frame, undelayed, audio), view in listen(LISTENING.replace("BLIND", str(blind))):
        spectra = (it.real_data_bytes + it.imaginary_data_bytes for it in audio.fft_data)
        assert audio.raw_data_bytes == view.raw.tobytes()
        assert b"".join(spectra) == view.fft.tobytes()
        assert audio.to_dict()["spectrogram_data_bytes"] == view.mel.tobytes()
        facings = [view.facing_right, view.opponent_facing_right]
        cut = FrameData(current_frame_number=view.frame - DELAY, empty_flag=False, front=facings)
        assert (frame == cut, frame.front, undelayed) == (blind, facings, frame)


def test_a_senseless_bot_hears_silence(write):
    kept = listen(LISTENING.replace("BLIND", "True"), ":senseless=true")
    assert {audio.raw_data_bytes for (*_, audio), _ in kept} == {bytes(8192)}


def test_a_bot_for_an_earlier_pyftg_hears_true_channels(write):
    source = "from pyftg.struct import *" + LISTENING.replace("BLIND", "True")
    for (*_, audio), view in listen(source.replace("raw_data_bytes", "raw_data_as_bytes")):
        audio.transform_data()
        assert (audio.raw_data[:, :800] == view.stereo).all()


def test_only_a_bot_that_reads_the_undelayed_frame_is_warned(write, caplog):
    write()
    plan("pyftg:mine.py:Mine")
    assert not caplog.text
    plan(RECORDER)
    assert "Recorder uses get_non_delay_frame_data" in caplog.text


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("Mine", "", "", "names no Python file"),
        ("mine.py", "", "", "as in pyftg:mine.py:Mine"),
        ("nine.py:Mine", "", "", "Did you mean 'mine.py'"),
        ("mine.py:mine", "", "", "Did you mean 'Mine'"),
        ("mine.py:Key", "", "", "subclass of pyftg.AIInterface"),
        ("mine.py:Mine:kees=A", "", "", "Did you mean 'keys'"),
        ("mine.py:Mine", "def input", "def output", "defines input"),
        ("mine.py:Mine", ' = "B"', "", "needs the option 'keys'"),
        ("mine.py:Mine", "from pathlib", "from nowhere", "cannot be imported"),
        ("mine.py:Bot", "\n", "from sparring.core import Bot\n", "without 'pyftg:'"),
    ],
)
def test_bad_names_are_refused_with_the_fix(write, name, old, new, message):
    write(old, new)
    with pytest.raises(InputError, match=message):
        plan(f"pyftg:{name}")


def test_a_forgotten_scheme_is_suggested(write):
    write()
    with pytest.raises(InputError, match=r"name it pyftg:mine\.py:Mine"):
        plan("mine.py:Mine")


def test_a_bot_with_threads_is_warned_in_lockstep_only(write, caplog):
    write("def processing(self): pass", "def processing(self): threading.Thread().start()")
    plan_event("fightingice", ["pyftg:mine.py:Mine", "random"], options={"realtime": True})
    assert not caplog.text
    plan("pyftg:mine.py:Mine")
    assert "add --realtime" in caplog.text


def test_it_plays_no_other_game(write):
    write()
    with pytest.raises(InputError, match="use --game fightingice"):
        plan_event("reversi", ["pyftg:mine.py:Mine", "random"])


@pytest.mark.parametrize("edited", ["mine.py", "mine_helper.py", "weights.bin"])
def test_its_sources_and_weights_count_as_its_code(write, edited):
    write("\n", "import mine_helper\n")
    for file in "mine_helper.py", "weights.bin":
        Path(file).touch()
    before = plan("pyftg:mine.py:Mine:weights=weights.bin").entrants[0].code
    with Path(edited).open("a") as file:
        file.write("# edited\n")
    assert plan("pyftg:mine.py:Mine:weights=weights.bin").entrants[0].code != before
