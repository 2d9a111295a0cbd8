"""The llm bot against a mock server."""

import os
import threading
import time
import zipfile
from itertools import groupby
from random import Random

import numpy as np
import pytest
from fights import terms_of
from mock_llm import MockLlm

from sparring.bots.common.llm_connection import KEY_VARIABLE
from sparring.bots.llm import bot as bot_module
from sparring.bots.llm.action_queue import HOLD_FRAMES
from sparring.bots.llm.bot import Llm
from sparring.core import Bot, Fault, GameInfo, InputError, Outcome, Player, Seat, Share
from sparring.core.errors import SetupError
from sparring.core.event import plan_event
from sparring.fightingice import DELAY, Action, Key
from sparring.fightingice.bot_api.round_loop import first_view
from sparring.fightingice.engines.native.lockstep import NativeEngine

SECRET = "sk-not-a-real-key-123"
THINKING = {"message": {"content": None, "reasoning": "Maybe JUMP"}, "finish_reason": "length"}


class Still(Bot):
    def act(self, view):
        return None


@pytest.fixture(scope="module", autouse=True)
def _compiled():
    """As the runner does before any game, or the first question would wait for the compiler."""
    view = first_view(terms_of().rules())
    Seat(0, "llm", Player(Llm), 0).warm_up(view.rules, view)


def fight(server, kind=Llm, rounds=1, call_seconds=10, **options):
    """The logs of a game against a bot that does nothing."""
    options = {"url": server.url, "latency": 300, **options}
    seats = Seat(0, "llm", Player(kind, options), 1), Seat(1, "still", Player(Still), 2)
    seats[0].call_seconds, logs = call_seconds, []
    NativeEngine().play(terms_of(rounds=rounds), seats, logs)
    seats[0].bot.on_game_end(Outcome((0, 0), 0))
    return logs, seats[0]


def frames_with(log, key):
    return np.flatnonzero(log["key"][:, 0] == key).tolist()


def plan(server, **options):
    name = ",".join(f"{key}={value}" for key, value in {"url": server.url, **options}.items())
    return plan_event("fightingice", [f"llm:{name}", "random"])


@pytest.mark.parametrize("seconds", [0, 0.05])
def test_in_lockstep_an_answer_takes_a_set_number_of_frames(server, seconds):
    server.answer = lambda request: time.sleep(seconds) or "JUMP"
    logs, _ = fight(server, rounds=2, latency=1000, call_seconds=0.02)
    first = DELAY + 1
    for log in logs:
        assert frames_with(log, Key.UP) == [first + 1000, first + 2000, first + 3000]


def test_a_game_repeats_with_the_same_requests(server):
    server.answer = lambda request: Random(request["seed"]).choice(["DASH", "STAND_B", "FOR_JUMP"])
    (once,), _ = fight(server, fallback="random")
    asked, server.requests = server.requests, []
    (again,), _ = fight(server, fallback="random")
    assert once.tobytes() == again.tobytes()
    assert asked == server.requests
    assert len({request["seed"] for request in asked}) == len(asked) > 1


def test_actions_are_played_in_turn_and_stances_are_held(server):
    plan = '["AIR_A", "STAND_D_DF_FC", "JUMP", "AIR_B", "CROUCH_GUARD", "STAND_A", "THROW_A"]'
    server.answer = lambda request: plan
    (log,), _ = fight(server, latency=1800, actions=6)
    actions = dict.fromkeys(map(Action, log["action"][:, 0].tolist()))
    passing = {Action.STAND, Action.AIR, Action.LANDING, Action.CROUCH}
    # The first is for the air, the second costs too much, and the last is one too many.
    wanted = [Action.JUMP, Action.AIR_B, Action.CROUCH_GUARD, Action.STAND_A]
    assert [action for action in actions if action not in passing] == wanted
    assert len(frames_with(log, Key.DOWN | Key.LEFT)) == HOLD_FRAMES


def test_a_fallback_plays_only_if_it_is_asked_for(server):
    (alone,), _ = fight(server, latency=1800)
    assert not alone[:1800]["key"][:, 0].any()
    (helped,), _ = fight(server, fallback="rules", latency=1800)
    assert helped[:1800]["hp"][:, 1].min() < 400


