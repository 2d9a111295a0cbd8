import subprocess
import sys

import pytest

from sparring.plugins.entries.environment import VirtualEnvironment
from sparring.tools.rehearse import file_watch
from sparring.tools.rehearse.file_watch import FileWatch

PYTHON_CODE = """
import os, socket, sqlite3, ssl, subprocess, sys
open("inside", "w").close(), open(os.devnull, "w").close(), os.listdir()
ssl.create_default_context(), sqlite3.connect(":memory:"), socket.gethostname()
open("../far/réad me").close(), open("link").close(), os.listdir("../far/listed")
open("../far/written", "w").close(), os.remove("../far/removed")
os.rename("inside", "../far/moved"), sqlite3.connect("../far/database")
subprocess.run([sys.executable, "-I", "-c", "open('../far/by-child')"], check=True)
try:
    open("../far/absent")
except OSError:
    pass
"""
NATIVE_CODE = """
import ctypes, os, subprocess
ctypes.CDLL(None).fopen(b"../far/linked", b"r")
subprocess.run("cd ../far; cat by-child; mkdir made", shell=True, check=True)
os.mkdir("inside")
"""


def touched(tmp_path, code, needs_strace):
    entry, far = tmp_path / "entry", tmp_path.resolve() / "far"
    entry.mkdir(), (far / "listed").mkdir(parents=True)
    for name in "réad me", "linked", "removed", "by-child":
        (far / name).touch()
    (entry / "link").symlink_to(far / "linked")
    environment = VirtualEnvironment(tmp_path / "environment", sys.executable)
    watch = FileWatch(environment, entry)
    if needs_strace and not watch.prefix:
        pytest.skip("strace cannot run here")
    command = [*watch.prefix, environment.python, "-c", code]
    subprocess.run(command, cwd=entry, env=environment.variables(), check=True, timeout=100)
    return {it.path.removeprefix(str(far))[1:]: it.access for it in watch.outside_files()}


@pytest.mark.parametrize("strace", [False, True])
def test_what_python_code_touches_is_named_and_nothing_else(tmp_path, monkeypatch, strace):
    if not strace:
        monkeypatch.setattr(file_watch, "strace_command", lambda log: [])
    files = touched(tmp_path, PYTHON_CODE, strace)
    assert files.pop("database")
    reads = dict.fromkeys(["réad me", "linked", "listed", "by-child", "absent"], "read")
    assert files == reads | dict.fromkeys(["written", "removed", "moved"], "write")


def test_strace_sees_native_code_and_other_programs(tmp_path):
    files = touched(tmp_path, NATIVE_CODE, needs_strace=True)
    assert files == {"linked": "read", "by-child": "read", "made": "write"}
