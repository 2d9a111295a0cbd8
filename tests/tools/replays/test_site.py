"""The files of `replay site`. test_pages.py opens a site in a browser."""

import shutil
from pathlib import Path

import pytest

from sparring.tools.cli import main

RELEASED = Path(__file__).parents[2] / "stored_files" / "99e7868"


@pytest.fixture(autouse=True)
def _with_old_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "fights", "compare":
        shutil.copytree(RELEASED / name, name)


def site(flags):
    return main(["replay", "site", *flags.split()])


def replays():
    return {file.name for file in Path("site/replays").iterdir()}


def test_results_without_a_report_get_their_games_and_an_update_leaves_no_others():
    assert site("compare --out site") == 0
    assert replays() == {f"{number}.js" for number in range(8)}
    Path("site/replays/notes.js").write_text("mine")
    assert site("fights/results.sqlite --out site") == 0
    assert replays() == {"0.js", "1.js", "notes.js"}
    assert "fightingice: 2 games" in Path("site/index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["index.html", "report.html", "replays/1.js"])
def test_other_files_are_replaced_only_by_force(name, capsys):
    Path("site/replays").mkdir(parents=True)
    Path("site", name).write_text("mine")
    assert site("compare --out site") == 2
    assert "--force" in capsys.readouterr().err
    assert [it.read_text() for it in Path("site").rglob("*.*")] == ["mine"]
    assert site("compare --out site --force") == 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("absent --out site", "no results at absent"),
        ("compare --out compare --force", "a folder of its own"),
        ("compare --out fights/games.csv", "is a file"),
    ],
)
def test_bad_input_names_its_cause(flags, cause, capsys):
    assert site(flags) == 2
    assert cause in capsys.readouterr().err
