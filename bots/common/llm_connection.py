"""HTTP requests to a model's server. No proxy or redirect is followed, so only it gets the key."""

import logging
import os
import re
import ssl
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from http import HTTPStatus
from itertools import count
from typing import Any, TypeVar

import msgspec

from sparring.core import InputError, SetupError

T = TypeVar("T")
log = logging.getLogger(__name__)

CHAT = "/chat/completions"
KEY_VARIABLE = "SPARRING_LLM_API_KEY"
MAX_REPLY_BYTES = 1 << 20
FIRST_PAUSE = 0.5
"""Seconds before the first retry. The pause doubles three times."""
FEW_RETRIES = 2
_BUSY = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS}
_REFUSED = {
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.UNPROCESSABLE_ENTITY,
    HTTPStatus.INTERNAL_SERVER_ERROR,  # which is how llama-cpp-python refuses a schema
}
_system_certificates = cache(ssl.create_default_context)


class Refusal(SetupError):
    """The server refused a request, perhaps because of one of its fields."""


class _TemporaryError(Exception):
    """A request failed, but may succeed later. `failure` is raised if it is not tried again."""

    def __init__(self, failure: SetupError, few_retries: bool, wait: float = 0) -> None:
        self.failure, self.few_retries, self.wait = failure, few_retries, wait


class _ErrorDetail(msgspec.Struct):
    code: Any = None
    type: Any = None


class _ErrorReply(msgspec.Struct):
    error: _ErrorDetail


class _ModelInfo(msgspec.Struct):
    id: str


class _ModelList(msgspec.Struct):
    data: list[_ModelInfo] | None


