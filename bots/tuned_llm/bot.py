"""The bot: it describes the state, asks the model early, and presses the keys of its answer."""

import logging
import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from msgspec import Meta

from sparring.bots.common.action_space import CHOICES, WAIT
from sparring.bots.common.llm_connection import Connection
from sparring.bots.tuned_llm.card import CHECKPOINT, SHIPPED, card_in, is_whole
from sparring.bots.tuned_llm.description import Facts, describe
from sparring.bots.tuned_llm.prompt import ANSWERS, text_of, vocabulary, words_of
from sparring.bots.tuned_llm.recipe import MAX_LATENCY
from sparring.bots.tuned_llm.sampling import TEMPERATURE
from sparring.bots.tuned_llm.served import ServedModel
from sparring.bots.tuned_llm.timing import Timing, has_question, key_to_send
from sparring.core import Bot, GameInfo, InputError, Outcome, SetupError, Share
from sparring.core.errors import require, unknown
from sparring.core.jit import entry_point
from sparring.fightingice import Key, Rules, View, rules_of

if TYPE_CHECKING:
    from sparring.bots.tuned_llm.local import LocalModel

log = logging.getLogger(__name__)

_LIBRARIES = "torch", "transformers", "peft"
_NO_ANSWER = (
    "The server of tuned-llm gave no legal answer. It must run the whole model that"
    " `sparring export` writes, and obey logit_bias."
)


