"""The bot: it asks, plays on while the model thinks, and then plays the answer."""

import logging
import threading
from collections.abc import Iterable
from concurrent.futures import Future, wait
from pathlib import Path
from random import Random
from typing import Annotated, Any

from msgspec import Meta

from sparring.bots.llm.action_queue import ActionQueue, affordable
from sparring.bots.llm.answers import parse_actions, schema_for
from sparring.bots.llm.prompts import default_prompt, load_prompt, prompt_source
from sparring.bots.llm.server import ChatClient, Messages
from sparring.core import Bot, GameInfo, InputError, Outcome, Player, Round, SetupError
from sparring.core.registry import files_of, installed, load_file, source_files
from sparring.fightingice import ROUND_FRAMES, Action, Reply, View

log = logging.getLogger(__name__)

RETRY_FRAMES = 60
ANSWERS_TO_JUDGE = 5
_PROBE = [{"role": "user", "content": 'Say {"actions": ["JUMP"]}.'}]


class Llm(Bot):
    """A language model plays, through any OpenAI-compatible server."""

    def __init__(
        self,
        url: str = "http://127.0.0.1:8080/v1",
        model: str | None = None,
        prompt: str | None = None,
        fallback: str = "rules",
        latency: Annotated[int, Meta(ge=1, le=ROUND_FRAMES // 2)] = 30,
        actions: Annotated[int, Meta(ge=1, le=100)] = 3,
        temperature: Annotated[float, Meta(ge=0, le=2)] = 0,
        max_tokens: Annotated[int, Meta(ge=1)] = 100,
        constrain: bool = True,
        timeout: Annotated[float, Meta(gt=0, le=3600)] = 60,
        verbose: bool = False,
    ) -> None:
        """Check the options. No thread is started and no request is sent."""
        self._server = ChatClient(url, model, timeout)
        self._prompt = load_prompt(prompt) if prompt else default_prompt
        self._prompt_file = prompt_source(prompt)[0] if prompt else None
        self._substitute = _fallback_player(fallback)
        self._latency, self._most, self._constrain = latency, actions, constrain
        self._sampling = {"temperature": temperature, "max_tokens": max_tokens}
        self._verbose = verbose
        self._queue = ActionQueue()
        self._pending: Future[str] | None = None
        self._round = self._asked_on = self._ask_from = self._answers = self._useless = 0
        self._last_answer, self._realtime = "", False
        self._failure: SetupError | None = None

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
            bot._server.complete(_PROBE, schema, max_tokens=8)
        except SetupError as error:
            raise InputError(str(error)) from None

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
            self._queue, self._pending, self._ask_from = ActionQueue(), None, 0
        if self._pending and self._is_due(self._pending, view.frame):
            self._take(self._pending, view.frame)
        if self._pending is None and view.frame >= self._ask_from:
            self._ask(view)
        # The fallback sees every frame, as any bot expects to.
        instead: Reply = self._fallback.act(view)
        action = self._queue.next_action(view)
        return action if action is not None or self._queue else instead

    def on_round_end(self, result: Round) -> None:
        """Pass the result on to the fallback bot."""
        self._fallback.on_round_end(result)

    def on_game_end(self, outcome: Outcome) -> None:
        """Raise SetupError if the fallback played the game in the model's place."""
        self._fallback.on_game_end(outcome)
        if self._failure:
            raise self._failure
        if self._realtime and not self._answers:
            raise SetupError(f"{self._server.url} was too slow to answer once in a whole game.")
        tally = f"{self._useless} of the model's {self._answers} answers named no action"
        print(f"llm: {tally}.")
        if self._answers >= ANSWERS_TO_JUDGE and 2 * self._useless > self._answers:
            example = f"One was {self._last_answer[:200]!r}"
            if self._useless == self._answers:
                raise SetupError(f"All {tally}. {example}: check the prompt and max_tokens.")
            log.warning("%s, so the fallback played for it. %s.", tally, example)

    def _ask(self, view: View) -> None:
        answer: Future[str] = Future()
        seed = self.rng.getrandbits(31)

        def request() -> None:
            try:
                answer.set_result(self._request(view, seed))
            except BaseException as error:
                answer.set_exception(error)

        self._pending, self._asked_on = answer, view.frame
        # A daemon, unlike an executor's thread, keeps no program waiting for a last answer.
        threading.Thread(target=request, daemon=True).start()

    def _request(self, view: View, seed: int) -> str:
        asked = self.prompt(view)
        messages = [{"role": "user", "content": asked}] if isinstance(asked, str) else asked
        if not (isinstance(messages, list) and all(isinstance(it, dict) for it in messages)):
            raise TypeError(f"a prompt must return text or a list of chat messages, not {asked!r}")
        schema = schema_for(affordable(view), self._most) if self._constrain else None
        answer = self._server.complete(messages, schema, seed=seed, **self._sampling)
        if self._verbose:
            last = messages[-1].get("content")
            print(f"llm: round {view.round}, frame {view.frame}\n{last}\n-> {answer}\n", flush=True)
        return answer

    def _is_due(self, answer: Future[str], frame: int) -> bool:
        if self._realtime:
            return answer.done()
        # The wait is spread over the frames, so that no single call nears the runner's limit.
        if not answer.done():
            wait([answer], self._patience)
        due = frame >= self._asked_on + self._latency
        if due and not answer.done():
            raise SetupError(
                f"{self._server.url} took over {self._patience * self._latency:g} s to answer:"
                " raise --call-seconds or llm's latency, or take a smaller model."
            )
        return due

    def _take(self, pending: Future[str], frame: int) -> None:
        self._pending = None
        try:
            answer = pending.result()
        except SetupError as failure:
            if not self._realtime:
                raise
            # In real time, the fallback plays on and the request is tried again later.
            if self._failure is None:
                log.warning("%s", failure)
            self._failure, self._ask_from = failure, frame + RETRY_FRAMES
            return
        self._answers += 1
        if actions := self.parse(answer):
            self._queue = ActionQueue(actions[: self._most])
        else:
            self._useless, self._last_answer = self._useless + 1, answer


class _Idle(Bot):
    def act(self, view: View) -> None:
        return None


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