def test_the_models_share_is_that_of_the_actions_in_the_replay(server, monkeypatch, capsys):
    class Kicker(Bot):
        def act(self, view):
            return Action.STAND_B if view.frame % 100 == 50 else None

    monkeypatch.setattr(bot_module, "_fallback_player", lambda name: Player(Kicker))
    server.answer = lambda request: "CROUCH_GUARD STAND_A" if len(server.requests) > 1 else "Hm."
    (log,), seat = fight(server, latency=1000)
    started = [action for action, _ in groupby(log["action"][:, 0].tolist())]
    own = started.count(Action.CROUCH_GUARD) + started.count(Action.STAND_A)
    shares = seat.bot.report_shares()
    assert own == 4
    assert shares["actions chosen by the model"] == Share(own, own + started.count(Action.STAND_B))
    assert shares["answers that named an action"] == Share(2, 3)
    assert "actions chosen by the model: 4 of 40 (10.0%)" in capsys.readouterr().out


def test_a_slow_model_is_seen_to_keep_its_fighter_waiting(server):
    server.answer = lambda request: "CROUCH_GUARD"
    shares = fight(server, latency=1000)[1].bot.report_shares()
    waiting, frames = shares["frames spent waiting for the model"]
    assert frames - waiting == pytest.approx(3 * HOLD_FRAMES, abs=5)


def test_extra_fields_are_given_as_json(server):
    plan(server, extra='{"top_k":1,"chat_template_kwargs":{"enable_thinking":false}}')
    assert server.requests[0]["chat_template_kwargs"] == {"enable_thinking": False}


def test_the_request_offers_only_what_can_be_paid_for(server):
    fight(server, latency=1800, actions=2)
    request = server.requests[0]
    actions = request["response_format"]["json_schema"]["schema"]["properties"]["actions"]
    assert (request["model"], request["temperature"], actions["maxItems"]) == ("tiny", 0, 2)
    assert "STAND_B" in actions["items"]["enum"]
    assert "STAND_D_DF_FC" not in actions["items"]["enum"]
    assert "You: HP 400, energy 0" in request["messages"][-1]["content"]


def test_a_server_without_schemas_is_asked_without_them(server):
    server.answer = lambda request: (400, "unknown") if "response_format" in request else "JUMP"
    (log,), _ = fight(server, latency=1800)
    assert frames_with(log, Key.UP)
    assert "response_format" not in server.requests[-1]


def test_a_subclass_replaces_the_prompt_and_the_parser(server):
    class Terse(Llm):
        def prompt(self, view):
            return f"{view.frame}?"

        def parse(self, answer):
            return [Action.STAND_A]

    (log,), _ = fight(server, Terse, latency=1800)
    assert [request["messages"][0]["content"] for request in server.requests] == ["0?", "1800?"]
    assert frames_with(log, Key.A)


def test_a_prompt_file_and_its_neighbours_count_as_the_bots_code(server, tmp_path):
    (tmp_path / "p.py").write_text("import llm_words\ndef ask(view): return llm_words.WORD\n")
    (tmp_path / "llm_words.py").write_text("WORD = 'Well?'\n")
    fight(server, prompt="p.py:ask", latency=1800)
    assert server.requests[0]["messages"] == [{"role": "user", "content": "Well?"}]
    before = plan(server, prompt="p.py:ask").entrants[0].code
    (tmp_path / "llm_words.py").write_text("WORD = 'Now?'\n")
    assert plan(server, prompt="p.py:ask").entrants[0].code != before


