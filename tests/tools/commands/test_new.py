"""`sparring new`. The manual's pages install and run the two usual plugins."""

import os
import re
import subprocess
import sys
import tomllib

import pytest
from doc_pages import pretend_to_install

from sparring.tools.cli import main


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("tally_installed")
@pytest.mark.parametrize(("name", "game"), [("My-first_Bot2", "reversi"), ("none", "tally")])
def test_a_new_bots_own_tests_pass(name, game, tmp_path):
    assert main(["new", "bot", name, "--game", game]) == 0
    path = [*pretend_to_install(tmp_path / name, tmp_path / "site"), os.environ["PYTHONPATH"]]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "--sparring-workers=1"],
        cwd=name,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(path)},
        capture_output=True,
        text=True,
    )
    assert re.search(r"\b2 passed in ", done.stdout), done.stdout


@pytest.mark.parametrize("kind", ["bot", "game"])
def test_pip_is_never_asked_for_sparring(kind, tmp_path):
    main(["new", kind, "json"])
    table = tomllib.loads((tmp_path / "json/pyproject.toml").read_text())
    project = table["project"]
    extras = [need for extra in project["optional-dependencies"].values() for need in extra]
    needs = [*table["build-system"]["requires"], *project["dependencies"], *extras]
    assert needs == ["setuptools>=69", "pytest>=8"]
    assert project["entry-points"] == {"sparring": {"json": "sparring_json"}}


@pytest.mark.parametrize("kind", ["bot", "game"])
def test_it_never_overwrites(kind, tmp_path, capsys):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/README.md").write_text("precious")
    (tmp_path / "file").write_text("precious")
    for name in "mine", "file":
        assert main(["new", kind, name]) == 2
        assert "exists: move it" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["precious"] * 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        *((["bot", name], "cannot be a name") for name in ["../up", "a b", "2b", "x" * 31, "a\n"]),
        (["bot", "MCTS"], "A bot called 'MCTS' is installed"),
        (["game", "reversi"], "A game called 'reversi' is installed"),
        (["bot", "fine", "--game", "revesri"], "Did you mean 'reversi'"),
    ],
)
def test_bad_input_writes_nothing(arguments, words, tmp_path, capsys):
    assert main(["new", *arguments]) == 2
    assert words in capsys.readouterr().err
    assert not any(tmp_path.iterdir())
