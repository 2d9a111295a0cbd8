"""The bot: it asks, plays on while the model thinks, and then plays the answer."""

import logging
import threading
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, wait
from pathlib import Path
from random import Random
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from sparring.bots.common.llm_connection import Connection
from sparring.bots.llm.action_queue import ActionQueue, affordable
from sparring.bots.llm.answers import parse_actions, schema_for, without_thoughts
from sparring.bots.llm.prompts import default_prompt, load_prompt, prompt_source
from sparring.bots.llm.server import Answer, ChatClient, Messages
from sparring.bots.llm.shares import PlayCounts
from sparring.core import Bot, GameInfo, InputError, Outcome, Player, Round, SetupError, Share
from sparring.core.registry import files_of, installed, load_file, source_files
from sparring.fightingice import ROUND_FRAMES, Action, Reply, View

log = logging.getLogger(__name__)

OUTAGE_SECONDS = 5
"""A real-time game is not scored if it ends while the server has been failing for this long."""
_PROBE = [{"role": "user", "content": 'Say {"actions": ["JUMP"]}.'}]


class Llm(Bot):
    """A language model plays, through any OpenAI-compatible server."""

    is_language_model = True

    def __init__(
        self,
        url: str = "http://127.0.0.1:8080/v1",
        model: str | None = None,
        prompt: str | None = None,
        fallback: str = "none",
        latency: Annotated[int, Meta(ge=1, le=ROUND_FRAMES // 2)] = 30,
        actions: Annotated[int, Meta(ge=1, le=100)] = 3,
        temperature: Annotated[float, Meta(ge=0, le=2)] = 0,
        max_tokens: Annotated[int, Meta(ge=1)] = 100,
        constrain: bool = True,
        timeout: Annotated[float, Meta(gt=0, le=3600)] = 60,
        verbose: bool = False,
        extra: dict[str, Any] | str = "{}",
    ) -> None:
        """Check the options. No thread is started and no request is sent."""
        self._connection = Connection(url, timeout)
        self._server = ChatClient(self._connection, model, _fields_in(extra))
        self._prompt = load_prompt(prompt) if prompt else default_prompt
        self._prompt_file = prompt_source(prompt)[0] if prompt else None
        self._substitute = _fallback_player(fallback)
        self._latency, self._most, self._constrain = latency, actions, constrain
        self._sampling = {"temperature": temperature, "max_tokens": max_tokens}
        self._verbose = verbose
        self._queue = ActionQueue()
        self._pending: Future[Answer] | None = None
        self._round, self._realtime = 0, False
        self._asked_in = self._asked_on = 0
        self._asked_at = self._deadline = 0.0
        self._counts = PlayCounts()
        self._unusable: Answer | None = None

    def prompt(self, view: View) -> str | Messages:
        """Return the prompt, as text or as chat messages. It runs in a background thread."""
        return self._prompt(view)

    def parse(self, answer: str) -> list[Action]:
        """Return the actions in the model's answer."""
        return parse_actions(answer)

    @classmethod
    def check_game(cls, game: Any, **options: Any) -> None:
        """Send one short request, to check that the server is there and to load the model."""
        bot = cls(**options)
        if (kind := bot._substitute.bot) is not None:
            kind.check_game(game, **bot._substitute.options)
        schema = schema_for([Action.JUMP], 1) if bot._constrain else None
        try:
            answer = bot._server.complete(_PROBE, schema, seed=0, **bot._sampling)
        except SetupError as error:
            raise InputError(str(error)) from None
        if answer.cut_short and not without_thoughts(answer.text):
            raise InputError(f"The model did not answer a short question. {bot._advice(answer)}")

    @classmethod
    def files(cls, **options: Any) -> Iterable[Path]:
        """Return the source files of the prompt and of the fallback bot."""
        bot = cls(**options)
        prompt = source_files(load_file(bot._prompt_file).__name__) if bot._prompt_file else []
        return [*prompt, *files_of(bot._substitute)]

    def on_game_start(self, info: GameInfo) -> None:
        """Start the fallback bot."""
        self._patience = info.call_seconds / 2
        self._fallback = _make(self._substitute, Random(self.rng.getrandbits(64)))
        self._fallback.on_game_start(info)

    def warm_up(self, view: View) -> None:
        """Compile what a frame needs, without contacting the server."""
        self._fallback.warm_up(view)
        self.prompt(view)
        ActionQueue(affordable(view)).next_action(view)

    def act(self, view: View) -> Reply:
        """Return the model's next action, or the fallback's if the model has none left."""
        if view.round != self._round:
            self._round, self._realtime = view.round, bool(view.deadline_ns)
            self._queue = ActionQueue()
            # In real time the last question stays open, so that a silent server is found out.
            if not self._realtime:
                self._pending = None
        if self._pending and self._is_due(self._pending, view.frame):
            self._take(self._pending.result())
        if self._pending is None:
            self._ask(view)
        # The fallback sees every frame, as any bot expects to.
        instead: Reply = self._fallback.act(view)
        action = self._queue.next_action(view)
        by_model = action is not None or bool(self._queue)
        reply = action if by_model else instead
        self._counts.add_frame(view, reply, by_model)
        return reply

    def on_round_end(self, result: Round) -> None:
        """Pass the result on to the fallback bot."""
        self._fallback.on_round_end(result)

    def on_game_end(self, outcome: Outcome) -> None:
        """Print how much the model played. Raise SetupError if it gave no usable answer."""
        self._connection.close()
        self._fallback.on_game_end(outcome)
        counts = self._counts
        shares = "; ".join(f"{name}: {share}" for name, share in counts.shares().items())
        print(f"llm: {shares}.", flush=True)
        # In lockstep, a short game can end before the first answer is due.
        if not counts.usable_answers and (self._realtime or counts.answers):
            slow = "" if self._connection.trouble else "Take a smaller model."
            raise self._no_answer("in a whole game", slow)
        waited = time.monotonic() - self._asked_at
        if self._realtime and self._connection.trouble and waited > OUTAGE_SECONDS:
            raise self._no_answer(f"in the game's last {waited:.0f} s")
        if self._unusable and 2 * counts.usable_answers < counts.answers:
            log.warning("Most answers named no action. %s", self._advice(self._unusable))

    def report_shares(self) -> Mapping[str, Share]:
        """Return how much of the game the model played."""
        return self._counts.shares()

    def _ask(self, view: View) -> None:
        answer: Future[Answer] = Future()
        seed = self.rng.getrandbits(31)

        def request() -> None:
            try:
                answer.set_result(self._request(view, seed))
            except BaseException as error:
                answer.set_exception(error)

        self._pending, self._asked_in, self._asked_on = answer, view.round, view.frame
        self._asked_at = time.monotonic()
        # Answers without actions do not extend the time that the first usable one may take.
        if self._counts.usable_answers or not self._deadline:
            self._deadline = self._asked_at + self._connection.timeout
        # A daemon, unlike an executor's thread, keeps no program waiting for a last answer.
        threading.Thread(target=request, daemon=True).start()

    def _request(self, view: View, seed: int) -> Answer:
        asked = self.prompt(view)
        messages = [{"role": "user", "content": asked}] if isinstance(asked, str) else asked
        if not (isinstance(messages, list) and all(isinstance(it, dict) for it in messages)):
            raise TypeError(f"a prompt must return text or a list of chat messages, not {asked!r}")
        schema = schema_for(affordable(view), self._most) if self._constrain else None
        answer = self._server.complete(messages, schema, seed=seed, **self._sampling)
        if self._verbose:
            last = messages[-1].get("content")
            thoughts = f"<think>{answer.thoughts}</think> " if answer.thoughts else ""
            when = f"round {view.round}, frame {view.frame}"
            print(f"llm: {when}\n{last}\n-> {thoughts}{answer.text}\n", flush=True)
        return answer

    def _is_due(self, answer: Future[Answer], frame: int) -> bool:
        if self._realtime:
            if time.monotonic() > self._deadline and not answer.done():
                raise self._overdue()
            return answer.done()
        # The wait is spread over the frames, so that no single call nears the runner's limit.
        if not answer.done():
            wait([answer], self._patience)
        if answer.done() and isinstance(answer.exception(), SetupError):
            return True  # at once, since the round may end before the answer is due
        due = frame >= self._asked_on + self._latency
        if due and not answer.done():
            advice = "Raise --call-seconds or llm's latency, or take a smaller model."
            raise self._no_answer(f"in {self._patience * self._latency:g} s", advice)
        return due

    def _take(self, answer: Answer) -> None:
        self._pending, counts = None, self._counts
        counts.answers += 1
        if actions := self.parse(answer.text):
            counts.usable_answers += 1
            if self._asked_in == self._round:
                self._queue = ActionQueue(actions[: self._most])
        else:
            self._unusable = answer
            if self._realtime and not counts.usable_answers and time.monotonic() > self._deadline:
                raise self._overdue()

    def _overdue(self) -> SetupError:
        advice = "Raise llm's timeout, or take a smaller model."
        return self._no_answer(f"in {self._connection.timeout:g} s", advice)

    def _no_answer(self, when: str, advice: str = "") -> SetupError:
        """Give up on the model. If all its answers were unusable, that replaces the advice."""
        self._connection.close()
        if self._unusable and not self._counts.usable_answers:
            advice = self._advice(self._unusable)
        problem = f"The model at {self._connection.url} gave no usable answer {when}."
        return SetupError(" ".join(filter(None, [problem, advice, self._connection.trouble])))

    def _advice(self, answer: Answer) -> str:
        """Say what to change, given an answer that names no action."""
        text = without_thoughts(answer.text)
        if answer.cut_short and not text:
            return (
                f"It wrote no answer within max_tokens={self._sampling['max_tokens']}, as happens"
                " when a model reasons first: raise llm's max_tokens, or turn reasoning off with"
                ' extra={"reasoning_effort":"none"} or whichever field your server takes.'
            )
        if answer.thoughts and not text:
            return "It wrote only thoughts: check the server's reasoning settings."
        change = "raise llm's max_tokens" if answer.cut_short else "check the prompt"
        return f"It wrote {text[:200]!r}: {change}."


class _Idle(Bot):
    def act(self, view: View) -> None:
        return None


def _fields_in(extra: dict[str, Any] | str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(extra, type=dict) if isinstance(extra, str) else extra
    except msgspec.DecodeError as error:
        raise InputError(
            f'The option extra of llm takes a JSON object, such as {{"top_k":1}}: {error}.'
            " In a shell, put the bot's whole name in single quotes."
        ) from None


def _fallback_player(name: str) -> Player:
    player = Player(_Idle) if name.casefold() == "none" else installed().player(name, "fightingice")
    if player.bot is None or issubclass(player.bot, Llm):
        raise InputError(f"{name} cannot be a fallback: take a quick Python bot, or none.")
    return player


def _make(player: Player, rng: Random) -> Bot:
    kind: Any = player.bot
    bot: Bot = kind.__new__(kind)
    bot.rng = rng
    kind.__init__(bot, **player.options)
    return bot
