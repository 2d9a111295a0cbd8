"""Keeps credentials out of what leaves this machine: an exported entry, or a cluster's job."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from sparring.core.errors import InputError
from sparring.core.files import is_named, shown

BLOCK_BYTES = 1 << 20
CONTEXT_BYTES = 300
MIN_SECRET_LENGTH = 6

_NAMES = (
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx"),
    *(".env", ".env.*", "*.env", ".envrc", "[._]netrc", ".pypirc", ".npmrc", ".pgpass"),
    *(".htpasswd", "kubeconfig", "kaggle.json", "client_secret*", "service[-_]account*.json"),
)
# Source with such a name may only read a credential, so it is judged by its content.
_TELLING_STEM = re.compile(
    r"(.*[-_.])?(credentials?|secrets|passwords?|api[-_]?keys?|token)|secret"
)
_DATA_SUFFIXES = {"", ".txt", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".csv"}
# In these, a value without quotes is a name or a number.
_QUOTING_SUFFIXES = {".py", ".pyi", ".ipynb", ".json", ".jsonl", ".js", ".java", ".c", ".cpp"}

# The detectors read under 1 MB a second, so they see only the text around these, in lower case.
# Each starts with a literal, which `re` finds hundreds of times faster.
_HINTS = [
    re.compile(hint)
    for hint in (
        *(kind + rb"[-_ ]?key" for kind in b"api auth access account client service".split()),
        *(rb"priv(?:ate)?[-_ ]?key", rb"db_?(?:key|pass)", rb"putty-user-key"),
        rb"token[]\"']{0,2} *[:=,][^\n]{0,20}?[\w.-]{16}",
        *(rb"passw", rb"pwd", rb"secret", rb"bearer ", rb"://[^\s/]+@", rb"hooks\.slack"),
        *(rb"a(?:kia|sia|iza)[\w-]{16}", rb"g(?:h[pousr]_|lpat-|ithub_pat_|sk_)", rb"hf_\w{30}"),
        *(rb"sk[-_][\w-]{20}", rb"sg\.[\w-]{22}\.", rb"eyj[\w-]+\.", rb"xox.-", rb"pypi-age"),
    )
]
# The library's detectors of random-looking text are left out: they flag every hash.
_DETECTORS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "basic_auth": "BasicAuthDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "jwt": "JwtTokenDetector",
    "npm": "NpmDetector",
    "private_key": "PrivateKeyDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "stripe": "StripeDetector",
}
_LONG_VALUE = r"(?=[\w.-]*\d)(?=[\w.-]*[a-z])[\w.-]{16,}(?![\w.(-])"
# What the library misses: the keys of model services, and a long value for a token or a key,
# also after a type annotation, as a default, in a header or in a URL.
_MORE_SECRETS = re.compile(
    r"\b(?:sk-(?=[\w-]*\d)[\w-]{20,}|(?:hf|gsk)_[A-Za-z0-9]{30,}|AIza[\w-]{35}|github_pat_\w{22})"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY"
    rf"|(?i:bearer {_LONG_VALUE}"
    r"|(?:token|secret|password|(?:api|access|auth|secret)[-_]?key)"
    rf"(?:[]\"']{{0,2}} *(?::[\w |]+=|[:=,]) *[\"']|=|: ){_LONG_VALUE})"
)
# The name of an environment variable or an action, a gap to fill in, or no key at all.
_NO_SECRET = re.compile(
    r"[A-Z]+|[A-Z][A-Z0-9]*(_[A-Z0-9]+)+|[$<{%].*|(?i:(your|not?)[-_].*|x+|unused|ollama)"
)


def refuse_credentials(files: Iterable[Path], allowed: Collection[str] = ()) -> None:
    """Raise an InputError that names each file that looks like a credential, or holds one.

    `allowed` has the names or paths of files that may go anyway.
    """
    suspects = (file for file in sorted(set(files)) if not is_named(file, allowed))
    _refuse({shown(file): reason for file in suspects if (reason := _suspicion(file))}, "file")


def refuse_credentials_in(options: Mapping[str, Any], allowed: Collection[str] = ()) -> None:
    """The same for the values of a bot's options. `allowed` has the names of options."""
    found = {
        name: "its value looks like a credential"
        for name, value in options.items()
        if name not in allowed and _has_secret(f"{name} = {value!r}", needs_quotes=True)
    }
    _refuse(found, "option")


def _refuse(reasons: Mapping[str, str], kind: str) -> None:
    if reasons:
        lines = "".join(f"  {name}: {reason}\n" for name, reason in reasons.items())
        raise InputError(
            f"Credentials must not leave this machine:\n{lines}Keep secrets in environment"
            f" variables. If such {'an' if kind == 'option' else 'a'} {kind} is safe to share,"
            f" allow it by name, as in --allow {next(iter(reasons))}"
        )


def _suspicion(file: Path) -> str | None:
    """Why a file looks like a credential, in words that do not give the secret away."""
    if _has_telling_name(file) or _has_telling_name(file.resolve()):
        return "its name is that of a credential"
    line = next(_lines_with_secrets(file), None)
    return None if line is None else f"line {line} looks like a credential"


def _has_telling_name(file: Path) -> bool:
    name = Path(file.name.lower())
    if name.suffix in _DATA_SUFFIXES and _TELLING_STEM.fullmatch(name.stem):
        return True
    return name.suffix != ".pub" and any(fnmatchcase(name.name, each) for each in _NAMES)


def _lines_with_secrets(file: Path) -> Iterator[int]:
    needs_quotes = file.suffix.lower() in _QUOTING_SUFFIXES
    first_line = 1
    for block in _blocks(file):
        lower = block.lower()
        for at in sorted(match.start() for hint in _HINTS for match in hint.finditer(lower)):
            before = block[max(at - CONTEXT_BYTES, 0) : at].rpartition(b"\n")[2]
            after = block[at : at + CONTEXT_BYTES].partition(b"\n")[0]
            # A notebook keeps its source as JSON strings, with the quotes escaped.
            text = (before + after).decode(errors="replace").replace('\\"', '"')
            if _has_secret(text, needs_quotes):
                yield first_line + block.count(b"\n", 0, at)
        first_line += block.count(b"\n")


def _blocks(file: Path) -> Iterator[bytes]:
    """Blocks of whole lines of a text file, or only the start of a binary file."""
    with file.open("rb") as stream:
        while block := stream.read(BLOCK_BYTES) + stream.readline(BLOCK_BYTES):
            if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as from PowerShell
                yield block.decode("utf-16", errors="replace").encode()
            yield block
            if b"\0" in block:
                return


def _has_secret(text: str, needs_quotes: bool) -> bool:
    from detect_secrets.plugins.keyword import CONFIG_DENYLIST_REGEX_TO_GROUP, KeywordDetector

    # Unlike the library's scans, `analyze_string` never asks a service whether a key is live.
    if _MORE_SECRETS.search(text) or any(any(it.analyze_string(text)) for it in _detectors()):
        return True
    forms = None if needs_quotes else CONFIG_DENYLIST_REGEX_TO_GROUP
    values = (value.split()[0] for value in KeywordDetector().analyze_string(text, forms))
    return any(len(it) >= MIN_SECRET_LENGTH and not _NO_SECRET.fullmatch(it) for it in values)


@cache
def _detectors() -> list[Any]:
    return [
        getattr(import_module(f"detect_secrets.plugins.{module}"), name)()
        for module, name in _DETECTORS.items()
    ]
