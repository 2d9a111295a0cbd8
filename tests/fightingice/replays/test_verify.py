"""`replay verify`, on the engine's files and on ours."""

import json
import shutil
import sqlite3
import struct
from contextlib import closing
from functools import partial
from operator import attrgetter
from random import Random

import numpy as np
import pytest
from fights import held_keys, play_bots, play_keys, terms_of

from sparring.bots.baselines.random_fighter import RandomFighter
from sparring.bots.baselines.rule_fighter import RuleFighter
from sparring.core import InputError
from sparring.core.event import plan_event
from sparring.core.match import Referee
from sparring.core.store import write_store
from sparring.fightingice import Simulation
from sparring.fightingice.characters.roster import OWN_CHARACTERS
from sparring.fightingice.replays.dat import read_dat
from sparring.fightingice.replays.stored import pack_replay, unpack_replay
from sparring.fightingice.rules.frame_log import Moment
from sparring.tools.cli import main


@pytest.fixture
def verify(capsys):
    def run(*arguments):
        code = main(["replay", "verify", *map(str, arguments), "--json"])
        out, error = capsys.readouterr()
        return code, json.loads(out)[0] if out else error

    return run


@pytest.mark.parametrize(
    ("name", "rules", "frames", "difference", "note"),
    [
        ("4.5-complete", "4.5", 5205, None, None),
        ("4.5-interrupted", "4.5", 4026, None, "Round 2 is unfinished"),
        ("7.0-complete", "4.5", 5267, None, None),
        ("7.0-long-idle", "4.5", 3169, None, "Round 1 is unfinished"),
        ("7.1-lud-garnet", "7.1", 10800, None, None),
        ("7.1-lud-garnet", "4.5", 0, "round 1, frame 0: P2 x", "--rules 7.1"),
        ("4.30-other-tables", "4.5", 92, "round 1, frame 92: P1 hp", "other character tables"),
    ],
)
def test_the_engines_replays(shared, verify, name, rules, frames, difference, note):
    folder = shared / "fightingice"
    file = folder / f"replays/{name}.dat"
    code, report = verify(file, "--data", folder / "characters", "--rules", rules)
    assert (code, report["steps"]) == (1 if difference else 0, frames)
    assert report["difference"].startswith(difference) if difference else report["agrees"]
    assert note in report["note"] if note else report["note"] is None


@pytest.fixture
def results(tmp_path):
    event = plan_event("fightingice", ["rules", "random"], options={"rules": "7.1"})
    with write_store(tmp_path / "out", event) as store:
        store.add(map(Referee(event).play, range(2)))
    return tmp_path / "out"


def test_our_results_verify_with_nothing_else(results, verify):
    code, report = verify(results)
    with closing(sqlite3.connect(results / "results.sqlite")) as database:
        assert (code, (report["steps"],)) == (0, *database.execute("SELECT sum(steps) FROM games"))


def test_the_other_rule_set_is_suggested(results, verify):
    code, report = verify(results, "--rules", "4.5")
    assert (code, report["note"]) == (1, "It agrees under the other rules: --rules 7.1.")


def test_changed_tables_are_found(results, verify, tmp_path):
    table = shutil.copytree(OWN_CHARACTERS, tmp_path / "data") / "KESTREL/Motion.csv"
    table.write_text(table.read_text().replace("\nDASH,24,13", "\nDASH,24,14"))
    code, report = verify(results, "--data", tmp_path / "data")
    assert code == 1
    assert report["difference"].startswith("game 0, round 1, frame 30: P2 x is ")


@pytest.mark.parametrize("content", [b"", b"just some text, and no replay at all" * 9, bytes(30)])
def test_other_files_are_refused(verify, tmp_path, content):
    (tmp_path / "x.dat").write_bytes(content)
    code, error = verify(tmp_path / "x.dat")
    assert code == 2
    assert "x.dat" in error


def test_a_dat_file_cut_in_mid_frame_keeps_its_whole_frames(shared, tmp_path):
    whole = (shared / "fightingice/replays/4.5-complete.dat").read_bytes()
    (tmp_path / "cut.dat").write_bytes(whole[: 24 + 40 * 100 + 7])
    recording = read_dat(tmp_path / "cut.dat", "4.5", shared / "fightingice/characters")
    assert [len(each.keys) for each in recording.rounds] == [100]


