"""Archives on disk."""

import json
import re
import shlex
from pathlib import Path

import pytest

from sparring.bots.action_sequence.archive import (
    SHIPPED,
    read_archive,
    shipped_archives,
    tables_hash,
    write_archive,
)
from sparring.core import InputError
from sparring.fightingice import find_tables

SAMPLE = SHIPPED / "paper" / "KESTREL.json"


def edited(tmp_path, change):
    fields = json.loads(SAMPLE.read_text())
    change(fields)
    (tmp_path / "mine.json").write_text(json.dumps(fields))
    return tmp_path / "mine.json"


def test_an_archive_is_written_as_it_was_read(tmp_path):
    write_archive(tmp_path / "copy.json", read_archive(SAMPLE))
    assert (tmp_path / "copy.json").read_text() == SAMPLE.read_text()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_editor_may_save_it_its_own_way(tmp_path, encoding):
    text = re.sub(r"(STAND|CROUCH|THROW)_\w+", lambda name: name[0].lower(), SAMPLE.read_text())
    (tmp_path / "mine.json").write_text(text, encoding=encoding, newline="\r\n")
    mine, clean = read_archive(tmp_path / "mine.json"), read_archive(SAMPLE)
    assert [each.genes for each in mine.chosen] == [each.genes for each in clean.chosen]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda it: it.update(version=3), "format 3: upgrade"),
        (lambda it: it.pop("format"), 'lacks "format"'),
        (lambda it: it.pop("tables"), "missing required field `tables`"),
        (lambda it: it.update(choosen=[]), "unknown field `choosen`"),
        (lambda it: it["chosen"][1].update(fitness="high"), r"chosen\[1\].fitness"),
        (lambda it: it["chosen"][0].update(actions=[]), "1 to 16 actions, not 0"),
        (lambda it: it["chosen"][0]["actions"].append("STAND_FC"), "Unknown action 'STAND_FC'"),
        (lambda it: it["chosen"][0]["actions"].append("DOWN"), "Unknown action 'DOWN'"),
        (lambda it: it["chosen"].append(it["others"][0]), "Two sequences start with"),
        (lambda it: it["settings"].update(mutation=2), "mutation must be 0 to 1"),
    ],
)
def test_damage_is_named(tmp_path, change, named):
    with pytest.raises(InputError, match=f"mine.json .*{named}"):
        read_archive(edited(tmp_path, change))


@pytest.mark.parametrize("content", [b"", b"[]", b"\x80\x04", b"[" * 10**5, b'{"format": "act'])
def test_what_is_no_archive_is_refused(tmp_path, content):
    (tmp_path / "mine.json").write_bytes(content)
    with pytest.raises(InputError, match=r"mine\.json cannot be read"):
        read_archive(tmp_path / "mine.json")


def test_a_failed_write_leaves_the_old_archive(tmp_path, monkeypatch):
    def fill_the_disk(path, text, **_):
        path.write_bytes(text[:100].encode())
        raise OSError("No space left on device")

    file = edited(tmp_path, lambda it: None)
    before = file.read_bytes()
    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        write_archive(file, read_archive(SAMPLE))
    assert file.read_bytes() == before
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        *((name, None) for name in ("KESTREL", "BASALT")),
        *((name, "characters") for name in ("ZEN", "GARNET", "LUD")),
        *((name, "characters-7.1") for name in ("ZEN", "GARNET", "LUD", "NEZ")),
    ],
)
@pytest.mark.parametrize("method", ["paper", "improved"])
def test_each_character_has_its_archive(request, name, folder, method):
    data = request.getfixturevalue("shared") / "fightingice" / folder if folder else None
    archive = shipped_archives(method)[tables_hash(find_tables(name, data).character())]
    assert (archive.character, archive.settings.method) == (name, method)
    assert ("--rules 7.1" in archive.command) == (folder == "characters-7.1")
    assert len(archive.chosen) + len(archive.others) == len(archive.settings.actions)


def test_the_command_in_a_shipped_archive_remakes_it(sparring, tmp_path):
    _, *arguments = shlex.split(read_archive(SAMPLE).command)
    sparring(*arguments)
    assert (tmp_path / SAMPLE.name).read_text() == SAMPLE.read_text()


def test_the_command_in_a_shipped_archive_of_combos_retraces_its_first_generations(
    sparring, tmp_path
):
    shipped = read_archive(SHIPPED / "improved" / "KESTREL.json")
    _, *arguments = shlex.split(shipped.command)
    done = sparring(*arguments, "--generations", 4, "--workers", 2, "--out", "mine.json")
    assert "action-sequence:method=improved,archive=mine.json" in done.stdout
    assert read_archive(tmp_path / "mine.json").logbook == shipped.logbook[:4]