@pytest.mark.parametrize(("body", "cause"), [("1 / 0", "ZeroDivision"), ("7", "must return text")])
def test_a_broken_prompt_is_the_bots_fault(server, tmp_path, body, cause):
    (tmp_path / "p.py").write_text(f"def prompt(view): return {body}\n")
    with pytest.raises(Fault, match=cause):
        fight(server, prompt="p.py")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prompt": "p.py:asks"}, "Did you mean 'ask'"),
        ({"prompt": "p.py:two"}, "must take one argument"),
        ({"prompt": "Win!"}, "file.py:function"),
        ({"fallback": "rule"}, "Did you mean 'rules'"),
        ({"fallback": "llm"}, "cannot be a fallback"),
        ({"fallback": "java:MctsAi"}, "cannot be a fallback"),
        ({"latency": 0}, "latency"),
        ({"extra": "{top_k:1}"}, "takes a JSON object"),
        ({"extra": "[1]"}, "takes a JSON object"),
        ({"extra": '{"stream":true}'}, "cannot set 'stream'"),
        ({"url": "127.0.0.1:8080"}, "should be like"),
        ({"url": "http://127.0.0.1:port"}, "should be like"),
        ({"url": f"http://me:{SECRET}@127.0.0.1/v1"}, KEY_VARIABLE),
    ],
)
def test_bad_options_are_refused_before_any_request(server, tmp_path, options, message):
    (tmp_path / "p.py").write_text("def ask(view): return ''\ndef two(a, b): return ''\n")
    with pytest.raises(InputError, match=message) as refusal:
        plan(server, **options)
    assert SECRET not in str(refusal.value)
    assert not server.requests


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((503, '{"error": "Loading model"}', {"Retry-After": "61"}), "status 503.*Loading model"),
        (THINKING, "raise llm's max_tokens"),
        ({"message": {"content": "<think>So, JUMP"}, "finish_reason": "length"}, "reasons first"),
        ((200, "<html>Welcome</html>"), "no OpenAI-style answer"),
        ((401, f"Bad key {SECRET[:9]}"), KEY_VARIABLE),
        ((500, f"Bearer {SECRET} broke me"), r"Bearer \*\*\* broke me"),
    ],
)
def test_a_failing_server_is_reported_before_any_game(server, monkeypatch, reply, message):
    monkeypatch.setenv(KEY_VARIABLE, SECRET + "\r\n")
    server.answer = lambda request: reply
    with pytest.raises(InputError, match=message) as refusal:
        plan(server)
    assert SECRET[:9] not in str(refusal.value)
    assert set(server.keys) == {f"Bearer {SECRET}"}


def test_a_server_that_is_gone_or_silent_is_reported_before_any_game(server):
    with MockLlm() as unserved, pytest.raises(InputError, match=r"no answer in 0\.05 s"):
        plan(unserved, timeout=0.05)
    with pytest.raises(InputError, match="cannot be reached"):
        plan(unserved)


def test_one_of_several_models_must_be_chosen(server):
    server.models = ["b", "a"]
    with pytest.raises(InputError, match=r"model=NAME.*a, b"):
        plan(server)
    plan(server, model="qwen2.5:7b")
    assert server.requests[0]["model"] == "qwen2.5:7b"


def test_in_lockstep_a_server_that_fails_or_stalls_voids_the_game(server):
    server.answer = lambda request: "JUMP" if len(server.requests) < 3 else (500, "Out of memory")
    with pytest.raises(SetupError, match="Out of memory"):
        fight(server)
    released = threading.Event()
    server.answer = lambda request: released.wait(60) and "JUMP"
    with pytest.raises(SetupError, match="Raise --call-seconds"):
        fight(server, latency=2, call_seconds=0.02)
    released.set()


def test_in_lockstep_retries_change_no_frame_and_fit_the_call_limit(server):
    (calm,), _ = fight(server)
    server.answer = lambda request: (429, "Slow down") if len(server.requests) % 2 else "JUMP"
    (busy,), _ = fight(server)
    assert busy.tobytes() == calm.tobytes()
    server.answer = lambda request: (429, "Slow down", {"Retry-After": "50"})
    with pytest.raises(SetupError, match=r"no usable answer in 1 s.*Slow down"):
        fight(server, latency=5, call_seconds=0.4)


def test_answers_without_actions_do_not_go_unnoticed(server, caplog):
    server.answer = lambda request: "JUMP" if len(server.requests) == 1 else "As an AI, I cannot."
    fight(server)
    assert "Most answers named no action. It wrote 'As an AI" in caplog.text


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ("As an AI, I cannot.", "As an AI.*check the prompt"),
        (THINKING, "max_tokens=100.*reasons first"),
        ({"message": {"content": "", "reasoning_content": "JUMP"}}, "only thoughts"),
        ({"message": {"content": "Well, I"}, "finish_reason": "length"}, "raise llm's max_tokens"),
    ],
)
def test_a_model_that_never_names_an_action_voids_the_game(server, answer, advice):
    server.answer = lambda request: answer
    with pytest.raises(SetupError, match=advice):
        fight(server, fallback="random", latency=900)