class Connection:
    """One server. Every failure of a request raises SetupError."""

    def __init__(self, url: str, timeout: float, bot: str = "llm") -> None:
        """Check the address, without connecting. Messages name the options of `bot`."""
        import httpx  # here, so that listing the bots does not load it

        if re.search("[@?]", url):
            raise InputError(
                f"The url of {bot} is stored with the results, so it takes no password or query."
                f" Put an API key in the variable {KEY_VARIABLE}."
            )
        address = httpx.URL()
        with suppress(httpx.InvalidURL, UnicodeError):
            address = httpx.URL(url)
        if not (address.scheme in {"http", "https"} and address.raw_host):
            raise InputError(f"The url '{url}' should be like http://127.0.0.1:8080/v1.")
        self.url, self.timeout, self._bot = url, timeout, bot
        self.trouble = ""
        """Why the request that is under way is being tried again, if it is."""
        self._root = address.raw_path.decode().rstrip("/").removesuffix(CHAT) or "/v1"
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds characters that no API key has.")
        self._was_reached = self._has_warned = False
        self._closed = threading.Event()
        self._http = httpx.Client(
            base_url=address.copy_with(path=self._root),
            # The reply is not compressed, so that its size on the wire bounds its size in memory.
            headers={"Content-Type": "application/json", "Accept-Encoding": "identity"},
            verify=_system_certificates(),
            limits=httpx.Limits(max_keepalive_connections=0),  # which leaves no socket open
            trust_env=False,
        )
        if self._key:
            self._http.headers["Authorization"] = f"Bearer {self._key}"

    def call(self, path: str, kind: type[T], deadline: float, request: object = None) -> T:
        """Post the request, or else get the path. Retries end by a `time.monotonic()` deadline."""
        body = None if request is None else msgspec.json.encode(request)
        self.trouble, retries = "", count()
        while True:
            try:
                return self._call_once(path, kind, body, deadline)
            except _TemporaryError as error:
                retry = next(retries)
                pause = max(error.wait, FIRST_PAUSE * 2 ** min(retry, 3))
                if error.few_retries and retry == FEW_RETRIES:
                    raise error.failure from None
                if time.monotonic() + pause >= deadline:
                    raise SetupError(
                        f"Waiting another {round(pause, 1):g} s would pass {self._bot}'s"
                        f" timeout of {self.timeout:g} s. {error.failure}"
                    ) from None
                self.trouble = str(error.failure)
                if not (self._has_warned or error.few_retries):
                    self._has_warned = True
                    log.warning("Trying again, for up to %g s. %s", self.timeout, self.trouble)
                if self._closed.wait(pause):
                    raise SetupError(self.trouble) from None

    def only_model(self, deadline: float, option: str) -> str:
        """Return the name of the server's one model. If it has more, ask for the bot's `option`."""
        models = self.call("/models", _ModelList, deadline).data
        names = sorted(model.id for model in models or ())
        if len(names) != 1:
            choices = self.without_key(", ".join(names[:30])) or "none"
            raise SetupError(
                f"Choose a model with {self._bot}:{option}=NAME. {self.url} has: {choices}."
            )
        return names[0]

    def close(self) -> None:
        """Stop retrying. Any thread may call this."""
        self._closed.set()

    def without_key(self, text: str) -> str:
        """Return text from the server with the API key hidden."""
        return text.replace(self._key, "***") if self._key else text

    def _call_once(self, path: str, kind: type[T], body: bytes | None, deadline: float) -> T:
        status, headers, reply = self._exchange(path, body, deadline)
        problem = f"answered {self._root}{path} with status {status}"
        if status == HTTPStatus.OK:
            try:
                return msgspec.json.decode(reply, type=kind)
            except (msgspec.DecodeError, UnicodeError):
                problem = f"gave no OpenAI-style answer to {self._root}{path}"
        elif status in {HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN}:
            # The server's message is left out, because it often quotes a part of the key.
            raise self._failure(f"{problem}: put a valid API key in {KEY_VARIABLE}.")
        if _is_out_of_quota(reply):
            raise self._failure(f"{problem}: the account has no quota left, so add credit to it.")
        words = " ".join(self.without_key(reply.decode(errors="replace")).split())[:300]
        wait = _seconds_to_wait(headers)
        failure = self._failure(
            f"{problem}: {words}", Refusal if status in _REFUSED else SetupError
        )
        if status in _BUSY or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise _TemporaryError(failure, few_retries=status in _REFUSED and not wait, wait=wait)
        raise failure

    def _exchange(
        self, path: str, body: bytes | None, deadline: float
    ) -> tuple[int, Mapping[str, str], bytes]:
        import httpx

        reply, method = bytearray(), "POST" if body else "GET"
        late = (
            f"gave no answer in {self.timeout:g} s: raise {self._bot}'s timeout, or take a smaller"
            " model."
        )
        if (seconds := deadline - time.monotonic()) <= 0:
            raise self._failure(late)
        try:
            with self._http.stream(method, path, content=body, timeout=seconds) as response:
                self._was_reached = True
                for chunk in response.iter_raw():
                    reply += chunk
                    if len(reply) > MAX_REPLY_BYTES:
                        raise self._failure(f"sent a reply of over {MAX_REPLY_BYTES:,} bytes.")
                    if time.monotonic() > deadline:  # some servers send spaces while they work
                        raise self._failure(late)
                return response.status_code, response.headers, bytes(reply)
        except httpx.TimeoutException:
            raise self._failure(late) from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            advice = f"start it, or give its address as {self._bot}:url=URL"
            problem = f"cannot be reached ({error}): {advice}."
            # A server that was there a moment ago may be restarting.
            raise _TemporaryError(self._failure(problem), not self._was_reached) from None

    def _failure(self, problem: str, kind: type[SetupError] = SetupError) -> SetupError:
        return kind(self.without_key(f"The language model's server at {self.url} {problem}"))


def _is_out_of_quota(reply: bytes) -> bool:
    with suppress(msgspec.DecodeError, UnicodeError):
        error = msgspec.json.decode(reply, type=_ErrorReply).error
        return "insufficient_quota" in (error.code, error.type)
    return False


def _seconds_to_wait(headers: Mapping[str, str]) -> float:
    """The wait that the headers ask for, or 0 if they ask for none or cannot be read."""
    with suppress(ValueError):
        return max(0, float(headers.get("retry-after-ms", "")) / 1000)
    after = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0, float(after))
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(after):
            return max(0, mktime_tz(date) - time.time())
    return 0
