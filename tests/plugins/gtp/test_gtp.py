import shlex
import sys
from pathlib import Path

import pytest

from sparring.core import InputError
from sparring.core.event import Entrant, Event, Limits
from sparring.core.match import Referee
from sparring.core.registry import installed
from sparring.core.turns import unpack_replay
from sparring.plugins.gtp import bot
from sparring.plugins.reversi.rules import PASS

RHINO = Path("/usr/games/gtp-rhino")
# It keeps a board of its own, so a move that it is not told of soon makes it play an illegal one.
ENGINE = """
import sys
board, mode = {}, sys.argv[1]
def turned(colour, x, y):
    found = []
    for dx, dy in [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1)]:
        line = [(x + dx, y + dy)]
        while board.get(line[-1], colour) != colour:
            line.append((line[-1][0] + dx, line[-1][1] + dy))
        found += line[:-1] if line[-1] in board else []
    return found
def place(colour, x, y):
    board.update(dict.fromkeys([(x, y), *turned(colour, x, y)], colour))
print("Welcome!\\n=====")
for line in sys.stdin:
    command, *words = line.split()
    answer = "="
    if command == "boardsize" and words != ["4"]:
        answer = "? unacceptable size"
    elif command == "clear_board":
        board = {(1, 1): "white", (2, 2): "white", (1, 2): "black", (2, 1): "black"}
    elif command == "play" and words[1] == "pass":
        answer = "=" if mode == "told" else "? syntax error"
    elif command == "play":
        place(words[0], ord(words[1][0]) - 97, int(words[1][1]) - 1)
    elif command == "genmove" and mode == "dies":
        break
    elif command == "genmove":
        free = [(x, y) for x in range(4) for y in range(4) if (x, y) not in board]
        x, y = next(it for it in free if turned(words[0], *it))
        place(words[0], x, y)
        answer = "= resign" if mode == "resigns" else f"= {chr(65 + x)}{y + 1}"
    print(answer, end="\\r\\n\\r\\n", flush=True)
"""


def python(*arguments):
    return f"gtp:{shlex.join([Path(sys.executable).as_posix(), '-S', *arguments])}"


@pytest.fixture
def engine(tmp_path):
    (file := tmp_path / "my engine.py").write_text(ENGINE)
    return lambda mode: python(file.as_posix(), mode)


def games_of(name, size, games):
    """Without `plan_event` and `own_code`, so that all is in this process."""
    entrants = tuple(Entrant(it, it, own_code=False) for it in (name, "random"))
    event = Event("reversi", {"size": size}, entrants, ((0, 1),), games, 0, Limits())
    return list(map(Referee(event).play, range(games)))


def check(name):
    player = installed().player(name, "reversi")
    player.bot.check_game(installed().game("reversi"), **player.options)


def assert_all_end_well_with_passes(results):
    assert {it.detail for it in results} == {""}
    assert any(PASS in unpack_replay(it.replay)[0] for it in results)


@pytest.mark.parametrize("mode", ["told", "silent"])
def test_an_engine_plays_whether_or_not_it_takes_passes(engine, mode):
    assert_all_end_well_with_passes(games_of(engine(mode), 4, 10))


@pytest.mark.skipif(not RHINO.exists(), reason="Debian's grhino is not installed")
def test_rhino_plays():
    assert_all_end_well_with_passes(games_of("gtp:gtp-rhino --book=0 -m 1 -e 1 -w 1", 8, 8))


@pytest.mark.parametrize(
    ("mode", "detail"), [("dies", "no answer to 'genmove"), ("resigns", "resign")]
)
def test_an_engine_that_gives_no_move_forfeits(engine, mode, detail):
    (result,) = games_of(engine(mode), 4, 1)
    assert result.culprit == engine(mode)
    assert detail in result.detail


@pytest.mark.parametrize(
    ("name", "message"),
    [("gtp:", "no command line"), ("gtp:no-such-engine", "no program"), (None, "Give a --size")],
)
def test_bad_commands_are_named_before_any_game(engine, name, message):
    with pytest.raises(InputError, match=message):
        check(name or engine("told"))


def test_a_program_that_stays_silent_is_refused(monkeypatch):
    monkeypatch.setattr(bot, "ANSWER_SECONDS", 0.1)
    with pytest.raises(InputError, match="flag to speak GTP"):
        check(python("-c", "input(); input()"))
