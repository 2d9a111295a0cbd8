import threading
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from mock_llm import serving

from sparring.bots.tuned_llm.bot import TunedLlm
from sparring.bots.tuned_llm.card import SHIPPED, card_in
from sparring.bots.tuned_llm.prompt import ANSWERS, text_of, vocabulary
from sparring.bots.tuned_llm.training.games import Games, Role
from sparring.core import Bot, InputError, Outcome, Player, Seat, SetupError
from sparring.core.intrinsics import clock_ns
from sparring.core.registry import installed
from sparring.fightingice import Action, Key, RoundLoop, Terms, find_tables
from sparring.fightingice.bot_api.round_loop import first_view

KESTREL = find_tables("KESTREL")
RULES = Terms((KESTREL, KESTREL), hp=(60, 60)).rules()
OVER = Outcome((0, 0), 0)


class Idle(Bot):
    def act(self, view):
        return None


@pytest.fixture
def server():
    with serving() as mock:
        yield mock


def started(rules=RULES, **options):
    seat = Seat(0, "tuned-llm", Player(TunedLlm, options), 0)
    seat.start(rules)
    return seat.bot


def frames_of(bot, count):
    """Play against a fighter who stands still. Yields each view, the keys and the true state."""
    loop = RoundLoop(RULES)
    loop.start_round()
    while count and loop.run():
        view, count = loop.views()[0], count - 1
        loop.answer(0, key := bot.act(view))
        yield view, key, loop.state.fight.fighters[0]


@pytest.mark.parametrize("latency", [0, 3])
def test_only_the_models_answers_are_played_and_only_after_its_latency(server, latency):
    answers = iter(["WAIT", " STAND_B", "AIR_A", "no action"])
    server.answer = lambda _: {"text": next(answers, "WAIT")}
    bot, pressed, actions = started(url=server.url, latency=latency), [], set()
    for frame, (_, key, me) in enumerate(frames_of(bot, 90)):
        pressed += [(frame, key)] if key else []
        actions.add(me.action)
    assert pressed == [(latency + max(latency, 2), Key.B)]
    assert actions - {Action.NEUTRAL} == {Action.STAND, Action.STAND_B}
    shares = bot.report_shares()
    assert shares["actions chosen by the model"] == (1, 1)
    legal, asked = shares["answers that named an action"]
    assert asked - legal == 2
    request = server.requests[0]
    allowed = {ANSWERS[card_in(SHIPPED).answer_ids.index(int(it))] for it in request["logit_bias"]}
    assert allowed & {" STAND_B", " AIR_A", " STAND_D_DF_FC"} == {" STAND_B"}
    assert (request["model"], request["max_tokens"]) == ("tiny", 1)


@pytest.mark.parametrize("latency", [1, 5])
def test_a_question_is_about_the_state_in_which_its_answer_is_played(server, latency):
    rng, ids = Random(1), card_in(SHIPPED).answer_ids
    server.answer = lambda it: {"text": ANSWERS[ids.index(int(rng.choice([*it["logit_bias"]])))]}
    bot, expected, checked = started(url=server.url, latency=latency), {}, 0
    for view, _, _ in frames_of(bot, 400):
        if view.frame in expected:
            me, checked = view.present().me, checked + 1
            assert expected[view.frame] == (me.x, me.y, me.action, me.remaining, view.control)
        if (timing := bot._timing).open:
            me = timing.now.fighters[0]
            state = me.x, me.y, me.action, me.remaining, timing.expected.control
            expected[timing.expected.frame] = state
    assert checked > 15


def test_play_and_training_give_the_model_the_same_prompts(server):
    rng, ids, roles = Random(2), card_in(SHIPPED).answer_ids, card_in(SHIPPED).recipe.roles
    choices = []

    def answer(request):
        choices.append(ids.index(int(rng.choice([*request["logit_bias"]]))))
        return {"text": ANSWERS[choices[-1]]}

    server.answer = answer
    list(frames_of(started(url=server.url, latency=2), 400))
    lineup = [Role(name, RULES, Player(Idle)) for name in roles], [("idle", Player(Idle))]
    games = Games(1, *lineup, 2, Random(1), scored=True)  # this seed gives it the first seat
    with ThreadPoolExecutor(1) as thread:
        for request, choice in zip(server.requests, choices, strict=True):
            (words,) = games.play(thread)().words
            assert text_of(words, vocabulary(roles)) == request["prompt"]
            games.answer([choice])


def test_in_real_time_no_frame_waits_past_its_deadline(server):
    release = threading.Event()
    server.answer = lambda _: release.wait(60) and {"text": "STAND_B"}
    bot, view = started(url=server.url, latency=0, timeout=60), first_view(RULES)
    view.deadline_ns = clock_ns()
    assert bot.act(view) == Key.NONE
    release.set()
    view.frame, view.deadline_ns = view.frame + 1, clock_ns() + 60 * 10**9
    assert bot.act(view) == Key.B
    assert bot.report_shares()["answers that came in time"] == (0, 1)


def test_a_server_with_another_model_is_an_error_and_not_a_loss(server):
    server.answer = lambda _: {"text": "The"}
    with pytest.raises(InputError, match="no legal answer"):
        TunedLlm.check_game(installed().game("fightingice"), url=server.url)
    list(frames_of(bot := started(url=server.url), 5))
    with pytest.raises(SetupError, match="no legal answer"):
        bot.on_game_end(OVER)


def test_the_role_follows_the_character_unless_it_is_given(server, tuned, caplog):
    server.answer = lambda _: {"text": "WAIT"}
    basalt = Terms((find_tables("BASALT"), KESTREL)).rules()
    for options, role in ({}, "BASALT:zoning"), ({"role": "kestrel"}, "KESTREL:rushdown"):
        started(basalt, model=tuned, url=server.url, **options).act(first_view(basalt))
        assert server.requests[-1]["prompt"].endswith(f" {role}:")
    with pytest.raises(InputError, match="role 'ZEN'"):
        TunedLlm(tuned, role="ZEN")
    TunedLlm.check_game(installed().game("fightingice"), url=server.url)
    assert "will play KESTREL badly" in caplog.text


def test_a_missing_model_is_an_error_before_any_game(tmp_path):
    with pytest.raises(InputError, match="no tuned model"):
        TunedLlm.check_game(installed().game("fightingice"), model=tmp_path)


def test_what_is_shipped_is_under_20_mb():
    assert 0 < sum(it.stat().st_size for it in TunedLlm.files()) < 20e6


@pytest.mark.parametrize("character", ["GARNET", "NEZ"])
def test_the_shipped_model_beats_the_stronger_mcts(shared, character):
    pytest.importorskip("transformers")
    tables = find_tables(character, shared / "fightingice" / "characters-7.1", "7.1")
    loop = RoundLoop(Terms((tables, tables), "7.1").rules())
    for index, name in enumerate(["tuned-llm", "mcts:faithful=false,iterations=30"]):
        loop.start_bot(Seat(index, name, installed().player(name, "fightingice"), 0))
    loop.start_round()
    loop.run()
    mine, theirs = loop.end_round().points
    assert mine > theirs + 100
