"""A client for OpenAI's chat API. It follows no proxy or redirect, so only `url` gets the key."""

import os
import re
import ssl
from contextlib import suppress
from functools import cache
from http import HTTPStatus
from typing import Any, TypeVar

import msgspec

from sparring.core import InputError, SetupError

T = TypeVar("T")
Messages = list[dict[str, Any]]

KEY_VARIABLE = "SPARRING_LLM_API_KEY"
MAX_REPLY_BYTES = 1 << 20
_CHAT = "/chat/completions"
_system_certificates = cache(ssl.create_default_context)


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class _ModelInfo(msgspec.Struct):
    id: str


class _ModelList(msgspec.Struct):
    data: list[_ModelInfo] | None


class _BadRequestError(SetupError):
    """The server refused the request itself, perhaps because it does not support schemas."""


class ChatClient:
    """A client for one server and model. Every failure of a request raises SetupError."""

    def __init__(self, url: str, model: str | None, timeout: float) -> None:
        """Check the address, without connecting. `model` may be None if the server has only one."""
        import httpx  # here, so that listing the bots does not load it

        if re.search("[@?]", url):
            raise InputError(
                f"The url of llm is stored with the results, so it takes no password or query."
                f" Put an API key in the variable {KEY_VARIABLE}."
            )
        address = httpx.URL()
        with suppress(httpx.InvalidURL, UnicodeError):
            address = httpx.URL(url)
        if not (address.scheme in {"http", "https"} and address.raw_host):
            raise InputError(f"The url '{url}' should be like http://127.0.0.1:8080/v1.")
        self.url, self._model, self._timeout = url, model, timeout
        self._root = address.raw_path.decode().rstrip("/").removesuffix(_CHAT) or "/v1"
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds characters that no API key has.")
        self._takes_schemas = True
        self._http = httpx.Client(
            base_url=address.copy_with(path=self._root),
            # The reply is not compressed, so that its size on the wire bounds its size in memory.
            headers={"Content-Type": "application/json", "Accept-Encoding": "identity"},
            verify=_system_certificates(),
            timeout=timeout,
            limits=httpx.Limits(max_keepalive_connections=0),  # which leaves nothing to close
            trust_env=False,
        )
        if self._key:
            self._http.headers["Authorization"] = f"Bearer {self._key}"

    def complete(self, messages: Messages, schema: dict[str, Any] | None, **settings: Any) -> str:
        """Return the model's answer. It is JSON of this schema, if the server supports schemas."""
        self._model = self._model or self._only_model()
        request = {"model": self._model, "messages": messages, **settings}
        if schema and self._takes_schemas:
            named = {"name": "actions", "strict": True, "schema": schema}
            shape = {"type": "json_schema", "json_schema": named}
            try:
                return self._chat({**request, "response_format": shape})
            except _BadRequestError:
                self._takes_schemas = False
        return self._chat(request)

    def _chat(self, request: dict[str, Any]) -> str:
        choices = self._call(_CHAT, _Completion, msgspec.json.encode(request)).choices
        return self._without_key("".join(each.message.content or "" for each in choices[:1]))

    def _only_model(self) -> str:
        names = sorted(model.id for model in self._call("/models", _ModelList).data or ())
        if len(names) != 1:
            choices = self._without_key(", ".join(names[:30])) or "none"
            raise SetupError(f"Choose a model with llm:model=NAME. {self.url} has: {choices}.")
        return names[0]

    def _call(self, path: str, kind: type[T], body: bytes | None = None) -> T:
        status, reply = self._exchange(path, body)
        problem = f"answered {self._root}{path} with status {status}"
        if status == HTTPStatus.OK:
            try:
                return msgspec.json.decode(reply, type=kind)
            except (msgspec.DecodeError, UnicodeError):
                problem = f"gave no OpenAI-style answer to {self._root}{path}"
        elif status in {HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN}:
            # The server's message is left out, because it often quotes a part of the key.
            raise self._failure(f"{problem}: put a valid API key in {KEY_VARIABLE}.")
        words = " ".join(self._without_key(reply.decode(errors="replace")).split())[:300]
        refused = status in {HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY}
        raise self._failure(f"{problem}: {words}", _BadRequestError if refused else SetupError)

    def _exchange(self, path: str, body: bytes | None) -> tuple[int, bytes]:
        import httpx

        reply = bytearray()
        try:
            with self._http.stream("POST" if body else "GET", path, content=body) as response:
                for chunk in response.iter_raw():
                    reply += chunk
                    if len(reply) > MAX_REPLY_BYTES:
                        raise self._failure(f"sent a reply of over {MAX_REPLY_BYTES:,} bytes.")
                return response.status_code, bytes(reply)
        except httpx.TimeoutException:
            problem = f"was silent for {self._timeout:g} s: raise llm's timeout"
            raise self._failure(f"{problem}, or take a smaller model.") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            problem = f"cannot be reached ({error}): start it, or give its address as llm:url=URL."
            raise self._failure(problem) from None

    def _failure(self, problem: str, kind: type[SetupError] = SetupError) -> SetupError:
        return kind(self._without_key(f"The language model's server at {self.url} {problem}"))

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "***") if self._key else text
