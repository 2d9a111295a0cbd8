from pathlib import Path

import pytest

from sparring.core.contracts import seat
from sparring.core.files.local_paths import shortener


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ('File "{here}/team/bot.py", line 6', 'File "team/bot.py", line 6'),
        ("pyftg:{here}/a.py:A:net={here}/n.npz,x=1", "pyftg:a.py:A:net=n.npz,x=1"),
        ("cannot write to {here}", "cannot write to ."),
        ("cannot read {here}/../My Data (2)/n.npz today", "cannot read ../My Data (2)/n.npz today"),
        (f'File "{seat.__file__}"', 'File "sparring/core/contracts/seat.py"'),
        ('File "/home/ada/.venv/lib/python3.12/site-packages/numpy/a.py"', 'File "numpy/a.py"'),
        ('File "/usr/lib/python3.12/json/decoder.py"', 'File "json/decoder.py"'),
        ("No such file: '/home/Ada King/my nets/n.npz'", "No such file: 'n.npz'"),
        ("[PosixPath('/home/ada/a'), '/home/ada/b']", "[PosixPath('a'), 'b']"),
        ("see file:///home/ada/a.html", "see file:a.html"),
        (r'File "C:\Users\Ada King\bot.py", line 1', 'File "bot.py", line 1'),
        (r"No such file: 'C:\\Users\\ada\\n.npz'", "No such file: 'n.npz'"),
        (r"C:\Users\Ada King\bot.py:Bot lost to D:/bots/b.py:B", "bot.py:Bot lost to b.py:B"),
        (r"at \\server\ada\n.npz", "at n.npz"),
        (f"in '{Path.home() / 'a' / 'b.py'}'", "in 'b.py'"),
    ],
)
def test_absolute_paths_become_relative(text, short, tmp_path, monkeypatch):
    (tmp_path / "My Data (2)").mkdir()
    (tmp_path / "my bots").mkdir()
    monkeypatch.chdir(tmp_path / "my bots")
    assert shortener()(text.replace("{here}", Path.cwd().as_posix())) == short


@pytest.mark.parametrize(
    "text",
    ["http://localhost:8080/v1/chat", "f(a)/b/c + 1/2/3", "</pre></b>", "../a/b.py:B", r"'a\n\tb'"],
)
def test_other_text_is_left_alone(text):
    assert shortener()(text) == text


def test_labels_stay_distinct():
    labels = ["/home/ada/old/src/bot.py:B", "/home/ada/new/src/bot.py:B", "/home/ada/c.py:C"]
    short = ["old/src/bot.py:B", "new/src/bot.py:B", "c.py:C"]
    assert list(map(shortener(labels), labels)) == short
