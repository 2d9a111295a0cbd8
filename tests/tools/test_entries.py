"""A folder of submissions, from the command line."""

import csv
import json
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from submissions import bot, written, zipped
from wheels import serve_wheels

from sparring.core import InputError
from sparring.core.files import cache_folder
from sparring.core.registry import installed
from sparring.core.tournaments.event_files import EventFile
from sparring.tools.cli import main
from sparring.tools.entries import entrants_in

FIRST, LAST = "view.legal_actions[0]", "view.legal_actions[-1]"
NEEDS = "import tiny, importlib.metadata as it; assert it.version('tiny') == '{}'"
WHEELS = "tiny-0.9-cp27-cp27m-any", "tiny-1.0-py3-none-any", "tiny-2.0-py3-none-any"
CAUSES = {
    "escapes": "outside its folder",
    "exits": "ended the process",
    "missing": "requirements.txt does not install",
    "raises": "ZeroDivisionError",
    "two": "two.zip:Other",
}


@pytest.fixture(autouse=True)
def _in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def mixed(tmp_path, monkeypatch):
    pytest.importorskip("uv")
    (cache := tmp_path / "the cache").mkdir()
    with suppress(OSError):  # it only saves compiling
        (cache / "numba").symlink_to(cache_folder().absolute() / "numba")
    monkeypatch.setenv("SPARRING_CACHE", str(cache))
    serve_wheels(tmp_path / "wheels", monkeypatch, *WHEELS)
    folder = Path("class")
    # The first is too old. Neither of the others may be fetched, and the folder has neither.
    needs = "tiny==0.9\r\nsparring\r\npyftg==2.2b1\r\n".encode("utf-16")
    zipped(
        folder / "old.zip",
        {"old/a.py": bot(before=NEEDS.format("1.0")), "old/requirements.txt": needs},
    )
    written(
        folder / "new", {"a.py": bot(before=NEEDS.format("2.0")), "Requirements.txt": "tiny>=2"}
    )
    reads = bot("view.legal_actions[int(open('place.txt').read())]")
    zipped(folder / "reads.zip", {"a.py": reads, "place.txt": "0", "requirements.txt": "numpy"})
    zipped(folder / "escapes.zip", {"../a.py": bot()})
    zipped(folder / "exits.zip", {"a.py": bot(before="import os; os._exit(0)")})
    zipped(folder / "missing.zip", {"a.py": bot(), "requirements.txt": "tiny==3"})
    zipped(folder / "raises.zip", {"a.py": bot("1 // 0")})
    zipped(folder / "two.zip", {"a.py": bot() + bot(name="Other")})


def run(capsys, command, code=0):
    assert main([*command.split(), "--game", "reversi", "--size", "4", "--workers", "1"]) == code
    return capsys.readouterr()


def tournament(capsys, flags="", out="out", code=0):
    return run(capsys, f"tournament --entries class --games 2 --out {out} {flags}", code)


def test_a_mixed_folder_is_checked_and_then_becomes_a_report(mixed, capsys):
    printed = run(capsys, "check --entries class entry:class/two.zip:Other --json", 1)
    failed = {
        report["subject"]: it["check"]
        for report in json.loads(printed.out)
        for it in report["findings"]
        if it["result"] == "failed"
    }
    unloaded = dict.fromkeys(["escapes", "exits", "missing"], "loading")
    assert failed == unloaded | {"raises": "playing"}
    assert "old.zip pins versions too old for this Python, and gets tiny==1.0" in printed.err
    assert printed.err.count("runs its code") == 1
    assert printed.err.index("runs its code") < printed.err.index("Installing the")
    assert sum(map(Path.is_dir, Path("the cache/environments").iterdir())) == 2

    shutil.rmtree("class/new")
    for wheel in Path("wheels").glob("*.whl"):  # the environments are kept
        wheel.unlink()
    summary = json.loads(tournament(capsys, "--json").out)
    assert {it["label"] for it in summary["standings"]} == {"reads", "old"}
    assert (summary["games"], summary["faults"]) == (2, [])
    page = Path("out/report.html").read_text()
    assert summary["left_out"].keys() == CAUSES.keys()
    assert all(it in summary["left_out"][label] and it in page for label, it in CAUSES.items())
    with pytest.raises(InputError, match="needs libraries of its own"):
        installed().player("entry:class/old.zip", "reversi")


def test_check_names_an_entry_that_is_too_slow(capsys):
    written(
        Path("class"),
        {"a.py": bot(), "b.py": bot(f"time.sleep(0.06) or {FIRST}", before="import time")},
    )
    rows = run(capsys, "check --entries class --frame-ms 50", 1).out.splitlines()
    assert [row.split()[:4] for row in rows[2:4]] == [
        ["a", "yes", "yes", "yes"],
        ["b", "yes", "yes", "NO"],
    ]


def test_an_event_grows_to_what_it_would_have_been_from_the_start(capsys):
    def rows(file):
        return list(csv.DictReader(Path(file).read_text().splitlines()))

    written(Path("class"), {"carol/a.py": bot(), "dave.py": bot(FIRST)})
    zipped(Path("class/bob.zip"), {"a.py": bot(FIRST)})
    tournament(capsys)
    zipped(Path("class/alice.zip"), {"a.py": bot()})
    assert "has 6 of the 12 games" in tournament(capsys).err

    Path("class/dave.py").unlink()
    zipped(Path("class/bob.zip"), {"a.py": bot(LAST)})
    assert "--replace bob" in tournament(capsys, code=2).err
    printed = tournament(capsys, "--replace bob")
    assert "has 2 of the 6 games" in printed.err
    assert "withdrawn.csv: dave" in printed.out
    assert len(rows("out/withdrawn.csv")) == 10

    tournament(capsys, out="fresh")
    assert Path("out/games.csv").read_bytes() == Path("fresh/games.csv").read_bytes()

    written(Path("class/carol"), {"a.py": bot(before="raise SystemExit")})
    assert "carol is left out" in tournament(capsys).out
    assert len(rows("out/games.csv")) == 2


def test_paths_in_an_event_file_start_from_its_folder():
    event = 'entries = "class"\nbots = [{ bot = "entry:class/b:Other", label = "B" }]'
    club = written(Path("club"), {"class/a.py": "", "class/b/b.py": "", "event.toml": event})
    file, folder = EventFile(club / "event.toml"), club.resolve() / "class"
    entrants, others = entrants_in(file.entries, file.tournament("reversi").bots)
    assert [(it.label, it.bot) for it in entrants + others] == [
        ("a", f"entry:{club / 'class/a.py'}"),
        ("B", f"entry:{folder / 'b'}:Other"),
    ]


def test_bad_input_stops_before_any_game(capsys):
    Path("class/empty").mkdir(parents=True)
    for flags, message in {
        "--entries nowhere": "no folder nowhere",
        "--entries class/empty": "must hold 1 to",
        "--entries class": "empty holds no AI",
        "--entries class --hp 6": "option of reversi",
        "--entries class --cluster nowhere.json": "leave out --cluster",
        "--bots entry:class/emtpy random": "Did you mean",
        "--bots random greedy --replace gredy": "Did you mean 'greedy'",
    }.items():
        assert message in run(capsys, f"tournament {flags}", 2).err
    assert not Path("results").exists()
