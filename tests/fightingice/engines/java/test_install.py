import hashlib
import shutil
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from sparring.core import InputError
from sparring.fightingice import find_sounds
from sparring.fightingice.characters.roster import OWN_CHARACTERS, character_folders, find_tables
from sparring.fightingice.engines.java import install, install_sounds
from sparring.fightingice.engines.java import jvm as java
from sparring.fightingice.sound.sets import write_sounds
from sparring.fightingice.versions import VERSIONS, folder_for, is_installed
from sparring.tools.cli import main

RELEASE, RESOURCES = "DareFightingICE-7.1.zip", "resource-7.1.zip"


@pytest.fixture(autouse=True)
def _empty_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SPARRING_DATA", str(tmp_path / "user"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


def zipped(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def class_for(java_version):
    return b"\xca\xfe\xba\xbe\0\0" + (44 + java_version).to_bytes(2)


def release(path, marker="styletrackers/RushdownTracker.class", needs_java=8):
    """A zip laid out as the official ones are."""
    classes = {marker: "", "Main.class": class_for(needs_java)}
    jar = zipped(path.with_suffix(".jar"), classes).read_bytes()
    return zipped(path, {"Game/FightingICE.jar": jar, "Game/lib/a.jar": ""})


def resources(path, name="NEZ", model="KESTREL"):
    files = (OWN_CHARACTERS / model).iterdir()
    return zipped(path, {f"data/characters/{name}/{it.name}": it.read_bytes() for it in files})


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    folder = tmp_path / "site" / "releases" / "download" / "v7.1"
    for file in release(folder / RELEASE), resources(folder / RESOURCES):
        digest = hashlib.sha256(file.read_bytes()).hexdigest()
        monkeypatch.setitem(VERSIONS["7.1"].hashes, file.name, digest)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", folder
        server.shutdown()


def test_a_download_makes_the_characters_available(mirror, monkeypatch, capsys):
    monkeypatch.setattr(java, "check_java", lambda version: 17)
    assert "NEZ" not in character_folders(version="7.1")
    assert main(["engine", "install", "7.1", "--mirror", mirror[0]]) == 0
    assert "Characters: NEZ" in capsys.readouterr().out
    assert find_tables("nez", version="7.1").motions == find_tables("KESTREL").motions
    (mirror[1] / RELEASE).unlink()
    assert main(["engine", "install", "7.1", "--mirror", mirror[0]]) == 0
    assert main(["engine", "install", "7.1", "--mirror", mirror[0], "--again"]) == 2


def test_the_sounds_come_with_a_download_and_only_the_official_ones_are_installed(
    mirror, tmp_path, monkeypatch, caplog, capsys
):
    pytest.importorskip("soundfile")
    monkeypatch.setattr(java, "check_java", lambda version: 17)
    own = find_sounds("own")
    write_sounds(own.with_music(own.waves["HitA"]), tmp_path / "set")
    files = {f"Generator/data/sounds/{it.name}": it.read_bytes() for it in tmp_path.glob("set/*")}
    archive = zipped(tmp_path / "site" / install_sounds.ARCHIVE, files)
    assert main(["engine", "install", "sounds", "--from", str(archive)]) == 2
    assert "does not hold the official sounds" in capsys.readouterr().err
    assert main(["engine", "install", "7.1", "--mirror", mirror[0]]) == 0
    assert "The official sounds are left out" in caplog.text + capsys.readouterr().err
    monkeypatch.setattr(install_sounds, "FINGERPRINT", own.fingerprint)
    assert main(["engine", "install", "7.1", "--mirror", mirror[0]]) == 0
    assert find_sounds("official").digest == find_sounds(tmp_path / "set").digest


def test_a_changed_download_leaves_the_installation_as_it_was(mirror):
    url, folder = mirror
    install.install("7.1", origin=url)
    resources(folder / RESOURCES, "OTHER")
    with pytest.raises(InputError, match=r"resource-7\.1\.zip is not the official file"):
        install.install("7.1", origin=url)
    assert {"NEZ", "OTHER"} & set(character_folders(version="7.1")) == {"NEZ"}
    assert [it.name for it in folder_for("7.1").parent.iterdir() if it.is_dir()] == ["7.1"]


def test_a_failed_download_points_to_from(mirror):
    with pytest.raises(InputError, match=r"(?s)404.*--from"):
        install.install("7.0", origin=mirror[0])


def test_installing_again_keeps_the_entries_that_the_user_added(tmp_path):
    sources = [release(tmp_path / "a.zip"), resources(tmp_path / "b.zip")]
    mine = install.install("7.1", sources) / "data" / "ai" / "Mine.jar"
    mine.write_text("mine")
    install.install("7.1", sources)
    assert mine.read_text() == "mine"


def test_each_engine_prefers_its_own_tables(tmp_path):
    older = release(tmp_path / "a.zip", "service/SocketPlayer.class")
    install.install("7.0", [older, resources(tmp_path / "b.zip", "ZEN", "KESTREL")])
    install.install("7.1", [release(older), resources(tmp_path / "b.zip", "ZEN", "BASALT")])
    assert find_tables("ZEN").motions == find_tables("KESTREL").motions
    assert find_tables("ZEN", version="7.1").motions == find_tables("BASALT").motions


@pytest.mark.parametrize(
    ("version", "names", "message"),
    [
        ("7.2", ["7.1.zip"], "Unknown engine '7.2'"),
        ("7.1", ["absent"], "There is no folder or zip"),
        ("7.1", ["text.zip"], "cannot be unpacked"),
        ("7.1", ["data.zip"], "does not compile"),
        ("7.1", ["7.1.zip"], r"add resource-7\.1\.zip"),
        ("7.0", ["7.1.zip", "data.zip"], r"holds engine 7\.1, not 7\.0"),
        ("4.5", ["4.5.zip", "data.zip"], r"FightingICE\.jar is not the official file"),
    ],
)
def test_what_is_not_the_engine_is_refused(tmp_path, version, names, message):
    release(tmp_path / "7.1.zip")
    release(tmp_path / "4.5.zip", "python/PyManager.class")
    resources(tmp_path / "data.zip")
    (tmp_path / "text.zip").write_text("<html>")
    with pytest.raises(InputError, match=message):
        install.install(version, [tmp_path / name for name in names])
    assert not is_installed(version)


@pytest.mark.parametrize(
    ("version", "classes"),
    [
        ("5.x", "python/PyManager struct/AudioData"),
        ("6.0", "python/PyManager struct/AudioData grpc/GrpcServer"),
        ("6.1", "python/PyManager struct/AudioData grpc/GrpcServer util/BGMUtil"),
        ("6.2", "python/PyManager grpc/GrpcServer util/BGMUtil grpc/ObserverRunnable"),
        ("6.3", "python/PyManager grpc/ObserverRunnable service/SocketClientHandler"),
        ("7.0", "struct/AudioData util/BGMUtil service/SocketPlayer"),
    ],
)
def test_another_version_is_named_as_a_jar_and_as_source(tmp_path, version, classes):
    names = ["Main", *classes.split()]
    zipped(tmp_path / "built" / "FightingICE.jar", {f"{name}.class": "" for name in names})
    zipped(tmp_path / "source.zip", {f"Game/src/{name}.java": "" for name in names})
    for source, holds in ("built", "holds"), ("source.zip", "holds the source of"):
        with pytest.raises(InputError, match=f"{holds} engine {version}, not 4.5"):
            install.install("4.5", [tmp_path / source])


def test_a_bad_character_is_left_out_with_a_warning(tmp_path, caplog):
    characters = tmp_path / "mine" / "data" / "characters"
    table = shutil.copytree(OWN_CHARACTERS / "BASALT", characters / "DRAFT") / "Motion.csv"
    table.write_text("".join(table.read_text().splitlines(keepends=True)[:20]))
    sources = [release(tmp_path / "a.zip"), tmp_path / "mine"]
    with pytest.raises(InputError, match="no usable data"):
        install.install("7.1", sources)
    caplog.clear()
    shutil.copytree(OWN_CHARACTERS / "BASALT", characters / "NEZ")
    installed = install.install("7.1", sources) / "data" / "characters"
    assert [it.name for it in installed.iterdir()] == ["NEZ"]
    assert "DRAFT is left out" in caplog.text
    assert "has 19 of the 56 actions" in caplog.text


def test_an_entry_for_a_newer_java_is_refused_with_that_version(tmp_path, monkeypatch, capsys):
    pytest.importorskip("google.protobuf")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(java, "java_tool", str)
    monkeypatch.setattr(java, "_major_version", lambda tool: 17)
    install.install("7.1", [release(tmp_path / "a.zip"), resources(tmp_path / "b.zip")])
    zipped(tmp_path / "New.jar", {"New.class": class_for(21)})
    assert main(["tournament", "--engine", "7.1", "--bots", "java:New.jar", "rules"]) == 2
    assert "New.jar needs Java 21 or later, not 17" in capsys.readouterr().err


def test_a_missing_engine_or_java_stops_a_tournament_at_once(tmp_path, monkeypatch, capsys):
    pytest.importorskip("google.protobuf")
    monkeypatch.chdir(tmp_path)
    tournament = ["tournament", "--engine", "7.1", "--bots", "random", "rules"]
    assert main(tournament) == 2
    assert "sparring engine install 7.1" in capsys.readouterr().err
    install.install("7.1", [release(tmp_path / "a.zip", needs_java=21), resources(tmp_path / "b")])
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert main(tournament) == 2
    assert "no java in JAVA_HOME" in capsys.readouterr().err
    monkeypatch.setattr(java, "java_tool", str)
    monkeypatch.setattr(java, "_major_version", lambda tool: 17)
    assert main(tournament) == 2
    assert "needs Java 21 or later, not 17. Install a JDK, 21 or later" in capsys.readouterr().err
    assert not (tmp_path / "results").exists()
