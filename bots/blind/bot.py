"""`blind` as a bot."""

from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from sparring.bots.blind.beam import Beam
from sparring.bots.blind.search import Searcher, next_keys
from sparring.bots.blind.tracker import Tracker
from sparring.bots.blind.weights import SHIPPED, weights_for
from sparring.bots.champion import Advisor
from sparring.bots.common.action_space import InputState
from sparring.core import GameInfo, Round
from sparring.core.jit import entry_point
from sparring.core.rng import Rng
from sparring.fightingice import BlindBot, BlindView, Key, Rules, sounds_of


class Blind(BlindBot):
    """Follows the fight by its sound alone, and searches with the champion's networks."""

    def __init__(
        self,
        weights: Path | None = None,
        champion: Path | None = None,
        guesses: Annotated[int, Meta(ge=0, le=10_000)] = 16,
        caution: Annotated[float, Meta(ge=0, le=10_000)] = 100,
        deaf: bool = False,
    ) -> None:
        """`champion` is a file from `train champion`. `deaf` gives it silence, as a control."""
        self._weights, self._champion, self._deaf = weights, champion, deaf
        self._searcher = Searcher(
            guesses=guesses, caution=caution, rng=Rng(self.rng.getrandbits(64))
        )

    @classmethod
    def check_game(cls, game: Any, **options: Any) -> None:
        """Read the weights now, so that wrong or damaged ones are an error and not a forfeit."""
        weights_for(game.sounds, options.get("weights"))
        Advisor.file(options.get("champion"))

    @classmethod
    def files(cls, **options: Any) -> list[Path]:
        """Return the weights files that these options select."""
        own = [Path(options["weights"])] if options.get("weights") else SHIPPED
        return [*own, Advisor.file(options.get("champion"))]

    def on_game_start(self, info: GameInfo) -> None:
        """Prepare to hear this game's sounds, and compile if need be."""
        self._rules, sounds = info.rules, sounds_of(info.rules)
        self.tracker = Tracker(info.rules, sounds, weights_for(sounds, self._weights))
        self._advisor = Advisor(weights=self._champion)  # the searcher points into it
        self._searcher.policy, self._searcher.critic = (
            self._advisor.teacher(),
            self._advisor.critic(),
        )
        self._next_keys = entry_point(next_keys, Rules, BlindView, Beam, Searcher)

    def act(self, view: BlindView) -> Key:
        """Follow the frame that was heard, and answer with keys."""
        if self._deaf:
            view.stereo[:] = 0
        self.tracker.follow(view)
        return Key(self._next_keys(self._rules, view, self.tracker.beam, self._searcher))

    def on_round_end(self, result: Round) -> None:
        """Drop the keys that were still to be sent."""
        self._searcher.inputs = InputState()

    def warm_up(self, view: BlindView) -> None:
        """Run everything once."""
        self.act(view)