class RealTime:
    """Shows a bot views with deadlines."""

    def __init__(self, server, **options):
        self.bot = Llm(server.url, fallback="rules", **options)
        self.view = first_view(terms_of().rules())
        self.view.deadline_ns = 1
        self.bot.on_game_start(GameInfo(0, self.view.rules))

    def act_until(self, condition):
        give_up = time.monotonic() + 60
        while not condition(self.bot.act(self.view.copy())):
            assert time.monotonic() < give_up
            time.sleep(0.001)


def test_in_real_time_no_frame_waits_for_the_model(server):
    released = threading.Event()
    server.answer = lambda request: released.wait(60) and "BACK_JUMP"
    game = RealTime(server)
    game.act_until(lambda _: server.requests)
    for game.view.frame in range(100):
        assert game.bot.act(game.view.copy()) is Action.DASH
    assert len(server.requests) == 1
    released.set()
    game.act_until(lambda action: action is Action.BACK_JUMP)


def test_in_real_time_no_frame_waits_for_a_retry(server, caplog):
    server.answer = lambda request: (503, "Loading", {"Retry-After": "50"})
    game = RealTime(server)
    game.act_until(lambda _: "Trying again" in caplog.text)
    for game.view.frame in range(100):
        assert game.bot.act(game.view.copy()) is Action.DASH
    assert len(server.requests) == 1
    with pytest.raises(SetupError, match=r"in a whole game.*Loading"):
        game.bot.on_game_end(Outcome((0, 0), 0))


@pytest.mark.parametrize("answer", [None, (503, "Loading"), (500, "Broken"), "No.", THINKING])
def test_in_real_time_a_model_that_never_answers_stops_the_game_despite_a_fallback(server, answer):
    released = threading.Event()
    server.answer = lambda request: answer or (released.wait(60) and "JUMP")
    game = RealTime(server, timeout=0.2)

    def start_another_round(_):
        game.view.round += 1

    with pytest.raises(SetupError):
        game.act_until(start_another_round)
    released.set()


def test_in_real_time_an_answer_from_the_last_round_is_not_played(server):
    server.answer = lambda request: "BACK_JUMP" if len(server.requests) == 1 else "FOR_JUMP"
    game = RealTime(server)
    game.bot.act(game.view.copy())
    game.view.round += 1
    played = []
    game.act_until(lambda action: played.append(action) or action is Action.FOR_JUMP)
    assert Action.BACK_JUMP not in played


def test_in_real_time_a_hiccup_is_scored_but_an_outage_is_not(server, monkeypatch, caplog):
    monkeypatch.setattr(bot_module, "OUTAGE_SECONDS", 0)
    server.answer = lambda request: (500, "Hiccup") if len(server.requests) == 1 else "BACK_JUMP"
    game = RealTime(server)
    game.act_until(lambda action: action is Action.BACK_JUMP and len(server.requests) > 2)
    game.bot.on_game_end(Outcome((0, 0), 0))
    game = RealTime(server)
    game.act_until(lambda action: action is Action.BACK_JUMP)
    server.answer = lambda request: (502, "Gone")
    game.act_until(lambda _: "Gone" in caplog.text)
    with pytest.raises(SetupError, match=r"in the game's last.*Gone"):
        game.bot.on_game_end(Outcome((0, 0), 0))


def test_a_tournament_stores_no_key_and_stops_when_the_server_fails(server, sparring, tmp_path):
    server.answer = lambda request: f"DASH {SECRET}" if len(server.requests) < 6 else (404, SECRET)
    bot = f"llm:url={server.url},latency=1800,verbose=true"
    flags = "--games", 9, "--rounds", 1, "--workers", 1, "--out", "run"
    environment = {**os.environ, KEY_VARIABLE: SECRET}
    done = sparring("tournament", "--bots", bot, "random", *flags, env=environment, code=1)
    assert "through no bot's fault" in done.stderr
    assert "status 404" in done.stderr
    files = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert b"-> DASH ***" in files
    assert SECRET not in done.stdout + done.stderr + files.decode(errors="replace")


def test_an_entry_lists_the_http_library(server, sparring, tmp_path):
    pytest.importorskip("py4j")
    sparring("export", f"llm:url={server.url}", "--engine", "4.5", "--name", "Talker")
    with zipfile.ZipFile(tmp_path / "Talker.zip") as entry:
        assert b"httpx==" in entry.read("Talker/requirements.txt")
