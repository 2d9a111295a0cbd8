import socket
from pathlib import Path

import numpy as np
import pytest

import sparring.bots
import sparring.fightingice
from sparring.core import InputError
from sparring.core.files import is_hidden
from sparring.core.files.credentials import BLOCK_BYTES, refuse_credentials, refuse_credentials_in

DUMMY = "dummy0" * 6


@pytest.fixture(autouse=True)
def _offline_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: pytest.fail("It used the network."))


def written(name, content=""):
    file = Path(name)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def test_each_file_with_a_telling_name_is_refused_until_it_is_allowed():
    names = ["id_rsa", "tls/Server.PEM", "credentials.json", ".netrc", ".env", "hf_token.txt"]
    files = list(map(written, names))
    with pytest.raises(InputError, match="--allow") as refusal:
        refuse_credentials(files, ["id_rsa"])
    assert [file for file in files if f"{file}:" in str(refusal.value)] == files[1:]
    refuse_credentials(files, names)
    refuse_credentials(files, [file.name for file in files])


def test_a_link_is_judged_by_its_target_too():
    Path("notes").symlink_to(written("id_ed25519"))
    with pytest.raises(InputError, match="notes"):
        refuse_credentials([Path("notes")])


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("config.py", 'API_KEY = "dummy-not-real"'),
        ("config.py", f'api_key: str | None = "{DUMMY}"'),
        ("config.py", f'key = os.environ.get("WANDB_API_KEY", "{DUMMY}")'),
        ("config.py", f'TRACKER_TOKEN = "{DUMMY}"'),
        ("config.py", f'headers = {{"Authorization": "Bearer {DUMMY}"}}'),
        ("config.py", f'headers = {{"x-api-key": "{DUMMY}"}}'),
        ("config.py", f'client = Client("sk-{DUMMY}")'),
        ("config.py", f'login("hf_{DUMMY}")'),
        ("config.py", f"# ghp_{DUMMY}"),
        ("config.py", f'ID = "AKIA{"DUMMY000" * 2}"'),
        ("config.py", 'URL = "postgres://me:dummy1@localhost/games"'),
        ("settings.json", '{"client_secret": "dummy-not-real"}'),
        ("settings.yaml", "password: dummy1  # for the tracker"),
        ("run.sh", f"export TRACKER_TOKEN={DUMMY}"),
        ("notes.ipynb", r'"api_key = \"dummy-not-real\"\n",'),
        ("deploy", "-----BEGIN OPENSSH " + "PRIVATE KEY-----"),
        ("deploy", "-----BEGIN ENCRYPTED " + "PRIVATE KEY-----"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_secret_is_found_by_its_line_and_never_shown(name, line, encoding):
    with pytest.raises(InputError, match=f"{name}: line 2 ") as refusal:
        refuse_credentials([written(name, f"\n{line}\n".encode(encoding))])
    assert "dummy" not in str(refusal.value).lower()


def test_a_secret_is_found_at_the_end_of_a_large_table():
    rows = BLOCK_BYTES // 2
    with pytest.raises(InputError, match=f"line {rows + 1} "):
        refuse_credentials([written("table.csv", "1,2,3\n" * rows + f"sk-{DUMMY}\n")])


def test_ordinary_files_pass():
    source = f"""
API_KEY_VARIABLE = "SPARRING_LLM_API_KEY"
api_key = os.environ["OPENAI_API_KEY"]
client = Client(api_key="EMPTY", password=password, token=token_of_player_1(view))
other = Client(api_key="not-needed")
SECRET_MOVE = "STAND_D_DF_FC"
MODEL = "Qwen/Qwen2.5-0.5B-Instruct"
cache_key = "{"3fa9c1d07be24856" * 4}"
task = "mask-prediction-with-12-layers"
"""
    files = [
        written("credentials.py", source),
        written("tokenizer.json", '{"eos_token": "<|endoftext|>", "secret": 12, "password": 7}'),
        written("settings.yaml", "api_key: ${OPENAI_API_KEY}\nmax_tokens: 100\n"),
        written("id_rsa.pub"),
        written("weights.bin", np.random.default_rng(0).bytes(3 * BLOCK_BYTES)),
    ]
    for package in sparring.bots, sparring.fightingice:
        ours = Path(package.__file__).parent.rglob("*")
        files += [it for it in ours if it.is_file() and "__pycache__" not in it.parts]
    refuse_credentials(files)


@pytest.mark.parametrize(
    "options",
    [
        {"api_key": "dummy-not-real"},
        {"token": DUMMY},
        {"url": "http://me:dummy1@localhost/v1"},
        {"url": f"http://localhost/v1?api_key={DUMMY}"},
        {"tracker": {"password": "dummy1"}},
    ],
)
def test_an_option_with_a_secret_is_refused_until_it_is_allowed(options):
    (name,) = options
    given = {"model": "qwen2.5-0.5b-instruct", "max_tokens": 100, **options}
    with pytest.raises(InputError, match=f"--allow {name}") as refusal:
        refuse_credentials_in(given)
    assert "dummy" not in str(refusal.value)
    refuse_credentials_in(given, [name])


def test_what_is_hidden_depends_on_where_one_stands():
    project = Path(".work/project")
    plain, inner = written(project / "bot.py"), written(project / ".git/config")
    (project / "link").symlink_to(inner.absolute())
    assert not is_hidden(plain, project)
    assert is_hidden(plain, Path())
    assert is_hidden(inner, project)
    assert is_hidden(project / "link", project)