def dat_of(terms, logs, indexes=(-1, -1)):
    """A replay file as the engine writes it."""
    seats = zip(terms.hp, indexes, strict=True)
    header = [word for hp, index in seats for word in ((-1, hp, index) if hp else (index,))]
    fields = "facing_right", "remaining", "action", "hp", "energy", "x", "y", "key"
    rows = np.concatenate(logs).ravel()[list(fields)].tolist()
    records = (struct.pack(">3B4iB", *(it % 256 for it in row[:3]), *row[3:]) for row in rows)
    return struct.pack(f">{len(header)}i", *header) + b"".join(records)


def rounds_of(terms, frames, keys):
    """Three rounds, stepped one frame at a time, with no limit but `frames` and a knockout."""
    logs = []
    for _ in range(3):
        simulation, rows = Simulation.new_round(terms.rules()), []
        for pair in zip(keys(frames), keys(frames), strict=True):
            play_keys(simulation, *pair)
            fighters = simulation.fight.fighters
            rows.append(
                [(it.pad.held, *attrgetter(*Moment.dtype.names[1:])(it)) for it in fighters]
            )
            if any(terms.hp) and min(it.hp for it in fighters) <= 0:
                break
        logs.append(np.array(rows, Moment.dtype))
    return logs


@pytest.mark.parametrize(("frames", "hp"), [(600, 400), (3700, 0), (3700, 60)])
@pytest.mark.parametrize("play", ["at random", "not at all", "the same kicks"])
def test_rounds_of_any_length_are_found(verify, tmp_path, frames, hp, play):
    keys = {
        "at random": partial(held_keys, Random(frames)),
        "not at all": lambda count: [0] * count,
        "the same kicks": lambda count: [frame % 50 == 9 for frame in range(count)],
    }[play]
    terms = terms_of("KESTREL", "KESTREL", hp=(hp, hp))
    logs = rounds_of(terms, frames, keys)
    (file := tmp_path / "x.dat").write_bytes(dat_of(terms, logs))
    code, report = verify(file, "--character", "KESTREL")
    assert (code, report["steps"], report["note"]) == (0, sum(map(len, logs)), None)
    assert len(read_dat(file, "4.5", None, ["KESTREL"]).rounds) == 3


def test_a_folder_is_summed_up_past_its_bad_files(results, tmp_path, capsys):
    terms = terms_of(rounds=1, hp=(20, 20))
    good = dat_of(terms, play_bots(RuleFighter, RandomFighter, terms)[0])
    (tmp_path / "inner").mkdir()
    files = {
        "a.dat": good,
        "b.dat": b"",
        "inner/c.DAT": good[:30] + b"\1" + good[31:],
        "d.txt": b"",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert main(["replay", "verify", str(tmp_path), "--character", "KESTREL", "BASALT"]) == 1
    a, b, c, stored, total = capsys.readouterr().out.splitlines()
    assert ("agree" in a, "is empty" in b, "differs" in c, "Games checked: 2" in stored) == (1,) * 4
    assert total.startswith("Of 4 files, 2 agree, 1 differ and 1 cannot be read.")
    assert main(["replay", "verify", str(tmp_path / "a.dat"), str(results)]) == 2
    assert "does not name P1's character" in capsys.readouterr().out


def test_a_packed_replay_keeps_every_key_and_every_hit():
    terms = terms_of(rounds=2)
    logs, _ = play_bots(RuleFighter, RandomFighter, terms)
    packed = pack_replay(terms, logs)
    names, rounds = unpack_replay(packed)
    assert names == ("KESTREL", "BASALT")
    for log, recorded in zip(logs, rounds, strict=True):
        assert np.array_equal(recorded.keys, log["key"])
        assert set(recorded.moments["hp"].flat) == set(log["hp"].flat)
    with pytest.raises(InputError, match="damaged"):
        unpack_replay(packed[:-50])
    with pytest.raises(InputError, match="format 2: upgrade"):
        unpack_replay(b"\2" + packed[1:])
