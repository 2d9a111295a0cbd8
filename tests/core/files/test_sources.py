"""Which files are a module's own."""

import json
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from sparring.core.files.sources import imports_in, is_library, source_files


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes files into a folder on the path, and forgets the modules afterwards."""

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        monkeypatch.syspath_prepend(tmp_path)

    before = set(sys.modules)
    yield write
    for name in set(sys.modules) - before:
        del sys.modules[name]


def sources(module, folder):
    import_module(module)
    return {file.relative_to(folder).as_posix() for file in source_files(module)}


def test_libraries_are_told_from_the_users_files_beside_them(project, tmp_path):
    installed = ["big/__init__.py", "big/data/table.bin", "single.py", "big-1.dist-info/RECORD"]
    users = ["bot.py", "big/notes.txt", "mine/__init__.py", "mine.egg-info/SOURCES.txt"]
    project(dict.fromkeys(installed + users, "mine/__init__.py"))
    project({"big-1.dist-info/RECORD": "".join(f"{name},,\n" for name in installed)})
    assert [name for name in installed + users if is_library(tmp_path / name)] == installed
    assert is_library(Path(json.__file__))
    assert is_library(Path(np.__file__))
    assert not is_library(tmp_path / "my-packages/bot.py")


def test_an_installed_package_counts_only_for_its_own_modules(project, tmp_path):
    library = {
        "big/__init__.py": "from . import used\ndef rest():\n    from . import unused",
        "big/used.py": "import numpy",
        "big/unused.py": "",
    }
    record = "".join(f"{name},,\n" for name in library)
    project({**library, "big-1.dist-info/RECORD": record, "player.py": "import big.used"})
    assert sources("player", tmp_path) == {"player.py"}
    assert sources("big", tmp_path) == {"big/__init__.py", "big/used.py"}


def test_the_users_modules_are_followed_however_they_are_imported(project, tmp_path):
    files = {
        "brain/__init__.py": "",
        "brain/top.py": "import importlib, pathlib, sys\n"
        "sys.path.append(str(pathlib.Path(__file__).parents[1] / 'lib'))\n"
        "if True:\n    import scoring.deep.rule\n"
        "importlib.import_module('by_name')\n"
        "def later():\n    from . import late\n    from spaced import part\n    import on_path",
        "brain/late.py": "from ... import nothing\nimport lone",
        "scoring/__init__.py": "",
        "scoring/deep/rule.py": "from ..values import *",
        "scoring/values.py": "",
        "spaced/part.py": "",
        "lib/on_path.py": "",
        "by_name.py": "",
        "lone.py": "not Python at all",
    }
    project({**files, "brain/unused.py": "", "unused.py": ""})
    assert sources("brain.top", tmp_path) == set(files)


def test_imports_are_found_around_text_that_looks_like_a_definition():
    source = b'with x:\n    import a\ndef f():\n    import b\n"""import\ndef g(): pass"""'
    assert imports_in(source, "", False) == ["a"]
    assert imports_in(source, "", True) == ["a", "b"]