class TunedLlm(Bot):
    """A language model that was fine-tuned to fight picks every action."""

    is_language_model = True

    def __init__(
        self,
        model: Path | None = None,
        role: str | None = None,
        latency: Annotated[int, Meta(ge=0, le=MAX_LATENCY)] | None = None,
        temperature: Annotated[float, Meta(ge=0, le=2)] = TEMPERATURE,
        threads: Annotated[int, Meta(ge=1, le=256)] = 1,
        url: str | None = None,
        served: str | None = None,
        timeout: Annotated[float, Meta(gt=0, le=3600)] = 5,
        verbose: bool = False,
    ) -> None:
        """Load the model, unless the server at `url` runs it under the name `served`."""
        card = card_in(model or SHIPPED)
        self._roles, self._temperature, self._verbose = card.recipe.roles, temperature, verbose
        self._role = None if role is None else self._role_named(role)
        if role is not None and self._role is None:
            raise unknown("role", role, self._roles)
        self._model: LocalModel | ServedModel
        if url:
            self._model = ServedModel(Connection(url, timeout, "tuned-llm"), served, card)
        else:
            require("llm", *_LIBRARIES)
            from sparring.bots.tuned_llm import local

            self._model = local.LocalModel(model or SHIPPED, threads)
        self._timing = Timing(card.recipe.latency if latency is None else latency)
        self._facts = Facts()
        self._thread = ThreadPoolExecutor(1)
        self._pending: Future[int | None] | None = None
        self._seconds: list[float] = []
        self._answers = self._legal_answers = self._timely_answers = self._actions = 0

    @classmethod
    def check_game(cls, game: Any, **options: Any) -> None:
        """Load the model or reach its server, and warn if it has not learnt the character."""
        bot = cls(**options)
        words = words_of(np.zeros(1, Facts.dtype), np.zeros(1, int), len(bot._roles))[0]
        try:
            choice = bot._model.choose(words, np.ones(CHOICES, np.uint8), 0, 0)
        except SetupError as error:
            raise InputError(str(error)) from None
        if choice is None:
            raise InputError(_NO_ANSWER)
        characters = game.settings()["tables"]
        if bot._role is None and all(bot._role_named(it) is None for it in characters):
            message = "tuned-llm has learnt %s, so it will play %s badly. Choose with --character."
            log.warning(message, " and ".join(bot._roles), " and ".join(characters))

    @classmethod
    def files(cls, **options: Any) -> list[Path]:
        """Return the files of the model."""
        files = Path(options.get("model") or SHIPPED).glob("*")
        kinds = ".json", ".safetensors"
        return sorted(it for it in files if it.suffix in kinds and it.name != CHECKPOINT)

    @classmethod
    def model_size(cls, **options: Any) -> float:
        """Return the number of parameters that the model's card gives."""
        return card_in(options.get("model") or SHIPPED).parameters

    @classmethod
    def for_export(cls, folder: Path, **options: Any) -> Mapping[str, Any]:
        """Write the whole model, so that the entry downloads no base."""
        source = options.get("model") or SHIPPED
        if options.get("url") or is_whole(source):
            return options
        if folder.exists() and not is_whole(folder):
            raise InputError(f"{folder} is in the way of the whole model: give another --out.")
        require("llm", *_LIBRARIES)
        from sparring.bots.tuned_llm.model import load_tuned

        load_tuned(source, "cpu").save_whole(folder)
        log.info("Wrote the whole model to %s, as Hugging Face and model servers take it.", folder)
        return {**options, "model": folder}

    def on_game_start(self, info: GameInfo) -> None:
        """Take the first role of this character, or else the first of all."""
        self._has_question = entry_point(has_question, Rules, View, Timing)
        self._describe = entry_point(describe, Rules, Timing, Facts)
        self._key_to_send = entry_point(key_to_send, Rules, View, Timing)
        if self._role is None:
            self._role = self._role_named(info.rules.names[info.seat]) or 0

    def warm_up(self, view: View) -> None:
        """Run a local model once, since its first answer is slow."""
        if not isinstance(self._model, ServedModel):
            self.act(view)

    def act(self, view: View) -> Key:
        """Return this frame's keys."""
        rules = rules_of(view)
        self._take_answer(view)
        if self._has_question(rules, view, self._timing):
            self._ask(rules, realtime=bool(view.deadline_ns))
            self._take_answer(view)
        return Key(self._key_to_send(rules, view, self._timing))

    def on_game_end(self, outcome: Outcome) -> None:
        """Print the model's latency. Raise SetupError if it never gave a legal answer."""
        if isinstance(self._model, ServedModel):
            self._model.connection.close()
        self._thread.shutdown(wait=False, cancel_futures=True)
        if self._answers and not self._legal_answers:
            raise SetupError(_NO_ANSWER)
        if not self._answers and self._pending and not self._pending.done():
            raise SetupError("The model of tuned-llm gave no answer in a whole game.")
        if self._seconds:
            median, p99 = 1000 * np.percentile(self._seconds, [50, 99])
            shares = "; ".join(f"{name}: {share}" for name, share in self.report_shares().items())
            latency = f"{median:.1f} ms at the median and {p99:.1f} ms at the 99th percentile"
            print(f"tuned-llm: the model took {latency}; {shares}.", flush=True)

    def report_shares(self) -> Mapping[str, Share]:
        """Return how the model played. No key is pressed but those of its answers."""
        return {
            "actions chosen by the model": Share(self._actions, self._actions),
            "answers that named an action": Share(self._legal_answers, self._answers),
            "answers that came in time": Share(self._timely_answers, self._answers),
        }

    def _ask(self, rules: Rules, realtime: bool) -> None:
        began, seed = time.perf_counter(), self.rng.getrandbits(31)
        self._describe(rules, self._timing, self._facts)
        facts = np.frombuffer(self._facts, Facts.dtype)  # type: ignore[call-overload]
        words = words_of(facts, np.array([self._role]), len(self._roles))[0]
        legal = np.array(self._timing.inputs.decision.mask[:], np.uint8)

        def choose() -> int | None:
            choice = self._model.choose(words, legal, self._temperature, seed)
            self._seconds.append(time.perf_counter() - began)
            if self._verbose:
                answer = "nothing legal" if choice is None else ANSWERS[choice].strip()
                print(f"tuned-llm: {text_of(words, vocabulary(self._roles))} {answer}", flush=True)
            return choice

        if realtime:
            self._pending = self._thread.submit(choose)
        else:
            self._pending = Future()
            self._pending.set_result(choose())

    def _take_answer(self, view: View) -> None:
        """Once an answer is due, wait for it until the frame's deadline."""
        timing, pending = self._timing, self._pending
        if pending is None or view.round != timing.round or view.frame < timing.expected.frame:
            return
        if not (pending.done() or wait([pending], max(view.seconds_left, 0)).done):
            return
        # An entry plays on after an error, so a failed request must not leave its question open.
        self._pending, timing.choice = None, WAIT
        choice = pending.result()
        timing.choice = choice or WAIT
        self._answers += 1
        self._legal_answers += choice is not None
        self._timely_answers += view.frame == timing.expected.frame
        self._actions += timing.choice != WAIT

    def _role_named(self, name: str) -> int | None:
        """The first role with this name, or of this character."""
        wanted = f"{name}:".casefold()
        roles = enumerate(self._roles)
        return next((place for place, it in roles if f"{it}:".casefold().startswith(wanted)), None)
