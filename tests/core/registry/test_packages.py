"""Bots inside packages."""

import sys
from pathlib import Path

import pytest

from sparring.core import InputError
from sparring.core.registry import files_of, installed, names
from sparring.tools.export.bundle import Bundle

BOT = "\nfrom sparring.core import Bot\nclass Player(Bot):\n    def act(self, view): return WORD\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Writes a bot that has one import, and the other files, and returns the player."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(names, "_bot_folders", [])

    def write_and_load(bot, line, files):
        for name, text in {bot: line + BOT, **files}.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)
        return installed().player(f"{bot}:Player", "reversi")

    yield write_and_load
    for name, module in list(sys.modules.items()):
        if str(tmp_path) in repr(module) or name.partition(".")[0] == "team":
            del sys.modules[name]


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize(
    ("bot", "line"),
    [
        ("team/bot.py", "from .words import WORD"),
        ("team/bot.py", "from team.words import WORD"),
        ("team/bot.py", "from words import WORD"),
        ("team/inner/bot.py", "from ..words import WORD"),
        ("team/inner/bot.py", "import team.words; WORD = team.words.WORD"),
        ("random/bot.py", "from .words import WORD"),
        ("team-v1.2/bot.py", "from .words import WORD"),
    ],
)
def test_a_bot_imports_from_its_package(load, bot, line, marked):
    top = Path("project", Path(bot).parts[0])
    markers = {top / "__init__.py": "", Path("project", bot).with_name("__init__.py"): ""}
    files = {top / "words.py": "WORD = 1", **(markers if marked else {})}
    player = load(f"project/{bot}", line, files)
    assert player.bot().act(None) == 1
    assert (top / "words.py").absolute() in files_of(player)


def test_two_packages_of_one_name_stay_apart(load):
    for side in "red", "blue":
        files = {f"{side}/team/__init__.py": "", f"{side}/team/words.py": f"WORD = {side!r}"}
        player = load(f"{side}/team/bot.py", "from .words import WORD", files)
        assert player.bot().act(None) == side


def test_a_package_runs_only_for_a_file_that_refers_to_it(load):
    files = {"team/__init__.py": "import nowhere"}
    assert load("team/alone.py", "WORD = 1", files).bot().act(None) == 1
    with pytest.raises(InputError, match=r"(?s)bot.py cannot be imported.*__init__.py.*'nowhere'"):
        load("team/bot.py", "from . import WORD", files)


def test_an_export_keeps_the_packages_name_and_leaves_out_its_other_files(load):
    files = {"p/team/__init__.py": "", "p/team/words.py": "WORD = 1", "p/team/notes.txt": ""}
    bundle = Bundle(load("p/team/bot.py", "from team.words import WORD", files), [], [])
    assert bundle.bot == "bot/p/team/bot.py:Player"
    assert {it.name for it in bundle.files} == {"__init__.py", "words.py", "bot.py"}
