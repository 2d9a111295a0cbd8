"""Files that commit 99e7868 wrote must always open whole.

Never write them again: if one stops opening, its format needs a migration. `contents.json` holds
what that commit's own readers got from each, with a hash in place of each array and replay.
"""

import hashlib
import json
import shutil
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np
import pytest

from sparring.bots.action_sequence.archive import read_archive
from sparring.bots.action_sequence.documents import read_document
from sparring.bots.action_sequence.evolve import CHECKPOINT, EvolutionCheckpoint
from sparring.bots.champion.training.checkpoint import load_checkpoint
from sparring.bots.champion.weights import load_weights
from sparring.bots.entertainer.weights import load_network
from sparring.bots.td_entertainer.model import ValueTable
from sparring.core.registry import installed
from sparring.core.regression.recordings import read_recording
from sparring.core.regression.suite import read_suite
from sparring.core.store import read_store, write_store
from sparring.core.store.games_csv import write_games_csv
from sparring.core.tournaments.event_files import EventFile
from sparring.fightingice.networks import read_network
from sparring.tools.cli import main

FILES = Path(__file__).with_name("99e7868")
CONTENTS = json.loads((FILES / "contents.json").read_text(encoding="utf-8"))
FINISHED = ["fights", "forfeits", "compare", "play"]


def digest(data):
    return hashlib.sha256(data).hexdigest()[:16]


def plain(value):
    """As JSON holds it."""
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.shape} {digest(value.tobytes())}"
    if isinstance(value, bytes):
        return digest(value)
    if isinstance(value, dict):
        return {name: plain(it) for name, it in value.items()}
    if isinstance(value, list | tuple):
        return [plain(it) for it in value]
    return json.loads(msgspec.json.encode(value))


def lines(texts):
    return [len(texts), "\n".join(texts).encode()]


def results(path):
    with read_store(path) as store:
        event, games = store.event, list(store.results())
    with closing(installed().game(event.game, event.settings)) as game:
        steps = [lines([*game.playthrough(it.replay)]) for it in games if it.replay]
    # The settings hold whole character tables.
    settings = json.dumps(event.settings, sort_keys=True).encode()
    return {
        "event": msgspec.to_builtins(event) | {"settings": settings},
        "games": [it._asdict() for it in games],
        "playthroughs": steps,
    }


def weights(loaded):
    return {"policy": loaded.policy, "value": loaded.value}


def checkpoint(path):
    state = load_checkpoint(path, CONTENTS[path.name]["identity"])
    return {
        "identity": state.identity,
        "weights": weights(state.weights),
        "moments": state.moments,
        "rivals": [[it.kind, weights(it.weights), it.win_rate] for it in state.league.snapshots],
        "history": state.history,
    }


def event_file(path):
    file = EventFile(path)
    return {"game": file.game, "out": file.out.name, "tournament": file.tournament(file.game)}


READERS = {
    **dict.fromkeys([*FINISHED, "killed"], results),
    "event.toml": event_file,
    "suite.toml": read_suite,
    "recordings/suite/fight.txt.xz": lambda path: lines(read_recording(path)),
    "recordings/suite/small-board.350b7d.txt.xz": lambda path: lines(read_recording(path)),
    "archive.json": read_archive,
    "unfinished.json.checkpoint": lambda path: read_document(path, CHECKPOINT, EvolutionCheckpoint),
    "champion.npz": lambda path: weights(load_weights(path)),
    "champion.npz.checkpoint": checkpoint,
    "entertainer.npz": lambda path: np.asarray(load_network(path, 6).weights),
    "td-entertainer.npz": lambda path: vars(ValueTable.load(path)),
    "network.npz": lambda path: vars(read_network(path)),
}


def assert_holds(found, expected, where):
    """They must be equal, except that later releases may add fields."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_holds(found[name], value, f"{where}.{name}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for index, value in enumerate(expected):
            assert_holds(found[index], value, f"{where}[{index}]")
    else:
        assert found == expected, where


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "copy"))


@pytest.mark.parametrize("name", CONTENTS)
def test_it_opens_whole(name):
    assert_holds(plain(READERS[name](Path(name))), CONTENTS[name], name)


@pytest.mark.parametrize("folder", FINISHED)
def test_the_database_gives_the_same_csv(folder):
    with read_store(Path(folder)) as store:
        write_games_csv(store, Path("again.csv"))
    assert Path("again.csv").read_bytes() == Path(folder, "games.csv").read_bytes()


@pytest.mark.parametrize("folder", [FILES / "forfeits", FILES.with_name("420d5df") / "club"])
def test_a_bot_can_leave_an_older_database_and_come_back(folder):
    """These are at versions 1 and 2."""
    copy = shutil.copytree(folder, Path("older"))
    with read_store(copy) as store:
        event, games = store.event, list(store.results())
    smaller = msgspec.structs.replace(event, entrants=event.entrants[:2], pairs=((0, 1),))
    with write_store(copy, smaller, grow=True) as store:
        assert store.withdrawn() == [event.entrants[2].label]
        assert len(store) == event.games
    with write_store(copy, event, grow=True) as store:
        assert list(store.results()) == games
        write_games_csv(store, Path("again.csv"))
    assert Path("again.csv").read_bytes() == (folder / "games.csv").read_bytes()


@pytest.mark.parametrize("folder", [*FINISHED, "killed"])
def test_replays_are_verified_and_shown(folder, capsys):
    assert main(["replay", "verify", folder, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["steps"] > 0
    assert main(["replay", "view", folder, "--out", "game.html"]) == 0
    assert CONTENTS[folder]["games"][0]["p1"] in Path("game.html").read_text(encoding="utf-8")


def test_closeness_gives_the_same_figures(capsys):
    assert main(["closeness", "play", "compare", "forfeits", "--json"]) == 0
    expected = json.loads(Path("closeness.json").read_text(encoding="utf-8"))
    found = json.loads(capsys.readouterr().out)
    for line, old in zip(found, expected, strict=True):
        if old["forfeits"]:  # their moves were timed too, and no longer are
            assert line["think_ms"]["calls"] <= old.pop("think_ms")["calls"]
    assert [it["think_ms"]["calls"] for it in found if it["player"] == "Ada"] == [6, 6, 0]
    assert_holds(found, expected, "closeness")


def test_matches_go_as_they_were_recorded(capsys):
    assert main(["regress", "suite.toml", "--workers", "1"]) == 0
    assert "2 passed" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("folder", "command"),
    [
        ("fights", "tournament event.toml"),
        ("fights", "tournament event.toml --games 4"),
        ("compare", "compare greedy random --game reversi --size 4 --max-games 8 --out compare"),
    ],
)
def test_games_of_other_code_are_neither_lost_nor_mixed(folder, command, capsys):
    assert main(command.split()) == 2
    assert "when sparring is upgraded. Choose a new --out folder" in capsys.readouterr().err
    for file in (FILES / folder).iterdir():
        assert Path(folder, file.name).read_bytes() == file.read_bytes()
