"""The manual works: its examples run, what it names exists, and its API page is current.

A page's blocks run from top to bottom in one empty folder. Each Python block is a script of its
own. A bot class that it defines then plays a short game in each seat, a game class is played, and a
test function is run by pytest. A comment on the line above a block changes that:

    <!-- skip: needs SLURM -->   Not run, for this reason. Python must still compile.
    <!-- needs: torch, java -->  Run only where these modules, or the engine 4.5 (`java`), exist.
    <!-- file: my_bot.py -->     Saved, in any language, for later blocks. Python is also imported.
    <!-- continue -->            Goes on with the names of the Python block before it.
    <!-- game: reversi -->       What its bots play, or `none`. Without this they play Reversi if
                                 the block names that or `core.turns`, and FightingICE otherwise.
    <!-- run -->                 A shell block is really run, not just parsed. Its lines may start
                                 with sparring, python, pytest, cd or `pip install -e`.

Several may share a comment: `<!-- file: train.py; needs: torch -->`. For one page, run
`pytest tests/test_docs.py -k first-bot`.
"""

import pkgutil
import re
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import doc_pages
import pytest
from doc_pages import Page

from sparring.core import InputError
from sparring.tools import cli

ROOT = Path(__file__).parents[1]
PAGES = [Page(path) for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]]
# Not the header of a stored format, such as `sparring playthrough 1`.
COMMAND_IN_TEXT = re.compile(r"sparring (?!\w+ \d+$)([a-z][\w .:=/-]*)(?![^ ])")
SOURCE_PATH = re.compile(r"(core|fightingice|plugins|bots|tools)/[\w./]*")
DOTTED_NAME = re.compile(r"sparring(\.\w+){2,}")


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.path.stem)


def run_blocks(page, folder):
    command = [sys.executable, doc_pages.__file__, page.path]
    done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace", timeout=550)
    printed = done.stdout + done.stderr
    return printed if done.returncode or " forfeited " in printed else ""


def broken_links(page):
    for link in page.links:
        url = urlsplit(link)
        target = page.path.parent / unquote(url.path) if url.path else page.path
        if url.scheme:
            continue
        has_anchor = url.fragment and target.suffix == ".md"
        if not target.exists() or (has_anchor and url.fragment not in Page(target).anchors):
            yield link


class Parsed(Exception):
    pass


@pytest.fixture
def bad_commands(monkeypatch, capsys):
    """Lists a page's commands that do not parse. Those in running text may leave out arguments."""
    parse = cli._parse

    def only_parse(parser, arguments):
        parse(parser, arguments)
        raise Parsed

    def objection(words, whole):
        try:
            cli._run(cli.commands, "sparring", words)
        except Parsed:
            return None
        except InputError as error:
            return str(error)
        except SystemExit as stop:
            return capsys.readouterr().err.splitlines()[-1] if stop.code and whole else None

    def find(page):
        lines = [
            (words[1:], True)
            for block in page.blocks
            if "run" not in block.marks
            for words in block.commands
            if words[0] == "sparring" or words[0].endswith("/sparring")
        ]
        spans = (COMMAND_IN_TEXT.match(each) for each in page.spans)
        lines += [(span[1].split(), False) for span in spans if span]
        return [f"{' '.join(line[0])}: {why}" for line in lines if (why := objection(*line))]

    monkeypatch.setattr(cli, "_parse", only_parse)
    return find


@each_of([page for page in PAGES if any(block.acts for block in page.blocks)])
def test_blocks_run(page, tmp_path):
    if failure := run_blocks(page, tmp_path):
        pytest.fail(failure, pytrace=False)


@each_of(PAGES)
def test_links_resolve(page):
    assert list(broken_links(page)) == []


@each_of(PAGES)
def test_command_lines_parse(page, bad_commands):
    assert bad_commands(page) == []


def test_source_paths_exist():
    paths = {span for page in PAGES for span in page.spans if SOURCE_PATH.fullmatch(span)}
    assert "tools/commands/" in paths
    assert {path for path in paths if not (ROOT / path).exists()} == set()


def test_dotted_names_exist():
    names = {name[0] for page in PAGES for span in page.spans if (name := DOTTED_NAME.match(span))}
    assert names
    for name in names:
        pkgutil.resolve_name(name)


@pytest.fixture(scope="module")
def api():
    script = SimpleNamespace(**runpy.run_path(str(ROOT / "docs" / "make_api.py")))
    script.modules = script.public_modules()
    return script


def test_the_api_page_is_current(api):
    is_current = api.PAGE.read_text(encoding="utf-8") == api.page(api.modules)
    assert is_current, "Run: python docs/make_api.py"


def test_the_api_is_documented(api):
    """Only a field may rely on the docstring of its class."""
    names = [each for module in api.modules for each in api.listed(module)]
    names += [each for kind in names if kind.is_class for each in api.listed(kind)]
    assert {each.path for each in names if not (each.docstring or api.is_field(each))} == set()


def test_a_faulty_page_fails_all_three(tmp_path, bad_commands):
    path = tmp_path / "page.md"
    path.write_text(
        "# A `title`\n[here](#a-title) [gone](gone.md) [lost](page.md#lost) `sparring lisst`\n"
        "```sh\nsparring list \\\n  --json > x.json  # fine\nsparring tournament --games ten\n```\n"
        "<!-- skip: it fails -->\n```python\n1 / 0\n```\n"
        "<!-- game: reversi -->\n```python\nfrom sparring.core import Bot\n"
        "class Corner(Bot):\n    def act(self, view):\n        return 0\n```\n"
    )
    page = Page(path)
    assert list(broken_links(page)) == ["gone.md", "page.md#lost"]
    wrong_value, wrong_name = bad_commands(page)
    assert "invalid int value" in wrong_value
    assert "Unknown command 'lisst'" in wrong_name
    assert re.search(r"(?s)not legal here.*page.md, line 13", run_blocks(page, tmp_path))
