import pytest

from sparring.plugins.ai_classes import ai_classes

PY4J = "    def getInformation(self, frame): pass\n    def processing(self): pass\n"
PROCESSING = "    def processing(self): pass\n"
ENTRY = "from sparring.fightingice.engines.entry"


@pytest.mark.parametrize(
    ("source", "style"),
    [
        (f"class A(object):\n{PY4J}", "py4j"),
        (f"from pyftg import AIInterface\nclass A(AIInterface):\n{PROCESSING}", "pyftg"),
        (f"import pyftg as p\nclass A(p.AIInterface):\n{PROCESSING}", "pyftg"),
        (f"class A:\n    def get_information(self, a, b): pass\n{PROCESSING}", "pyftg"),
        ("from sparring.core import Bot\nclass A(Bot): pass", "sparring"),
        ("from sparring.core import *\nif True:\n    class A(Bot): pass", "sparring"),
        ("from sparring.bots.mcts.bot import Mcts\nclass A(Mcts): pass", "sparring"),
        (f"{ENTRY}.py4j_entry import Py4jEntry as _I\nclass A(_I): pass", "py4j"),
        (f"{ENTRY}.pyftg_entry import PyftgEntry as _I\nclass A(_I): pass", "pyftg"),
        ("from discord import Bot\nclass A(Bot): pass", None),
        (f"class A(A):\n{PROCESSING}", None),
    ],
)
def test_each_style_is_told_without_running_the_file(tmp_path, source, style):
    (file := tmp_path / "a.py").write_text(f"raise SystemExit\n{source}")
    assert [(it.name, it.style) for it in ai_classes(file)] == ([("A", style)] if style else [])


@pytest.mark.parametrize("module", [".base", "base", "team.base", "team"])
def test_bases_are_followed_into_other_files(tmp_path, module):
    (team := tmp_path / "team").mkdir()
    (team / "__init__.py").write_text("from .base import Base")
    (team / "base.py").write_text(f"class Base:\n{PY4J}")
    (team / "a.py").write_text(f"from {module} import Base\nclass A(Base): pass")
    [found] = ai_classes(team / "a.py")
    assert found.bot_name == f"py4j:{team / 'a.py'}:A"
    assert found.ancestors == {"Base"}
