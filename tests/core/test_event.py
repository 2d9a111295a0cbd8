"""Names, options and schedules."""

from collections import Counter
from pathlib import Path

import pytest

from sparring.core import InputError
from sparring.core.event import Entrant, derive_seed, plan_event
from sparring.core.match import Referee
from sparring.core.registry import installed
from sparring.core.registry.names import split_file, split_options

pytestmark = pytest.mark.usefixtures("tally_installed")

BOT = """
from sparring.core import Bot
class Mine(Bot):
    def __init__(self, depth: int = 1, name="a", ratio=0.5, keen: bool = False): ...
    def act(self, view): ...
class Unfinished(Bot): ...
class Other: ...
"""


def schedule(bots, **settings):
    event = plan_event("tally", bots, **settings)
    fixtures = map(event.fixture, range(event.total))
    return [(*(each.label for each in it.entrants), it.repeat, it.seed) for it in fixtures]


def test_each_pair_meets_equally_often_in_each_seat():
    games = schedule(["random", "slow", "random"], games=4)
    labels = "random", "slow", "random#2"
    assert Counter(game[:2] for game in games) == {
        (a, b): 2 for a in labels for b in labels if a != b
    }
    assert len({game[3] for game in games}) == 12


def test_more_bots_or_games_or_another_order_change_no_game():
    few = schedule(["random", "slow"], games=3)
    assert set(few) < set(schedule(["untidy", "slow", "random"], games=3))
    assert schedule(["random", "slow"], games=5)[:3] == few
    assert not set(few) & set(schedule(["random", "slow"], games=3, seed=1))


def test_seeds_never_change():
    assert derive_seed(0, "random", "rules", 0) == 159316341707203


@pytest.mark.parametrize(
    ("name", "base", "options"),
    [
        ("mcts", "mcts", {}),
        ("mcts:iterations=23,exploration=1", "mcts", {"iterations": "23", "exploration": "1"}),
        ("java:MctsAi", "java:MctsAi", {}),
        (r"C:\x.py:Coin:model=D:\m.npz", r"C:\x.py:Coin", {"model": r"D:\m.npz"}),
        ("a:moves=1,2,3,url=http://h:80/v1", "a", {"moves": "1,2,3", "url": "http://h:80/v1"}),
    ],
)
def test_names_split_from_their_options(name, base, options):
    assert split_options(name) == (base, options)


def test_a_windows_path_is_a_file():
    assert split_file(r"C:\x.py:Coin") == (Path(r"C:\x.py"), "Coin")


def test_options_take_their_parameters_types(tmp_path):
    (tmp_path / "mine.py").write_text(BOT)
    player = installed().player(
        f"{tmp_path}/mine.py:Mine:depth=3,name=7,ratio=2.5,keen=true", "tally"
    )
    assert player.options == {"depth": 3, "name": "7", "ratio": 2.5, "keen": True}


@pytest.mark.parametrize(
    ("bot", "message"),
    [
        ("slwo", "Unknown tally bot 'slwo'. Did you mean 'slow'"),
        ("mcts", "of plugin 'mcts' does not play tally"),
        ("slow:secnds=1", "Did you mean 'seconds'"),
        ("slow:seconds=soon", "seconds='soon' of slow: Expected `float`"),
        ("faulty", "needs the option 'how'"),
        ("mien.py:Mine", "Did you mean 'mine.py'"),
        ("mine.py", "as in mine.py:Mine"),
        ("mine.py:mine", "Did you mean 'Mine'"),
        ("mine.py:Other", "subclass of sparring.core.Bot"),
        ("mine.py:Unfinished", "define act"),
        ("broken.py:Mine", r'(?s)broken.py", line 1.*No module named'),
        (Entrant("random", "slow"), "2 bots have the label 'random'"),
    ],
)
def test_a_bad_bot_is_named_before_any_game(tmp_path, monkeypatch, bot, message):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(BOT)
    Path("broken.py").write_text("import no_such_library")
    with pytest.raises(InputError, match=message):
        plan_event("tally", ["random", bot])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"games": 0}, "1 to 100,000,000 games"),
        ({"games": 10**9}, "1 to 100,000,000 games"),
        ({"seed": 2**70}, "64 bits"),
        ({"options": {"trns": 1}}, "Did you mean 'turns'"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        plan_event("tally", ["random", "slow"], **settings)


def test_entrants_keep_their_own_neighbours(tmp_path):
    for team in "ab":
        (tmp_path / team).mkdir()
        (tmp_path / team / "helpers.py").write_text(f"TEAM = {team!r}")
        (tmp_path / team / "bot.py").write_text(f"from helpers import TEAM\n{BOT}Mine.team = TEAM")
    names = [f"{tmp_path / team / 'bot.py'}:Mine" for team in "ab"]
    first, again = (plan_event("tally", names) for _ in range(2))
    assert [installed().player(name, "tally").bot.team for name in names] == ["a", "b"]
    assert first == again
    assert first.entrants[0].code != first.entrants[1].code


PROJECT_BOT = """
from __future__ import annotations
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
import my_library.digits
from sparring.core import Bot
if TYPE_CHECKING:
    from nowhere import Something
print("importing")
os.chdir(Path(__file__).parent)

@dataclass(frozen=True)
class Mine(Bot):
    model: Path
    limit: float = 0
    other: Something = None

    def act(self, view):
        return my_library.digits.BEST if self.limit == float("inf") and self.model.name else 0
"""


def test_a_bot_as_people_write_them(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for folder in ("team", "my_library"):
        Path(folder).mkdir()
    Path("team/bot.py").write_text(PROJECT_BOT)
    Path("my_library/__init__.py").touch()
    Path("my_library/digits.py").write_text("BEST = 9")
    bots = [Entrant("a", "team/bot.py:Mine:model=m.npz", {"limit": float("inf")}), "random"]
    event = plan_event("tally", bots)
    assert (Path.cwd(), capsys.readouterr().out) == (tmp_path, "")
    assert Referee(event).play(0).p1_score == 90
    Path("my_library/__init__.py").write_text("# changed")
    assert plan_event("tally", bots).entrants[0].code != event.entrants[0].code
