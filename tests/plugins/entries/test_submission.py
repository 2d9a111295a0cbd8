"""Layouts that public FightingICE repositories and course websites have."""

import io
import zipfile
from pathlib import Path

import pytest
from submissions import bot, written, zipped

from sparring.core import InputError
from sparring.plugins.entries import samples
from sparring.plugins.entries.submission import Submission, submissions_in

PY4J = "class {}:\n    def getInformation(self, frame): pass\n    def processing(self): pass\n"
KICK, MINE = PY4J.format("Kick"), PY4J.format("Mine")


def jar(*names):
    with io.BytesIO() as stream:
        with zipfile.ZipFile(stream, "w") as archive:
            for name in names:
                archive.writestr(name, "")
        return stream.getvalue()


@pytest.fixture(autouse=True)
def _in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("pack", [written, lambda path, it: zipped(path.with_suffix(".ZIP"), it)])
@pytest.mark.parametrize(
    ("members", "ai", "folder"),
    [
        ({"Mine.py": MINE, "Main.py": "from Mine import Mine"}, "Mine.py", "."),
        ({"top/Mine.py": MINE, "__MACOSX/top/Mine.py": KICK}, "top/Mine.py", "top"),
        ({"src/agent.py": MINE, "main.py": "from src.agent import Mine"}, "src/agent.py", "."),
        ({"README": "", "ai/a.py": MINE, "ai/run.py": "from a import Mine"}, "ai/a.py", "ai"),
        ({"README": "", "ai/a.py": f"{MINE}F = 'q.csv'", "ai/q.csv": ""}, "ai/a.py", "ai"),
        ({"a.py": MINE, "env/site-packages/k.py": KICK, ".old/k.py": KICK}, "a.py", "."),
        ({"a.py": MINE, "py4j/__init__.py": KICK, "tests/fake.py": KICK}, "a.py", "."),
        ({"a.py": MINE, "backup/a.py": MINE, "plot.py": "print 'old'"}, "a.py", "."),
        ({"base.py": KICK, "a.py": "from base import Kick\nclass Mine(Kick): pass"}, "a.py", "."),
        ({"Mine.jar": jar("Mine.class"), "lib/lwjgl.jar": jar("a/B.class")}, "Mine.jar", None),
        ({"Mine.jar": (built := jar("Mine.class")), "out/Mine.jar": built}, "Mine.jar", None),
        ({"a.py": MINE, "game/data/ai/MctsAi.jar": jar("MctsAi.class")}, "a.py", "."),
    ],
)
def test_the_one_ai_and_its_working_folder_are_found(pack, members, ai, folder):
    found = Submission(str(pack(Path("alice"), members)))
    assert (found.ai.file, found.ai.name) == (found.root / ai, "Mine")
    assert folder is None or found.working_folder() == found.root / folder


def test_a_sample_counts_only_alone_or_once_it_is_edited(monkeypatch):
    monkeypatch.setitem(samples._FINGERPRINTS, "Kick", samples.fingerprint(KICK.encode()))
    resaved = f"# Sample\n{KICK}".replace("    ", "\t")
    assert Submission(str(written(Path("alice"), {"k.py": resaved}))).ai.name == "Kick"
    assert Submission(str(written(Path("bob"), {"k.py": resaved, "a.py": MINE}))).ai.name == "Mine"
    assert Submission("bob:Kick").ai.name == "Kick"
    with pytest.raises(InputError, match="holds 2 AIs"):
        Submission(str(written(Path("carol"), {"k.py": f"{KICK}    reach = 9", "a.py": MINE})))


def test_a_class_is_not_taken_for_its_own_base():
    members = {"a.py": f"from pyftg.struct import *\n{MINE}", "Old.jar": jar("Old.class")}
    with pytest.raises(InputError, match="holds 2 AIs"):
        Submission(str(written(Path("alice"), members)))


def test_a_zip_may_lie_in_a_folder_of_its_own():
    zipped(Path("Alice_17_assignsubmission_file/bot.zip"), {"a.py": MINE})
    assert Submission("Alice_17_assignsubmission_file").ai.name == "Mine"


def test_each_of_several_ais_can_be_chosen_as_the_error_says():
    members = {"a.py": KICK + MINE, "v2/a.py": bot(), "Old.jar": jar("Old.class")}
    zipped(Path("alice.zip"), members)
    with pytest.raises(InputError, match=r"alice\.zip holds 4 AIs") as caught:
        Submission("alice.zip")
    names = [line.strip().removeprefix("entry:") for line in str(caught.value).splitlines()[2:]]
    assert len({Submission(name).ai for name in names}) == 4


@pytest.mark.parametrize(
    ("members", "choice", "message"),
    [
        ({"notes.txt": ""}, "", "holds no AI"),
        ({"a.py": MINE}, ":Kick", "(?s)holds no AI called Kick.*entry:alice:Mine"),
        ({"a.py": f"{MINE}(", "sample.py": KICK}, "", r"a\.py: SyntaxError"),
        ({"Mine-1.0.jar": jar("Mine.class")}, "", "name the file after its AI's class"),
        ({"FightingICE.jar": jar("Main.class"), "A.java": ""}, "", "(?s)no AI.*built into a jar"),
        (
            {"Mine-1.jar": jar(), "data/ai/MctsAi.jar": jar("MctsAi.class")},
            "",
            "Mine-1.jar: has no",
        ),
        ({"Mine.jar": "text"}, "", r"Mine\.jar: is damaged"),
    ],
)
def test_the_cause_is_named_when_there_is_no_ai(members, choice, message):
    with pytest.raises(InputError, match=message):
        Submission(f"{written(Path('alice'), members)}{choice}")


def test_notes_and_results_are_no_submissions():
    names = "a/b.py", "b.zip", "c.py", "d.rar", "list.xlsx", ".DS_Store", "out/results.sqlite"
    folder = written(Path("class"), dict.fromkeys(names, ""))
    assert [it.name for it in submissions_in(folder)] == ["a", "b.zip", "c.py", "d.rar"]
    with pytest.raises(InputError, match="must be a folder"):
        Submission("class/d.rar")
